/* What the GPU's on-chip memories hold when a call begins. */
#include "worker/device/cuda/cuda_private.h"

#include "worker/device/support.h"

#include <math.h>

static struct {
    const struct gpu_extension *gpu;
    struct module *kernels;
    void *filler;
    size_t filler_bytes, usual_set_aside;
} cache;

bool cache_start(const struct gpu_extension *gpu, struct module *kernels)
{
    cache.gpu = gpu;
    cache.kernels = kernels;
    cache.filler_bytes = 2 * gpu->facts.cache_bytes;
    cudaDeviceGetLimit(&cache.usual_set_aside, cudaLimitPersistingL2CacheSize);
    cudaGetLastError();
    return cuda_ok(cudaMalloc(&cache.filler, cache.filler_bytes), "on the GPU") &&
           cuda_ok(cudaMemsetAsync(cache.filler, FILLER_BYTE, cache.filler_bytes, gpu->stream),
                   "on the GPU");
}

bool cache_is_filler(const void *allocation)
{
    return allocation == cache.filler;
}

/* A chip that cannot keep lines refuses this, and has none to release. */
static void release_persisting_lines(void)
{
    cudaCtxResetPersistingL2Cache();
    cudaGetLastError();
}

void cache_forget_hints(void)
{
    const cudaStreamAttrValue no_window = {0};
    size_t set_aside = cache.usual_set_aside;
    cudaStreamSetAttribute(cache.gpu->stream, cudaStreamAttributeAccessPolicyWindow, &no_window);
    cudaDeviceGetLimit(&set_aside, cudaLimitPersistingL2CacheSize);
    if (set_aside != cache.usual_set_aside)
        cudaDeviceSetLimit(cudaLimitPersistingL2CacheSize, cache.usual_set_aside);
    release_persisting_lines();
}

/* The write-backs that the work inherits stand for those that it leaves to its successor, so the
 * filler is as dirty as the work's own data will be. */
bool cache_flush(double written_share)
{
    if (!cuda_ok(cudaDeviceSynchronize(), "on the GPU"))
        return false;
    release_persisting_lines();
    const struct filler_arguments arguments = {cache.filler, cache.filler_bytes / FILLER_UNIT_BYTES,
                                               (unsigned)lround(written_share * FILLER_SHARES)};
    const perflab_grid grid = perflab_cover(arguments.units, 256);
    return module_launch(cache.kernels, "touch_filler", &grid, &arguments, cache.gpu->stream) ==
           LAUNCH_OK;
}

bool cache_fill_shared_memory(int byte)
{
    const perflab_gpu *facts = &cache.gpu->facts;
    const perflab_grid grid = {.blocks = {4 * (uint64_t)facts->multiprocessors},
                               .threads = {256},
                               .shared_bytes = (uint32_t)facts->max_shared_bytes};
    const struct shared_arguments arguments = {grid.shared_bytes / sizeof(unsigned),
                                               0x01010101U * (unsigned)byte};
    return module_launch(cache.kernels, "fill_shared_memory", &grid, &arguments,
                         cache.gpu->stream) == LAUNCH_OK;
}
