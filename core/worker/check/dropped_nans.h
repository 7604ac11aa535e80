/* fmax and comparisons drop a NaN, so a workload's verify may pass elements for which it gets one.
 */
#ifndef PERFLAB_WORKER_CHECK_DROPPED_NANS_H
#define PERFLAB_WORKER_CHECK_DROPPED_NANS_H

#include "worker/problem/problem.h"

/* Whether it does so for the answer on the host's side, which is left as it was. */
bool verify_drops_nans(struct problem *problem);

#endif
