#include "worker/timing/timing_warnings.h"

#include "protocol/warning_codes.h"
#include "util/clock.h"
#include "util/memory.h"
#include "worker/device/cpu/cpu_state.h"
#include "worker/device/cpu/threads.h"
#include "worker/timing/extra_threads.h"

#include <fenv.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

/* `throttled`: a share of the GPU's peak clock, or of the CPU's clock before the case. */
#define GPU_THROTTLED_BELOW 0.9
/* Wider, because a processor's clock moves with its load by design. */
#define CPU_THROTTLED_BELOW 0.7

/* `shared-gpu` and `shared-cpu`: the share of the time that went to another process. */
#define GPU_SHARED_ABOVE 0.05
#define CPU_SHARED_ABOVE 0.15
/* `timer-floor`: the share of a CPU sample that reading the clock takes. It is not subtracted. */
#define TIMER_SHOWS_ABOVE 0.03
/* A call alone takes this much longer than in a batch, and the events' own cost, if calls overlap.
 */
#define OVERLAP_RATIO 1.5
#define LONE_CALL_SECONDS 6e-6

/* A chain of dependent multiplications takes a fixed number of cycles. */
static double cpu_pace(void)
{
    double shortest = INFINITY;
    for (int attempt = 0; attempt < 8; attempt++) {
        uint64_t value = 3;
        const double start = seconds_now();
        for (int i = 0; i < 10000; i++) {
            value *= value;
            __asm__ volatile("" : "+r"(value));
        }
        shortest = fmin(shortest, seconds_now() - start);
    }
    return 1 / shortest;
}

struct interference_baseline interference_baseline_now(const struct problem *problem)
{
    if (problem->device->gpu)
        return (struct interference_baseline){0};
    struct interference_baseline baseline = {.pace = cpu_pace()};
    baseline.delays = delays_now(problem->c.threads);
    baseline.time = processor_time_now();
    return baseline;
}

void interference_baseline_free(struct interference_baseline *baseline)
{
    free(baseline->delays.items);
}

static bool do_nothing(void *unused)
{
    (void)unused;
    return true;
}

double timer_floor_seconds(void)
{
    double readings[9];
    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        struct timing timing = {0};
        device_cpu()->time(&(struct timed_work){.call = do_nothing, .repeats = 1}, &timing);
        readings[i] = timing.seconds;
    }
    return median_of(readings, COUNT_OF(readings));
}

static bool mode_is_expected(unsigned variants_mode)
{
    if (variants_mode && denormal_mode() == variants_mode)
        return fegetround() == FE_TONEAREST;
    volatile float smallest = FLT_MIN;
    volatile float subnormal = smallest / 2;
    volatile float one = 1;
    volatile float tiny = FLT_EPSILON / 8;
    return subnormal * 2 == FLT_MIN && one + tiny == 1 && one - tiny == 1 &&
           fegetround() == FE_TONEAREST;
}

void warn_of_changed_mode(struct problem *problem)
{
    bool standard = true;
#pragma omp parallel num_threads(threads_team()) reduction(&& : standard)
    standard = mode_is_expected(problem->instance->denormal_mode);
    if (!standard)
        problem_warn(problem, WARNING_FP_MODE);
}

static bool is_throttled(const struct stopwatch *watch, double pace_before)
{
    const struct gpu_extension *gpu = watch->problem->device->gpu;
    if (!gpu)
        return cpu_pace() < CPU_THROTTLED_BELOW * pace_before;
    return median_of(watch->clock_rates.kept, watch->clock_rates.kept_count) <
           GPU_THROTTLED_BELOW * gpu->peak_clock_hz;
}

/* Taking turns with another process doubles a time without making it noisy. */
static bool is_gpu_shared(const struct stopwatch *watch)
{
    const struct gpu_extension *gpu = watch->problem->device->gpu;
    return gpu && gpu->lost_share && !watch->is_brief && gpu->lost_share() > GPU_SHARED_ABOVE;
}

static double cache_bytes(const perflab_case *c)
{
    double bytes = c->gpu ? (double)c->gpu->cache_bytes : 0;
    for (int level = 2; !c->gpu && level <= CACHE_LEVELS; level++)
        bytes += (double)threads_cache_bytes(level, c->threads);
    return bytes;
}

/* A CUDA kernel may let the next one start early, which a batch shows as speed. */
static bool warn_of_overlap(struct stopwatch *watch, double seconds)
{
    bool overlaps = watch->mode == TIMING_GATED && watch->batch > 1 && !watch->is_brief &&
                    backend_info(watch->problem->device->gpu->backend)->overlaps_kernels;
    for (int attempt = 0; overlaps && attempt < 3; attempt++) {
        double alone = 0;
        if (!stopwatch_time_lone_call(watch, &alone))
            return false;
        overlaps = alone > OVERLAP_RATIO * seconds + LONE_CALL_SECONDS;
    }
    if (overlaps)
        problem_warn(watch->problem, WARNING_CALLS_OVERLAP);
    return true;
}

bool warn_of_interference(struct stopwatch *watch, const struct samples *samples,
                          const struct interference_baseline *before)
{
    struct problem *problem = watch->problem;
    const bool gpu = problem->device->gpu;
    const double seconds = samples->interval.median;
    const struct processor_time used = processor_time_since(before->time);
    const bool is_cpu_shared = !gpu && delays_worst_since(&before->delays, problem->c.threads) >
                                           CPU_SHARED_ABOVE * used.wall;
    if (isnan(samples->interval.low) && !samples->gave_up)
        problem_warn(problem, WARNING_FEW_SAMPLES);
    else if (!samples->settled && !samples->gave_up)
        problem_warn(problem, WARNING_NOISY);
    if (is_cpu_shared)
        problem_warn(problem, WARNING_SHARED_CPU);
    if (samples_drift(samples))
        problem_warn(problem, WARNING_DRIFT);
    else if (samples_are_uneven(samples))
        problem_warn(problem, WARNING_UNEVEN);
    if (!watch->evicted.count && problem->c.bytes > 0 &&
        problem->c.bytes <= cache_bytes(&problem->c))
        problem_warn(problem, WARNING_CACHE_RESIDENT);
    if (!gpu && timer_floor_seconds() > TIMER_SHOWS_ABOVE * seconds * watch->batch)
        problem_warn(problem, WARNING_TIMER_FLOOR);
    if (is_throttled(watch, before->pace))
        problem_warn(problem, WARNING_THROTTLED);
    if (is_gpu_shared(watch))
        problem_warn(problem, WARNING_SHARED_GPU);
    warn_of_changed_mode(problem);
    return warn_of_overlap(watch, seconds) &&
           (watch->is_brief || warn_of_extra_threads(problem, used));
}
