/* A call as a profiler is to see it: with no gate, and none of perflab's own kernels. */
#include "worker/device/cuda/cuda_private.h"

#include <cuda.h>

struct CUctx_st *current_context(void)
{
    __typeof__(cuCtxGetCurrent) *get = driver_function("cuCtxGetCurrent");
    CUcontext context = NULL;
    if (!get || get(&context) != CUDA_SUCCESS || !context)
        device_fail("the driver has no context");
    return context;
}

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
