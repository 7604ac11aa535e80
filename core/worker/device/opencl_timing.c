/* Timing on an OpenCL device. The work lies between two empty kernels, since every driver gives a
 * kernel's times, and a library's launches leave no events. The gate is an event of the host's. */
#include "worker/device/opencl_private.h"

#include "util/clock.h"
#include "worker/device/threads.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>

static const struct itimerspec gate_limit = {.it_value.tv_nsec = 100000000}, no_limit;

static struct {
    pthread_mutex_t lock;
    timer_t watchdog; /* opens the gate for work that waits for the device */
    cl_event event;   /* NULL while it is open */
} gate = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* False if it was open already. */
static bool open_gate(void)
{
    pthread_mutex_lock(&gate.lock);
    cl_event event = gate.event;
    gate.event = NULL;
    pthread_mutex_unlock(&gate.lock);
    if (event) {
        opencl.clSetUserEventStatus(event, CL_COMPLETE);
        opencl.clReleaseEvent(event);
    }
    return event;
}

static void expire(union sigval unused)
{
    (void)unused;
    open_gate();
}

bool gate_start(void)
{
    struct sigevent action = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = expire};
    return timer_create(CLOCK_MONOTONIC, &action, &gate.watchdog) == 0 ||
           device_fail("cannot make a timer: %s", strerror(errno));
}

static bool mark_behind_gate(cl_event *start)
{
    cl_int status = CL_SUCCESS;
    cl_event event = opencl.clCreateUserEvent(opencl.context, &status);
    if (!opencl_ok(status, "on the device"))
        return false;
    const bool fine = support_mark(event, start);
    pthread_mutex_lock(&gate.lock);
    gate.event = event;
    pthread_mutex_unlock(&gate.lock);
    timer_settime(gate.watchdog, 0, &gate_limit, NULL);
    return fine;
}

static bool read_clock(cl_event event, cl_profiling_info moment, cl_ulong *nanoseconds)
{
    return opencl_ok(
        opencl.clGetEventProfilingInfo(event, moment, sizeof *nanoseconds, nanoseconds, NULL),
        "reading the device's clock");
}

/* Even in an in-order queue, a driver may overlap kernels that share no buffer. */
static bool separate(void)
{
    return opencl_ok(opencl.clEnqueueBarrierWithWaitList(opencl.queue, 0, NULL, NULL),
                     "on the device");
}

static bool time_with_events(const struct timed_work *work, struct timing *timing)
{
    const bool gated = work->mode == TIMING_GATED && opencl.can_gate;
    cl_event start = NULL, stop = NULL;
    bool fine = (gated ? mark_behind_gate(&start) : support_mark(NULL, &start)) && separate();
    const double enqueue_start = seconds_now();
    fine = fine && call_repeatedly(work);
    const double enqueue_seconds = seconds_now() - enqueue_start;
    fine = fine && separate() && support_mark(NULL, &stop);
    if (gated) {
        timer_settime(gate.watchdog, 0, &no_limit, NULL);
        timing->gate_expired = !open_gate();
        timing->enqueue_seconds = enqueue_seconds;
    }
    cl_ulong from = 0, until = 0;
    fine = fine && memory_wait() && read_clock(start, CL_PROFILING_COMMAND_END, &from) &&
           read_clock(stop, CL_PROFILING_COMMAND_START, &until) &&
           (until > from || device_fail("the device's clock does not advance over the work"));
    timing->seconds = 1e-9 * (double)(until - from);
    if (start)
        opencl.clReleaseEvent(start);
    if (stop)
        opencl.clReleaseEvent(stop);
    return fine;
}

bool gate_time(const struct timed_work *work, struct timing *timing)
{
    *timing = (struct timing){0};
    if ((work->evict_count && !support_flush_cache(work->written_share)) || !memory_wait())
        return false;
    /* Threads that have verified an answer spin for a while, on the cores that are this device. */
    if (opencl.gpu->is_cpu)
        threads_settle();
    return work->mode == TIMING_WALL ? time_on_host(work, memory_wait, timing)
                                     : time_with_events(work, timing);
}
