/* A workload's answers from the variant that is its reference. */
#ifndef PERFLAB_WORKER_REFERENCE_RUN_H
#define PERFLAB_WORKER_REFERENCE_RUN_H

#include "worker/problem.h"

/* For a problem that has been entered, and that is left so. Runs the reference unless the problem
 * has its answers or needs none; `*has_run` then becomes true. */
bool reference_provide(struct problem *problem, struct gpu_address gpu, bool *has_run);

#endif
