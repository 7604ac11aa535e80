#include "protocol/backends.h"

#include "util/text.h"

static const struct backend_info backends[BACKEND_COUNT + 1] = {
    [PERFLAB_CUDA] = {"CUDA", "multiprocessor", "NVRTC",
                      "written for CUDA, and this run uses OpenCL", .lists_only_gpus = true,
                      .knows_cache_size = true, .overlaps_kernels = true, .has_profilers = true},
    [PERFLAB_OPENCL] =
        {"OpenCL", "compute unit", "OpenCL",
         "written for OpenCL, and this run uses CUDA; --device opencl chooses OpenCL",
         .compiles_in_driver = true, .counts_arguments = true},
    [UNKNOWN_BACKEND] = {.name = "an unknown back end", .core_noun = "compute unit"},
};

const struct backend_info *backend_info(perflab_backend backend)
{
    return &backends[backend];
}

perflab_backend backend_named(const char *name)
{
    unsigned backend = 0;
    while (*name && backend < BACKEND_COUNT && !text_equal(backends[backend].name, name))
        backend++;
    return backend;
}
