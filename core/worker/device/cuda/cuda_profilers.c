/* A call as a profiler is to see it: with no gate, and none of perflab's own kernels. */
#include "worker/device/cuda/cuda_private.h"

#include <cuda.h>

bool call_and_wait(const struct timed_work *work)
{
    return work->call(work->context) && cuda_ok(cudaDeviceSynchronize(), "on the GPU");
}

bool ready_for_profiler(const struct timed_work *work)
{
    return work->restore(work->context) &&
           (work->evict_count ? cache_flush(work->written_share)
                              : work->call(work->context) && work->restore(work->context)) &&
           cuda_ok(cudaDeviceSynchronize(), "on the GPU");
}

bool profile_call(const struct timed_work *work, json_t *reply)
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
