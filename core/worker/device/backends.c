#include "worker/device/backends.h"

struct backend backends[BACKEND_COUNT] = {
#if defined HAVE_CUDA && defined HAVE_NVRTC_H
    [PERFLAB_CUDA] = {.open = device_cuda, .compile = compile_by_nvrtc},
#elif defined HAVE_CUDA
    [PERFLAB_CUDA] = {.open = device_cuda},
#else
    [PERFLAB_CUDA] = {0},
#endif
#ifdef HAVE_OPENCL
    [PERFLAB_OPENCL] = {device_opencl, compile_opencl, opencl_open, opencl_devices},
#endif
};

enum compile_result backend_compile(perflab_backend backend, const struct compile_job *job,
                                    struct compiled *compiled)
{
    *compiled = (struct compiled){0};
    if (backends[backend].compile)
        return backends[backend].compile(job, compiled);
    device_fail("this variant is compiled at run time, and perflab was built without %s",
                backend_info(backend)->compiler);
    return COMPILE_UNAVAILABLE;
}

const struct device *device_gpu(struct gpu_address address)
{
    static const struct device *gpu;
    static char *problem;
    if (!gpu && !problem) {
        if (backends[address.backend].open)
            gpu = backends[address.backend].open(address.index);
        else
            device_fail("perflab was built without %s", backend_info(address.backend)->name);
        problem = gpu ? NULL : format_text("%s", device_error());
    }
    if (problem)
        device_fail("%s", problem);
    return gpu;
}

const struct device *device_for(const perflab_variant *variant, struct gpu_address address)
{
    if (!starts_with(variant->name, "gpu/"))
        return device_cpu();
    if (address.backend == ANY_BACKEND)
        address = (struct gpu_address){
            variant->backend, backend_info(variant->backend)->lists_only_gpus ? 0 : ANY_GPU};
    const bool may_suit = address.backend == (int)variant->backend;
    const struct device *gpu = may_suit ? device_gpu(address) : NULL;
    if (may_suit && (!gpu || gpu->gpu->backend == variant->backend))
        return gpu;
    device_fail("%s", backend_info(variant->backend)->mismatch);
    return NULL;
}
