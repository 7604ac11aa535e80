/* stopwatch_start chooses how a case is timed, and the samples may then only make that more
 * cautious:
 *
 *   mode    On a GPU, calls are queued behind a gate so that launching costs nothing. If the gate
 *           expires twice on a single call, the events do without it. Work on another stream, and
 *           everything on the CPU, is timed by the host's clock.
 *   batch   The calls in one sample. It is 1 for a cold case and for calls that need their data
 *           restored, and it shrinks when the gate expires.
 *
 * Restoring, poisoning and checking all happen outside the device's timed interval. The time that
 * they take is kept apart, so that max-time is spent on samples alone. A sample during which the
 * process was suspended, its heap was still growing, or the gate expired, is thrown away and taken
 * again. */
#include "worker/timing/stopwatch.h"

#include "protocol/warning_codes.h"
#include "util/clock.h"
#include "worker/check/poison.h"
#include "worker/check/variant_state.h"
#include "worker/device/cpu/threads.h"
#include "worker/device/cpu/usage.h"

#include <math.h>
#include <stdlib.h>

/* A sample this long keeps the timer's own cost, 3 us on a GPU and 50 ns on a CPU, under 1%. */
#define GPU_BATCH_SECONDS 500e-6
#define CPU_BATCH_SECONDS 50e-6
/* What checking answers may add to the samples' own time; and outside a search, of max-time. */
#define CHECKING_SECONDS 5e-3
#define CHECKING_SHARE 0.05
#define MAX_TIME_SHARE 0.25
/* What the samples that are dropped for their page faults may take in all. */
#define FAULTING_SECONDS 0.5

enum {
    /* The driver's queue holds about a thousand launches, and a full one blocks behind the gate. */
    MOST_GPU_CALLS = 256,
    MOST_CALLS = 1 << 16,
    /* A heap takes about this many calls to stop growing. */
    MOST_FAULTING_SAMPLES = 12,
    FEW_PAGE_FAULTS = 16
};

static struct timed_work work_of(const struct stopwatch *watch)
{
    return (struct timed_work){.call = problem_call,
                               .context = watch->problem,
                               .repeats = watch->batch,
                               .mode = watch->mode,
                               .holds_all_streams = watch->problem->instance->joins_own_stream,
                               .evict = watch->evicted.items,
                               .evict_count = watch->evicted.count,
                               .footprint = &watch->problem->instance->footprint,
                               .written_share = buffers_written_share(watch->problem)};
}

/* Whether to poison the outputs before this call, and check its answer. That would cool the caches
 * of a hot case, and is left out when transfers are being timed. */
static bool checks_next_call(const struct stopwatch *watch, const struct timed_work *work)
{
    return work->evict_count && work->call == problem_call &&
           watch->checking_seconds <
               watch->checking_allowance + CHECKING_SHARE * watch->work_seconds;
}

/* Code that allocates an aligned array in every call, as PyTorch does, gets new pages in about ten
 * of its first calls. A brief measurement would time little else. Code that always gets new pages
 * uses this allowance up, and is then timed with its faults. */
static bool is_heap_growing(struct stopwatch *watch, long faults, double seconds)
{
    if (watch->problem->device->gpu || is_plugins_variant(watch->problem) ||
        faults <= FEW_PAGE_FAULTS || watch->faulting_samples >= MOST_FAULTING_SAMPLES ||
        watch->faulting_seconds + seconds > FAULTING_SECONDS)
        return false;
    watch->faulting_samples++;
    watch->faulting_seconds += seconds;
    return true;
}

