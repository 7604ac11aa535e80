/* Finding each case's baseline. Private to this folder. */
#ifndef PERFLAB_RESULTS_SPEEDUPS_H
#define PERFLAB_RESULTS_SPEEDUPS_H

#include "results/study.h"
#include "util/arena.h"

/* Sets the baseline and the speed-ups of the part's outcomes, whose times must be there. */
void match_baselines(const struct study *study, const struct study_part *part, struct arena *arena);

#endif
