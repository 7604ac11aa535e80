/* Sentences about a view's cases. Each `note_` function adds to its caption, if it applies. */
#ifndef PERFLAB_QUERY_CAPTIONS_H
#define PERFLAB_QUERY_CAPTIONS_H

#include "query/view.h"

/* The machines, the keys that are constant, what `best` chose, and what was imported. */
void note_setting(struct view *view);
/* "WHAT: the variants whose cases it applies to." */
void note_variants(struct view *view, bool (*applies)(const struct record *), const char *what);
/* The variants whose tunables come from a search. */
void note_tuned(struct view *view);
void note_intervals(struct view *view);
/* `left_out`, and the cases that gave no result. */
void note_left_out(struct view *view);

/* "between rounds", for example; NULL if the case has no interval. */
const char *interval_source(const struct outcome *outcome);
/* "a, b and c", or the first `most` and how many more there are. */
const char *prose_list(struct arena *arena, const struct strings *names, size_t most);
/* "a and b: 1 thread; c: 8 threads", from a setting for each name. */
const char *grouped_settings(struct arena *arena, const struct strings *names,
                             const struct strings *settings);

/* What to call the device of the shown cases that are not the CPU's; NULL if there are none. */
const char *shown_gpu_noun(const struct view *view);

#endif
