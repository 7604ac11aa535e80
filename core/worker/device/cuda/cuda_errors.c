/* The CUDA runtime's errors, as the device's. */
#include "worker/device/cuda/cuda_private.h"

bool cuda_ok(cudaError_t status, const char *doing)
{
    if (status == cudaSuccess)
        return true;
    if (status == cudaErrorIllegalAddress || status == cudaErrorAssert ||
        (status >= cudaErrorHardwareStackError && status <= cudaErrorLaunchFailure))
        device_note_fault();
    cudaGetLastError();
    return device_fail("%s: %s", doing, cudaGetErrorString(status));
}

bool cuda_wait(void)
{
    return cuda_ok(cudaDeviceSynchronize(), "on the GPU");
}
