/* One line of cases.jsonl. Private to this folder. */
#ifndef PERFLAB_RESULTS_RECORD_H
#define PERFLAB_RESULTS_RECORD_H

#include "results/results.h"
#include "util/arena.h"

/* Fills all of `record` but its host, from `arena`. `experiment` may be NULL; it stands
 * in for the fields `set` and `threads_setting` where they are absent. Returns NULL, or what is
 * wrong. */
const char *record_parse(struct record *record, const struct case_line *line,
                         const struct outline_experiment *experiment, struct arena *arena);

#endif
