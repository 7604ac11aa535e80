/* The profilers of the CUDA device. */
#include "worker/device/cuda/cuda_private.h"

#include "worker/device/cuda/cupti_launches.h"
#include "worker/device/cuda/cupti_sampling.h"

#include <cuda.h>

static struct {
    const struct cudaDeviceProp *chip;
    int index;
    bool may_sample, may_patch;
} gpu;

void profilers_start(const struct cudaDeviceProp *chip, int device_index)
{
    gpu.chip = chip;
    gpu.index = device_index;
}

static bool profile_call(const struct timed_work *work, json_t *reply)
{
    (void)reply;
    CUresult (*start)(void) = driver_function("cuProfilerStart");
    CUresult (*stop)(void) = driver_function("cuProfilerStop");
    if (!ready_for_profiler(work))
        return false;
    if (!start || !stop || start() != CUDA_SUCCESS)
        return device_fail("the driver does not start the profiler");
    const bool fine = call_and_wait(work);
    stop();
    return fine;
}

#ifdef HAVE_CUPTI_ACTIVITY_H

/* Any request may load a module whose lines a later one looks for. Those are found without samples
 * if sampling is forbidden. */
static bool open_lines(const struct case_request *request)
{
    modules_serve_profilers();
    if (!timeline_open(gpu.chip) || !launches_open())
        return false;
    gpu.may_patch = request->may_patch;
    gpu.may_sample = request->may_sample && sampling_switch_on();
    return true;
}

static bool open_timeline(const struct case_request *request)
{
    return open_lines(request) || timeline_open(gpu.chip);
}

static bool run_timeline(const struct timed_work *work, json_t *reply)
{
    sampling_switch_off();
    struct kernel_tally kernels = {0};
    const bool fine = timeline_take(work, &kernels);
    if (fine)
        kernel_tally_put(&kernels, reply);
    kernel_tally_free(&kernels);
    return fine;
}

static bool run_lines(const struct timed_work *work, json_t *reply)
{
    sampling_switch_off();
    return lines_take(work, gpu.may_sample, gpu.may_patch, gpu.chip->multiProcessorCount, reply);
}

#endif
#ifdef HAVE_CUPTI_RANGE_PROFILER_H

static bool open_counters(const struct case_request *request)
{
    return counters_open(gpu.index, request->may_patch) && open_timeline(request);
}

static bool run_counters(const struct timed_work *work, json_t *reply)
{
    sampling_switch_off();
    return counters_take(work, reply);
}

#else

static bool lack_cupti(const struct case_request *request)
{
    (void)request;
    return device_fail("perflab was built without the headers that this needs. Build it with the "
                       "CUPTI of CUDA 12.6 Update 2 or later");
}

#endif

const struct profiler cuda_profilers[PROFILER_KINDS] = {
#ifdef HAVE_CUPTI_ACTIVITY_H
    [PROFILER_TIMELINE] = {open_timeline, run_timeline},
    [PROFILER_LINES] = {open_lines, run_lines},
#else
    [PROFILER_TIMELINE].open = lack_cupti,
    [PROFILER_LINES].open = lack_cupti,
#endif
#ifdef HAVE_CUPTI_RANGE_PROFILER_H
    [PROFILER_COUNTERS] = {open_counters, run_counters},
#else
    [PROFILER_COUNTERS].open = lack_cupti,
#endif
    [PROFILER_EXTERNAL].run = profile_call};
