/* Whether a CPU variant works on more threads than it is listed with. */
#ifndef PERFLAB_WORKER_TIMING_EXTRA_THREADS_H
#define PERFLAB_WORKER_TIMING_EXTRA_THREADS_H

#include "worker/device/cpu/usage.h"
#include "worker/problem/problem.h"

/* `used` is over some calls and the core's own work between them. Only if it gives a hint are more
 * calls made, alone, to be sure. */
bool warn_of_extra_threads(struct problem *problem, struct processor_time used);

#endif