/* Repeats the timing if the process was suspended during it, or its heap was still growing. */
static bool time_once(struct stopwatch *watch, const struct timed_work *work, struct timing *timing)
{
    struct problem *problem = watch->problem;
    const bool is_checked = checks_next_call(watch, work);
    was_suspended();
    for (;;) {
        const double start = seconds_now();
        if (!(is_checked ? poison_outputs(problem) : buffers_restore(problem)))
            return false;
        if (work->evict_count)
            state_follow_staging(problem);
        problem->instance->inner_seconds = NAN;
        const long faults_before = page_faults_now();
        const double work_start = seconds_now();
        if (!problem->device->time(work, timing))
            return problem_device_failed(problem);
        double *on_host = problem->device->gpu ? &timing->enqueue_seconds : &timing->seconds;
        *on_host = fmin(*on_host, problem->instance->inner_seconds);
        const double work_seconds = seconds_now() - work_start;
        if (is_checked && !monitor_call(watch->monitor))
            return false;
        /* Only now, since a system call may let an unjoined thread finish before it is seen. */
        const long faults = page_faults_now() - faults_before;
        const double all_seconds = seconds_now() - start;
        if (!was_suspended() && !is_heap_growing(watch, faults, all_seconds)) {
            watch->work_seconds += work_seconds;
            watch->checking_seconds += is_checked ? all_seconds - work_seconds : 0;
            return true;
        }
        watch->dropped_seconds += all_seconds;
    }
}

static bool time_batch(struct stopwatch *watch, struct timing *timing)
{
    struct timed_work work = work_of(watch);
    unsigned *own_repeats = &watch->problem->instance->repeats;
    if (!*own_repeats)
        return time_once(watch, &work, timing);
    *own_repeats = work.repeats;
    work.repeats = 1;
    const bool fine = time_once(watch, &work, timing);
    *own_repeats = 1;
    return fine;
}

/* A gate expires if the queue fills, if the variant waits for the device, or, rarely, if the host
 * stalls. So shrink the batch, then try once more, and only then do without. */
static bool take_sample(void *context, double *seconds)
{
    struct stopwatch *watch = context;
    for (int single_expiries = 0;;) {
        struct timing timing = {0};
        if (!time_batch(watch, &timing))
            return false;
        if (!timing.gate_expired) {
            *seconds = timing.seconds / watch->batch;
            if (timing.enqueue_seconds > 0)
                watch->enqueue_seconds =
                    fmin(watch->enqueue_seconds, timing.enqueue_seconds / watch->batch);
            if (timing.clock_hz > 0)
                samples_add(&watch->clock_rates, timing.clock_hz);
            return true;
        }
        if (watch->batch > 1) {
            watch->batch = (watch->batch + 3) / 4;
        } else if (++single_expiries == 2) {
            watch->mode = TIMING_UNGATED;
            problem_warn(watch->problem, WARNING_SYNCHRONISES);
        }
    }
}

static bool look_for_off_stream_work(struct stopwatch *watch)
{
    struct problem *problem = watch->problem;
    const struct timed_work work = {.call = problem_call,
                                    .context = problem,
                                    .holds_all_streams = problem->instance->joins_own_stream,
                                    .restore = problem_restore};
    struct spans outputs = buffers_spans(problem, true);
    const bool fine = poison_outputs(problem) &&
                      (problem->device->gpu->finds_off_stream_work(
                           &work, outputs.items, outputs.count, &watch->works_off_stream) ||
                       problem_device_failed(problem));
    free(outputs.items);
    return fine;
}

static unsigned calls_to_fill(double target, double estimate, unsigned most)
{
    return (unsigned)fmax(1, fmin(most, ceil(target / estimate)));
}

/* Twice, because the first estimate is mostly the timer's own cost when calls are very short. */
static bool choose_batch(struct stopwatch *watch)
{
    const bool gpu = watch->problem->device->gpu;
    for (int pass = 0; pass < 2; pass++) {
        const unsigned wanted = calls_to_fill(gpu ? GPU_BATCH_SECONDS : CPU_BATCH_SECONDS,
                                              watch->estimate, gpu ? MOST_GPU_CALLS : MOST_CALLS);
        watch->batch = wanted;
        if (wanted == 1)
            break;
        if (!take_sample(watch, &watch->estimate))
            return false;
        if (watch->batch != wanted)
            break;
    }
    return true;
}

