/* Where no input changes the answer, a call that builds on the last one is right all the same, as
 * with a memo table or a solver that starts from its last solution. Only its time shows it. */
#ifndef PERFLAB_WORKER_CHECK_FIRST_CALL_H
#define PERFLAB_WORKER_CHECK_FIRST_CALL_H

#include "worker/problem/problem.h"

/* Whether the first call of a new instance always takes several times as long as its second, and as
 * `call_seconds`. It is for a CPU variant that has run in this process, so that its libraries have
 * started. `choose` chooses the variant again, once it has been released. */
bool first_call_does_most_work(struct problem *problem, double call_seconds, bool (*choose)(void *),
                               void *context);

#endif
