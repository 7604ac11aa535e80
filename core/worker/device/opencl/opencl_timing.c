/* Timing on an OpenCL device. The work lies between two empty kernels, since every driver gives a
 * kernel's times, and a library's launches leave no events. The gate is an event of the host's.
 * A driver may submit nothing until that opens, so a delay then gives it a head start. */
#include "worker/device/opencl/opencl_private.h"

#include "util/clock.h"
#include "worker/device/cpu/threads.h"

#include <errno.h>
#include <math.h>
#include <pthread.h>
#include <signal.h>

#define LEAST_HEAD_START_SECONDS 250e-6
#define MOST_HEAD_START_SECONDS 0.02
/* NVIDIA's driver takes three times as long to submit a launch as it took to accept it. */
#define SUBMIT_FACTOR 6

static const struct itimerspec gate_limit = {.it_value.tv_nsec = 100000000}, no_limit;

static struct {
    pthread_mutex_t lock;
    timer_t watchdog; /* opens the gate for work that waits for the device */
    cl_event event;   /* NULL while it is open */
} gate = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* As last seen. A turn's time follows the device's clock. */
static struct {
    double turn_seconds, enqueue_seconds; /* the second is that of one call */
} pace = {.turn_seconds = 10e-9};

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

static uint64_t head_start_turns(unsigned repeats)
{
    const double seconds =
        LEAST_HEAD_START_SECONDS + SUBMIT_FACTOR * repeats * pace.enqueue_seconds;
    return (uint64_t)ceil(fmin(seconds, MOST_HEAD_START_SECONDS) / pace.turn_seconds);
}

static bool close_gate(uint64_t turns, cl_event *delay)
{
    cl_int status = CL_SUCCESS;
    cl_event event = opencl.clCreateUserEvent(opencl.context, &status);
    if (!opencl_ok(status, "on the device"))
        return false;
    const bool fine = support_delay(turns, event, delay);
    pthread_mutex_lock(&gate.lock);
    gate.event = event;
    pthread_mutex_unlock(&gate.lock);
    timer_settime(gate.watchdog, 0, &gate_limit, NULL);
    return fine;
}

static bool seconds_between(cl_event first, cl_profiling_info first_moment, cl_event second,
                            cl_profiling_info second_moment, double *seconds)
{
    cl_ulong from = 0, until = 0;
    cl_int status = opencl.clGetEventProfilingInfo(first, first_moment, sizeof from, &from, NULL);
    if (status == CL_SUCCESS)
        status = opencl.clGetEventProfilingInfo(second, second_moment, sizeof until, &until, NULL);
    *seconds = 1e-9 * (double)(until - from);
    return opencl_ok(status, "reading the device's clock") &&
           (until > from || device_fail("the device's clock does not advance over the work"));
}

static bool note_pace(cl_event delay, uint64_t turns, double enqueue_seconds)
{
    double seconds = 0;
    if (!seconds_between(delay, CL_PROFILING_COMMAND_START, delay, CL_PROFILING_COMMAND_END,
                         &seconds))
        return false;
    /* One delay that was interrupted must not cut the next short. */
    pace.turn_seconds = fmin(seconds / (double)turns, 1.25 * pace.turn_seconds);
    pace.enqueue_seconds = enqueue_seconds;
    return true;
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
    const uint64_t turns = head_start_turns(work->repeats);
    enum {
        DELAY,
        START,
        STOP,
        EVENTS
    };
    cl_event events[EVENTS] = {0};
    bool fine = (!gated || (close_gate(turns, &events[DELAY]) && separate())) &&
                support_mark(&events[START]) && separate();
    const double enqueue_start = seconds_now();
    fine = fine && call_repeatedly(work);
    const double enqueue_seconds = seconds_now() - enqueue_start;
    fine = fine && separate() && support_mark(&events[STOP]);
    if (gated) {
        timer_settime(gate.watchdog, 0, &no_limit, NULL);
        timing->gate_expired = !open_gate();
        timing->enqueue_seconds = enqueue_seconds;
    }
    fine = fine && memory_wait() &&
           seconds_between(events[START], CL_PROFILING_COMMAND_END, events[STOP],
                           CL_PROFILING_COMMAND_START, &timing->seconds) &&
           (!gated || note_pace(events[DELAY], turns, enqueue_seconds / work->repeats));
    for (int i = 0; i < EVENTS; i++)
        if (events[i])
            opencl.clReleaseEvent(events[i]);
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
