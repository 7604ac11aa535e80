/* Gives the experiments of a study baselines that they have in common. Private to this folder. */
#ifndef PERFLAB_PRESENT_SUITE_BASELINE_H
#define PERFLAB_PRESENT_SUITE_BASELINE_H

#include "results/study.h"

/* The study's parts, each with one variant as its baseline. One that names a baseline keeps it. The
 * default, the fastest CPU variant, changes from problem to problem, so the others get a variant
 * that they share; or are NULL if they share none. */
const struct study_part **parts_with_fixed_baselines(const struct study *study,
                                                     struct arena *arena);

/* Whether some experiment names the variant as its baseline. */
bool is_asked_for(const struct study *study, const char *variant);

#endif
