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

/* What to call the device of the shown cases that are not the CPU's; NULL if there are none. */
const char *shown_gpu_noun(const struct view *view);

#endif
