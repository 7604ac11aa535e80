#include "worker/timing/extra_threads.h"

#include "protocol/warning_codes.h"
#include "worker/device/cpu/threads.h"
#include "worker/problem/buffers.h"

#include <math.h>

/* Other threads' time is counted at the scheduler's ticks, which may be 10 ms apart. */
#define WATCH_SECONDS 0.1
#define HINT_THREADS 0.02
#define PROOF_THREADS 0.2
/* Without a pool, no other thread has any cause to run, so a smaller share is proof. */
#define LONE_CALLER_WEIGHT 2.0

/* A lone caller's helper shows even if the two hardly overlap, as on a busy machine. Beside a pool
 * of the plugin's own the caller may only be waiting, so there the processors in use are counted.
 */
static double threads_beyond(const struct problem *problem, struct processor_time used)
{
    const perflab_case *c = &problem->c;
    const double others = used.process - used.caller;
    const double at_once = used.process / used.wall - c->threads;
    if (c->threads == 1 && !problem->instance->has_own_threads)
        return fmax(at_once,
                    LONE_CALLER_WEIGHT * fmin(used.caller, others) / fmax(used.caller, others));
    return at_once;
}

bool warn_of_extra_threads(struct problem *problem, struct processor_time used)
{
    if (problem->device->gpu || !(threads_beyond(problem, used) > HINT_THREADS))
        return true;
    threads_settle();
    const struct processor_time start = processor_time_now();
    do {
        if (!buffers_restore(problem) || !problem_run(problem))
            return false;
        used = processor_time_since(start);
    } while (used.wall < WATCH_SECONDS);
    if (threads_beyond(problem, used) > PROOF_THREADS)
        problem_warn(problem, WARNING_EXTRA_THREADS);
    return true;
}
