#include "worker/device/cuda/cupti_library.h"

#include "util/memory.h"
#include "worker/device/device.h"
#include "worker/device/library_search.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <stdio.h>

#define HOW_TO_ALLOW                                                                               \
    "Run as root or with CAP_SYS_ADMIN, or have the driver loaded with "                           \
    "NVreg_RestrictProfilingToAdminUsers=0"

enum {
    INVALID_PARAMETER = 1
};

/* By number, since older headers lack some of the names. */
static const struct {
    int status;
    const char *cause;
} causes[] = {
    {26, "another program is using the GPU's counters, as DCGM does until `dcgmi profile --pause`"},
    {35, "the driver restricts them to administrators. " HOW_TO_ALLOW},
    {39, "another tool, such as a profiler, is attached. Run without it"},
    {40, "this virtual GPU is not allowed to profile. Its host can enable that"},
    {41, "a GPU in confidential computing mode has none"},
    {43, "CUPTI does not support this MIG instance. Use a whole GPU"},
    {45, "CUPTI does not support this GPU under WSL"},
};

void *cupti_function(const char *name)
{
    static void *library;
    char file[32];
    snprintf(file, sizeof file, "libcupti.so.%d", CUDART_VERSION / 1000);
    if (!library && (library = open_shared_library(file, RTLD_NOW))) {
        /* CUPTI asks for these by name alone, and does not look beside itself. */
        open_shared_library("libnvperf_host.so", RTLD_NOW);
        open_shared_library("libnvperf_target.so", RTLD_NOW);
    }
    void *function = library ? dlsym(library, name) : NULL;
    if (!library)
        device_fail("%s was not found. Install CUPTI, or add its folder to LD_LIBRARY_PATH", file);
    else if (!function)
        device_fail("%s lacks %s. Install that of CUDA 12.6 Update 2 or later", file, name);
    return function;
}

bool cupti_ok(int status, const char *function)
{
    if (status == 0)
        return true;
    for (size_t i = 0; i < COUNT_OF(causes); i++)
        if (causes[i].status == status)
            return device_fail("%s", causes[i].cause);
    int (*explain)(int status, const char **name) = cupti_function("cuptiGetResultString");
    const char *name = NULL;
    if (explain)
        explain(status, &name);
    return device_fail("%s fails with %s (%d). %s", function, name ? name : "an error", status,
                       status == INVALID_PARAMETER
                           ? "Try the CUPTI of the toolkit that perflab was built with"
                           : "If the driver forbids profiling: " HOW_TO_ALLOW);
}
