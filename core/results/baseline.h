/* Finding each case's baseline. Private to this folder. */
#ifndef PERFLAB_RESULTS_BASELINE_H
#define PERFLAB_RESULTS_BASELINE_H

#include "results/pool.h"
#include "results/study.h"

/* Sets the baseline and the speed-ups of the part's outcomes, whose times must be there. */
void match_baselines(const struct study *study, const struct study_part *part, struct pool *pool);

#endif
