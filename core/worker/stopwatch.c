#include "worker/stopwatch.h"

#include "protocol/warning_codes.h"
#include "util/clock.h"
#include "worker/device/threads.h"
#include "worker/verify.h"

#include <math.h>
#include <stdlib.h>

/* A sample this long keeps the timer's own cost, 3 us on a GPU and 50 ns on a CPU, under 1%. */
#define GPU_BATCH_SECONDS 500e-6
#define CPU_BATCH_SECONDS 50e-6

enum {
    /* The driver's queue holds about a thousand launches, and a full one blocks behind the gate. */
    MOST_GPU_CALLS = 256,
    MOST_CALLS = 1 << 16
};

static bool call(void *problem)
{
    return problem_run(problem);
}

static struct timed_work work_of(const struct stopwatch *watch)
{
    return (struct timed_work){.call = call,
                               .context = watch->problem,
                               .repeats = watch->batch,
                               .mode = watch->mode,
                               .evict = watch->evicted.items,
                               .evict_count = watch->evicted.count};
}

static bool time_once(struct problem *problem, const struct timed_work *work, struct timing *timing)
{
    return buffers_restore(problem) &&
           (problem->device->time(work, timing) || problem_device_failed(problem));
}

/* A gate expires if the queue fills, if the variant waits for the device, or, rarely, if the host
 * stalls. So shrink the batch, then try once more, and only then do without. */
static bool take_sample(void *context, double *seconds)
{
    struct stopwatch *watch = context;
    for (int single_expiries = 0;;) {
        const struct timed_work work = work_of(watch);
        struct timing timing = {0};
        if (!time_once(watch->problem, &work, &timing))
            return false;
        if (!timing.gate_expired) {
            *seconds = timing.seconds / work.repeats;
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

static bool restore_and_call(void *problem)
{
    return buffers_restore(problem) && problem_run(problem);
}

static bool look_for_stray_work(struct stopwatch *watch)
{
    struct problem *problem = watch->problem;
    const struct timed_work work = {.call = restore_and_call, .context = problem};
    struct spans outputs = buffers_spans(problem, true);
    const bool fine = verify_poison(problem) &&
                      (problem->device->gpu->finds_stray_work(&work, outputs.items, outputs.count,
                                                              &watch->stray) ||
                       problem_device_failed(problem));
    free(outputs.items);
    if (fine && watch->stray) {
        watch->mode = TIMING_WALL;
        problem_warn(problem, WARNING_OTHER_STREAM);
    }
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

bool stopwatch_start(struct stopwatch *watch, struct problem *problem, bool hot,
                     double first_seconds, double patience)
{
    const bool gpu = problem->device->gpu;
    *watch = (struct stopwatch){.problem = problem,
                                .evicted = hot ? (struct spans){0} : buffers_spans(problem, false),
                                .mode = gpu ? TIMING_GATED : TIMING_WALL,
                                .batch = 1,
                                .estimate = first_seconds};
    if (gpu && !problem->searching && !look_for_stray_work(watch))
        return false;
    if (!gpu)
        threads_settle();
    if (first_seconds >= patience && !hot)
        return true;
    return take_sample(watch, &watch->estimate) &&
           (!hot || buffers_have_in_out(problem) || choose_batch(watch));
}

void stopwatch_free(struct stopwatch *watch)
{
    free(watch->evicted.items);
    samples_free(&watch->clock_rates);
    *watch = (struct stopwatch){0};
}

static double now(void *unused)
{
    (void)unused;
    return seconds_now();
}

bool stopwatch_sample(struct stopwatch *watch, const struct stopping_rule *rule,
                      struct samples *samples)
{
    return sample_until_settled(&(struct sample_source){take_sample, now, watch}, rule, samples);
}

bool run_with_transfers(struct problem *problem, bool may_stray)
{
    const struct device *device = problem->device;
    return (buffers_upload(problem) && (!may_stray || device->wait()) && problem_run(problem) &&
            (!may_stray || device->wait()) && buffers_download(problem, true) && device->wait()) ||
           problem_device_failed(problem);
}

static bool call_with_transfers(void *context)
{
    const struct stopwatch *watch = context;
    return run_with_transfers(watch->problem, watch->stray);
}

static bool take_round_trip(void *context, double *seconds)
{
    struct stopwatch *watch = context;
    struct timed_work work = work_of(watch);
    work.call = call_with_transfers;
    work.context = watch;
    work.repeats = 1;
    work.mode = TIMING_WALL;
    struct timing timing = {0};
    const bool fine = time_once(watch->problem, &work, &timing);
    *seconds = timing.seconds;
    return fine;
}

bool stopwatch_sample_round_trips(struct stopwatch *watch, const struct stopping_rule *rule,
                                  struct samples *samples)
{
    return sample_until_settled(&(struct sample_source){take_round_trip, now, watch}, rule,
                                samples);
}

struct timed_work stopwatch_batch(const struct stopwatch *watch, double seconds)
{
    return (struct timed_work){.call = call,
                               .context = watch->problem,
                               .repeats = calls_to_fill(seconds, watch->estimate, MOST_CALLS),
                               .mode = TIMING_WALL};
}
