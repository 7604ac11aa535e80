#include "worker/timing_warnings.h"

#include "protocol/warning_codes.h"
#include "util/clock.h"
#include "worker/device/threads.h"

#include <fenv.h>
#include <float.h>
#include <math.h>

#define GPU_THROTTLED_BELOW 0.9
/* Wider, because a processor's clock moves with its load by design. */
#define CPU_THROTTLED_BELOW 0.7

#define GPU_SHARED_ABOVE 0.05

/* A chain of dependent multiplications takes a fixed number of cycles. */
double cpu_pace(void)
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

static bool mode_is_standard(void)
{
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
    standard = mode_is_standard();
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
static bool is_gpu_shared(const struct problem *problem)
{
    const struct gpu_extension *gpu = problem->device->gpu;
    return gpu && !problem->searching && gpu->lost_share() > GPU_SHARED_ABOVE;
}

static double cache_bytes(const perflab_case *c)
{
    double bytes = c->gpu ? (double)c->gpu->cache_bytes : 0;
    for (int level = 2; !c->gpu && level <= CACHE_LEVELS; level++)
        bytes += (double)threads_cache_bytes(level, c->threads);
    return bytes;
}

void warn_of_symptoms(const struct stopwatch *watch, const struct samples *samples,
                      double pace_before)
{
    struct problem *problem = watch->problem;
    if (isnan(samples->interval.low) && !samples->gave_up)
        problem_warn(problem, WARNING_FEW_SAMPLES);
    else if (!samples->settled && !samples->gave_up)
        problem_warn(problem, WARNING_NOISY);
    if (!watch->evicted.count && problem->c.bytes > 0 &&
        problem->c.bytes <= cache_bytes(&problem->c))
        problem_warn(problem, WARNING_CACHE_RESIDENT);
    if (is_throttled(watch, pace_before))
        problem_warn(problem, WARNING_THROTTLED);
    if (is_gpu_shared(problem))
        problem_warn(problem, WARNING_SHARED_GPU);
    warn_of_changed_mode(problem);
}
