/* Thread scaling: the same case on different thread counts. */
#ifndef PERFLAB_PRESENT_SCALING_H
#define PERFLAB_PRESENT_SCALING_H

#include "results/study.h"

/* The same case on the fewest threads, or NULL. `outcome` may be one of threads = best. */
const struct outcome *on_fewer_threads(const struct outcome *outcome,
                                       const struct outcome *const *others, size_t count);
/* For each result, the same case on the fewest threads; NULL unless it ran on several counts.
 * The caller frees the array. */
const struct outcome **fewest_threads(const struct outcome *const *results, size_t count);
double parallel_efficiency(const struct outcome *outcome, const struct outcome *fewest);

#endif
