/* A Gaussian process over a tuning space: from the costs seen so far, how much each untried point
 * can be expected to improve on the best. */
#ifndef PERFLAB_TUNER_MODEL_H
#define PERFLAB_TUNER_MODEL_H

#include "tuner/space.h"

struct observation {
    uint64_t point;
    double cost; /* infinite for a failure; NaN while it is being compiled or measured */
};

struct model;

/* NULL if fewer than two costs are known. */
struct model *model_fit(const struct space *space, const struct observation *observations,
                        size_t count);
void model_free(struct model *model);

double model_promise(const struct model *model, uint64_t point);

#endif
