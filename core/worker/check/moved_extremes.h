/* A search that skips some elements is usually right by luck. Where a workload's verify needs no
 * reference, the largest and the least element of a random input are moved to a few places in turn.
 * That input is as likely as the first, so verify must pass the answer to it. */
#ifndef PERFLAB_WORKER_CHECK_MOVED_EXTREMES_H
#define PERFLAB_WORKER_CHECK_MOVED_EXTREMES_H

#include "worker/problem/problem.h"

/* Whether there is such an input, and so few outputs that luck may hide a fault. */
bool extremes_can_be_moved(const struct problem *problem);

/* Tests the prepared variant. */
bool extremes_test(struct problem *problem);

#endif
