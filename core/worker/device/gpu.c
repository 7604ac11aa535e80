/* The one GPU of a process, and what its back ends share. */
#include "worker/device/device.h"

#include "util/clock.h"
#include "worker/device/compiler.h"

const struct device *device_gpu(struct gpu_address address)
{
    static const struct device *gpu;
    static char *problem;
    if (!gpu && !problem) {
        gpu = (address.backend == PERFLAB_OPENCL ? device_opencl : device_cuda)(address.index);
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
        address = (struct gpu_address){variant->backend,
                                       variant->backend == PERFLAB_OPENCL ? ANY_GPU : 0};
    const bool may_suit = address.backend == (int)variant->backend;
    const struct device *gpu = may_suit ? device_gpu(address) : NULL;
    if (may_suit && (!gpu || gpu->gpu->backend == variant->backend))
        return gpu;
    device_fail("%s", backend_mismatch(variant->backend));
    return NULL;
}

struct module *opencl_load_source(const struct gpu_extension *gpu, const char *source,
                                  const char *defines)
{
    struct names options = names_split(defines, " ");
    const struct compile_job job = {
        .source = source, .options = &options, .names = &(struct names){0}};
    struct compiled compiled;
    struct module *module =
        compile_opencl(&job, &compiled) == COMPILE_OK ? gpu->load(compiled.image) : NULL;
    compiled_free(&compiled);
    names_free(&options);
    return module;
}

bool call_repeatedly(const struct timed_work *work)
{
    for (unsigned i = 0; i < work->repeats; i++)
        if (!work->call(work->context))
            return false;
    return true;
}

bool time_on_host(const struct timed_work *work, bool (*wait)(void), struct timing *timing)
{
    if (!wait())
        return false;
    const double start = seconds_now();
    const bool fine = call_repeatedly(work) && wait();
    timing->seconds = seconds_now() - start;
    return fine;
}
