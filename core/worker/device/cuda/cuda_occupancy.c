/* How much of a GPU a launch can fill, by the toolkit's own calculator. It needs no GPU. */
#include "worker/device/cuda/cuda_private.h"

#include <cuda_occupancy.h>
#include <math.h>

static const char *limit_of(const cudaOccResult *result)
{
    if (result->limitingFactors & (OCC_LIMIT_WARPS | OCC_LIMIT_BLOCKS))
        return "block size";
    if (result->limitingFactors & OCC_LIMIT_REGISTERS)
        return "registers";
    return result->limitingFactors & OCC_LIMIT_SHARED_MEMORY ? "shared memory" : "";
}

void add_occupancy(struct kernel_facts *launch, const struct cudaDeviceProp *chip)
{
    const cudaOccDeviceProp limits = {
        .computeMajor = chip->major,
        .computeMinor = chip->minor,
        .maxThreadsPerBlock = chip->maxThreadsPerBlock,
        .maxThreadsPerMultiprocessor = chip->maxThreadsPerMultiProcessor,
        .regsPerBlock = chip->regsPerBlock,
        .regsPerMultiprocessor = chip->regsPerMultiprocessor,
        .warpSize = chip->warpSize,
        .sharedMemPerBlock = chip->sharedMemPerBlock,
        .sharedMemPerMultiprocessor = chip->sharedMemPerMultiprocessor,
        .numSms = chip->multiProcessorCount,
        .sharedMemPerBlockOptin = chip->sharedMemPerBlockOptin,
        .reservedSharedMemPerBlock = chip->reservedSharedMemPerBlock};
    const cudaOccFuncAttributes kernel = {.maxThreadsPerBlock = chip->maxThreadsPerBlock,
                                          .numRegs = (int)launch->registers,
                                          .shmemLimitConfig = FUNC_SHMEM_LIMIT_OPTIN,
                                          .maxDynamicSharedSizeBytes = (size_t)launch->shared_bytes,
                                          .numBlockBarriers = 1};
    const cudaOccDeviceState state = {.carveoutConfig = SHAREDMEM_CARVEOUT_DEFAULT};
    const double threads = extent_of(launch->block);
    cudaOccResult result = {0};
    /* It knows no chip that is newer than the toolkit. */
    const bool is_known =
        cudaOccMaxActiveBlocksPerMultiprocessor(&result, &limits, &kernel, &state, (int)threads,
                                                (size_t)launch->shared_bytes) == CUDA_OCC_SUCCESS &&
        result.activeBlocksPerMultiprocessor > 0;
    const double blocks = is_known ? (double)result.activeBlocksPerMultiprocessor : NAN;
    launch->occupancy = blocks * ceil(threads / chip->warpSize) * chip->warpSize /
                        chip->maxThreadsPerMultiProcessor;
    launch->occupancy_limit = launch->occupancy < 1 ? limit_of(&result) : "";
    launch->waves = extent_of(launch->grid) / (blocks * chip->multiProcessorCount);
}
