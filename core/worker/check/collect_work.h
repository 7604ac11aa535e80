/* Tells a collect that works from one that moves data: the answer's values must be in memory before
 * it. These are for a CPU variant, since a GPU's containers cannot be searched. */
#ifndef PERFLAB_WORKER_CHECK_COLLECT_WORK_H
#define PERFLAB_WORKER_CHECK_COLLECT_WORK_H

#include "worker/problem/problem.h"

/* Makes calls on inputs whose answer the process has never held, and tells whether most of its
 * floating-point values are nowhere in the process before collect. */
bool collect_makes_reals(struct problem *problem, bool *makes);

/* The same for an answer of integers, or of a few values. Those may be anywhere in a process, so
 * outside the variant's own memory only what the call adds counts. A sound collect may add up a few
 * partial sums, so this is only for a collect that is slow. */
bool slow_collect_makes_values(struct problem *problem, bool *makes);

#endif
