/* Thread and library selection, for `threads = best` and a tunable's `best`. A case is measured
 * with the setting of its variant's last case, and other settings are then timed briefly. One that
 * promises to be faster is measured in full. */
#ifndef PERFLAB_SUPERVISOR_SELECTION_H
#define PERFLAB_SUPERVISOR_SELECTION_H

#include "plan/plan.h"
#include "results/cases_file.h"
#include "util/arena.h"

struct run;

/* Zero is empty. */
struct selection {
    struct map settings;  /* of each case, and the latest of each variant */
    struct map libraries; /* that each choice has turned out to mean */
    struct arena arena;
};

/* As run_measure, for a case's result. Later rounds are run as the first was. */
json_t *run_measure_best(struct run *run, const struct plan_case *one, const union value *values,
                         int round);
/* Takes note of a stored record, when a run is resumed. */
void selection_recall(struct run *run, const struct plan_case *one, const struct case_line *line);
void selection_free(struct selection *selection);

#endif