bool stopwatch_start(struct stopwatch *watch, struct output_monitor *monitor,
                     const struct case_request *request, double first_seconds)
{
    struct problem *problem = monitor->problem;
    const bool gpu = problem->device->gpu;
    const bool hot = request->hot;
    *watch = (struct stopwatch){
        .problem = problem,
        .monitor = monitor,
        .evicted = hot ? (struct spans){0} : buffers_spans(problem, false),
        .batch = 1,
        .is_brief = request->timing.is_brief,
        .estimate = first_seconds,
        .works_off_stream =
            request->timing.works_off_stream ||
            (problem->instance->has_own_stream && !problem->instance->joins_own_stream),
        .checking_allowance =
            CHECKING_SECONDS +
            (request->timing.is_brief ? 0 : MAX_TIME_SHARE * request->timing.max_time),
        .enqueue_seconds = NAN};
    if (gpu && problem->device->gpu->finds_off_stream_work && !request->timing.is_brief &&
        !watch->works_off_stream && !look_for_off_stream_work(watch))
        return false;
    watch->mode = gpu && !watch->works_off_stream ? TIMING_GATED : TIMING_WALL;
    if (watch->works_off_stream)
        problem_warn(problem, WARNING_OTHER_STREAM);
    if (!gpu)
        threads_settle();
    if (first_seconds >= request->timing.max_time / 10 && !hot)
        return true;
    return take_sample(watch, &watch->estimate) &&
           (!hot || buffers_need_restoring(problem) || choose_batch(watch));
}

void stopwatch_free(struct stopwatch *watch)
{
    free(watch->evicted.items);
    samples_free(&watch->clock_rates);
    *watch = (struct stopwatch){0};
}

/* The clock of max-time, which is for sampling alone. */
static double now(void *context)
{
    const struct stopwatch *watch = context;
    return seconds_now() - watch->checking_seconds - watch->dropped_seconds;
}

bool stopwatch_sample(struct stopwatch *watch, const struct stopping_rule *rule,
                      struct samples *samples)
{
    return sample_until_settled(&(struct sample_source){take_sample, now, watch}, rule, samples);
}

bool stopwatch_time_lone_call(struct stopwatch *watch, double *seconds)
{
    const unsigned batch = watch->batch;
    watch->batch = 1;
    const bool fine = take_sample(watch, seconds);
    watch->batch = batch;
    return fine;
}

bool run_with_transfers(struct problem *problem, bool may_leave_stream)
{
    const struct device *device = problem->device;
    return (buffers_upload(problem) && (!may_leave_stream || device->wait()) &&
            problem_run(problem) && (!may_leave_stream || device->wait()) &&
            buffers_download(problem, true) && device->wait()) ||
           problem_device_failed(problem);
}

static bool call_with_transfers(void *context)
{
    const struct stopwatch *watch = context;
    return run_with_transfers(watch->problem,
                              watch->works_off_stream || watch->problem->instance->has_own_stream);
}

static bool upload(void *context)
{
    return buffers_upload(((const struct stopwatch *)context)->problem);
}

static bool download(void *context)
{
    return buffers_download(((const struct stopwatch *)context)->problem, true);
}

static bool take_transfer(void *context, double *seconds)
{
    struct stopwatch *watch = context;
    struct timed_work work = work_of(watch);
    work.call = watch->transfer;
    work.context = watch;
    work.repeats = 1;
    work.mode = TIMING_WALL;
    struct timing timing = {0};
    const bool fine = time_once(watch, &work, &timing);
    *seconds = timing.seconds;
    return fine;
}

bool stopwatch_sample_transfers(struct stopwatch *watch, enum transfer transfer,
                                const struct stopping_rule *rule, struct samples *samples)
{
    watch->transfer = transfer == UPLOAD     ? upload
                      : transfer == DOWNLOAD ? download
                                             : call_with_transfers;
    return sample_until_settled(&(struct sample_source){take_transfer, now, watch}, rule, samples);
}

struct timed_work stopwatch_batch(const struct stopwatch *watch, double seconds)
{
    return (struct timed_work){.call = problem_call,
                               .context = watch->problem,
                               .repeats = calls_to_fill(seconds, watch->estimate, MOST_CALLS),
                               .mode = TIMING_WALL};
}
