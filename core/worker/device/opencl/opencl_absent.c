/* Takes the place of OpenCL in a build without its headers. */
#include "worker/device/compiler.h"
#include "worker/device/device.h"

const struct device *device_opencl(int index)
{
    (void)index;
    device_fail("perflab was built without OpenCL");
    return NULL;
}

const perflab_gpu *opencl_open(int index)
{
    device_opencl(index);
    return NULL;
}

json_t *opencl_devices(void)
{
    return json_array();
}

enum compile_result compile_opencl(const struct compile_job *job, struct compiled *compiled)
{
    (void)job;
    *compiled = (struct compiled){0};
    device_opencl(0);
    return COMPILE_UNAVAILABLE;
}
