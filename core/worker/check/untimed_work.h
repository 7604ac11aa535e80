/* Looks for work that has been moved into `setup`, `stage` or `collect`, which are off the clock.
 */
#ifndef PERFLAB_WORKER_CHECK_UNTIMED_WORK_H
#define PERFLAB_WORKER_CHECK_UNTIMED_WORK_H

#include "worker/problem/problem.h"

/* Whether stage or collect has taken longer than a call, and far longer than moving its data would.
 */
bool staging_takes_too_long(const struct problem *problem, double call_seconds);

/* Follows a variant's first call, and warns of what it finds. It leaves a call out, in which a
 * sound collect may crash. `choose` chooses the variant again, once it has been released. */
void untimed_work_test(struct problem *problem, double call_seconds, bool (*choose)(void *),
                       void *context);

#endif
