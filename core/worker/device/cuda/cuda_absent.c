/* Takes the place of the GPU in a build without CUDA. */
#include "worker/device/device.h"

const struct device *device_cuda(int index)
{
    (void)index;
    device_fail("perflab was built without CUDA");
    return NULL;
}
