/* Which of a chip's counters are read, and how perflab's metrics follow from them. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_COUNTER_TABLE_H
#define PERFLAB_WORKER_DEVICE_CUDA_COUNTER_TABLE_H

#include "util/text.h"

#include <jansson.h>

/* The counters to ask for, of a chip that has these base metrics. The caller frees the list.
 * Some are counted by patching the kernels' code, which slows them up to a hundredfold. */
struct strings counters_wanted(const struct strings *base_metrics, bool may_patch);
/* Adds the values of a launch to those of earlier ones, which start as zeros. */
void counters_add(const struct strings *counters, double *sums, const double *values);
/* Puts each metric that follows from the counters' values. */
void counters_put(const struct strings *counters, const double *values, json_t *reply);

#endif
