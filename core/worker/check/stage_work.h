/* Tells a stage that works from one that moves data, by what it writes. */
#ifndef PERFLAB_WORKER_CHECK_STAGE_WORK_H
#define PERFLAB_WORKER_CHECK_STAGE_WORK_H

#include "worker/problem/problem.h"

/* Stages other inputs, and tells whether much of what that changes is not their values. If the
 * problem is to rearrange an input, as a sort is, their values in another order count as well. */
bool stage_does_work(struct problem *problem, bool is_rearrangement, bool *works);

#endif
