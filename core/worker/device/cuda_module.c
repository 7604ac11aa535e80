/* Loading and launching kernels. The runtime can do that only from CUDA 12.8, so this goes to
 * the driver, which is opened rather than linked so that perflab starts where there is none. */
#include "worker/device/cuda_private.h"

#include "util/memory.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>

static struct {
    __typeof__(cuGetErrorString) *explain;
    __typeof__(cuModuleLoadData) *load;
    __typeof__(cuModuleUnload) *unload;
    __typeof__(cuModuleGetFunction) *find;
    __typeof__(cuFuncGetAttribute) *get;
    __typeof__(cuFuncSetAttribute) *set;
    __typeof__(cuLaunchKernel) *launch;
} driver;

struct kernel {
    char *name;
    CUfunction function;
    int most_threads;
    int most_shared_bytes;
};

struct module {
    CUmodule handle;
    struct kernel *kernels;
    size_t kernel_count;
};

bool modules_start(void)
{
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    return (library && (driver.explain = dlsym(library, "cuGetErrorString")) &&
            (driver.load = dlsym(library, "cuModuleLoadData")) &&
            (driver.unload = dlsym(library, "cuModuleUnload")) &&
            (driver.find = dlsym(library, "cuModuleGetFunction")) &&
            (driver.get = dlsym(library, "cuFuncGetAttribute")) &&
            (driver.set = dlsym(library, "cuFuncSetAttribute")) &&
            (driver.launch = dlsym(library, "cuLaunchKernel"))) ||
           device_fail("opening the driver: %s", dlerror());
}

static bool driver_ok(CUresult status, const char *doing, const char *what)
{
    if (status == CUDA_SUCCESS)
        return true;
    const char *cause = NULL;
    driver.explain(status, &cause);
    return device_fail("%s %s: %s%s", doing, what, cause ? cause : "unknown error",
                       status == CUDA_ERROR_NO_BINARY_FOR_GPU
                           ? " (build for this chip: see --with-cuda-arch)"
                           : "");
}

struct module *module_load(const void *image)
{
    CUmodule handle = NULL;
    if (!driver_ok(driver.load(&handle, image), "loading", "kernels"))
        return NULL;
    struct module *module = allocate_zeroed(1, sizeof *module);
    module->handle = handle;
    return module;
}

void module_unload(struct module *module)
{
    if (!module)
        return;
    driver.unload(module->handle);
    for (size_t i = 0; i < module->kernel_count; i++)
        free(module->kernels[i].name);
    free(module->kernels);
    free(module);
}

static struct kernel *find_kernel(struct module *module, const char *name)
{
    for (size_t i = 0; i < module->kernel_count; i++)
        if (text_equal(module->kernels[i].name, name))
            return &module->kernels[i];
    CUfunction function = NULL;
    if (!driver_ok(driver.find(&function, module->handle, name),
                   "looking for the extern \"C\" kernel", name))
        return NULL;
    struct kernel *kernel = APPEND(module->kernels, module->kernel_count);
    kernel->name = copy_text(name);
    kernel->function = function;
    driver.get(&kernel->most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, function);
    return kernel;
}

static uint64_t at_least_one(uint64_t extent)
{
    return extent ? extent : 1;
}

static bool fits(struct kernel *kernel, const perflab_grid *grid)
{
    const uint64_t threads = perflab_times(grid->threads[0] * at_least_one(grid->threads[1]),
                                           at_least_one(grid->threads[2]));
    if (threads > (uint64_t)kernel->most_threads)
        return device_fail("%s exceeds the device: %llu threads a block, where it can have %d",
                           kernel->name, (unsigned long long)threads, kernel->most_threads);
    if (grid->blocks[0] > INT32_MAX || grid->blocks[1] > UINT16_MAX || grid->blocks[2] > UINT16_MAX)
        return device_fail("%s exceeds the device: a grid has at most 2^31-1 x 65535 x 65535 "
                           "blocks",
                           kernel->name);
    if (grid->shared_bytes <= (unsigned)kernel->most_shared_bytes)
        return true;
    if (driver.set(kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                   (int)grid->shared_bytes) != CUDA_SUCCESS)
        return device_fail("%s exceeds the device: %u bytes of shared memory a block", kernel->name,
                           grid->shared_bytes);
    kernel->most_shared_bytes = (int)grid->shared_bytes;
    return true;
}

enum launch_result module_launch(struct module *module, const char *name, const perflab_grid *grid,
                                 const void *arguments, cudaStream_t stream)
{
    struct kernel *kernel = find_kernel(module, name);
    if (!kernel)
        return LAUNCH_FAILED;
    if (!fits(kernel, grid))
        return LAUNCH_TOO_LARGE;
    void *parameters[] = {(void *)arguments};
    const CUresult status = driver.launch(
        kernel->function, grid->blocks[0], at_least_one(grid->blocks[1]),
        at_least_one(grid->blocks[2]), grid->threads[0], at_least_one(grid->threads[1]),
        at_least_one(grid->threads[2]), grid->shared_bytes, stream, parameters, NULL);
    if (driver_ok(status, "launching", name))
        return LAUNCH_OK;
    return status == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ? LAUNCH_TOO_LARGE : LAUNCH_FAILED;
}
