/* What Python is told of a KernelBench problem, and what it tells of it. */
#ifndef PERFLAB_WORKER_ENGINES_KERNELBENCH_H
#define PERFLAB_WORKER_ENGINES_KERNELBENCH_H

#include "spec/scope.h"
#include "worker/problem/problem.h"

struct model_work {
    double flops, weight_bytes;
};

/* Gives the workload spec this problem's buffers in the place of the last one's. So a worker can
 * have only one such problem at a time. */
perflab_status kernelbench_declare(const struct scope *scope, perflab_case *c,
                                   struct model_work *work);

/* For the request that opens code which has a role. */
json_t *kernelbench_model(const struct scope *scope, perflab_case *c,
                          const struct variant_spec *code);

#endif
