/* Loading and launching kernels. The runtime can do that only from CUDA 12.8, so this goes to
 * the driver. */
#include "worker/device/cuda/cuda_private.h"

#include "util/memory.h"

#include <cuda.h>
#include <dlfcn.h>
#include <stdlib.h>

enum {
    LARGEST_PORTABLE_CLUSTER = 8
};

// clang-format off
#define DRIVER_FUNCTIONS(X) \
    X(cuFuncGetAttribute) X(cuFuncSetAttribute) X(cuGetErrorString) X(cuLaunchKernelEx) \
    X(cuModuleGetFunction) X(cuModuleGetGlobal_v2) X(cuModuleLoadData) X(cuModuleUnload)
// clang-format on

static struct {
    DRIVER_FUNCTIONS(SYMBOL_MEMBER)
    /* NULL in a driver before CUDA 12.4. */
    CUresult (*parameter)(CUfunction function, size_t index, size_t *offset, size_t *size);
} driver;

static bool is_profiled;
static bool has_dependent_launches;

struct kernel {
    char *name;
    CUfunction function;
    int most_threads;
    int most_shared_bytes;
    long parameter_count; /* -1 until it is known */
};

struct module {
    CUmodule handle;
    struct kernel *kernels;
    size_t kernel_count;
};

void *driver_function(const char *name)
{
    static void *library;
    library = library ? library : dlopen("libcuda.so.1", RTLD_NOW);
    return library ? dlsym(library, name) : NULL;
}

bool modules_start(int capability)
{
    has_dependent_launches = capability >= 90;
    driver.parameter = driver_function("cuFuncGetParamInfo");
    return load_symbols(dlopen("libcuda.so.1", RTLD_NOW), DRIVER_FUNCTIONS(SYMBOL_NAME), &driver) ||
           device_fail("opening the driver: %s", dlerror());
}

static bool driver_ok(CUresult status, const char *doing, const char *what)
{
    if (status == CUDA_SUCCESS)
        return true;
    const char *cause = NULL;
    driver.cuGetErrorString(status, &cause);
    return device_fail("%s %s: %s%s", doing, what, cause ? cause : "unknown error",
                       status == CUDA_ERROR_NO_BINARY_FOR_GPU
                           ? " (build for this chip: see --with-cuda-arch)"
                       : status == CUDA_ERROR_UNSUPPORTED_PTX_VERSION
                           ? " (the toolkit is newer than the driver: update that, or build for "
                             "this chip with --with-cuda-arch)"
                           : "");
}

struct module *module_load(const void *image)
{
    CUmodule handle = NULL;
    if (!driver_ok(driver.cuModuleLoadData(&handle, image), "loading", "kernels"))
        return NULL;
    struct module *module = allocate_zeroed(1, sizeof *module);
    module->handle = handle;
    return module;
}

void modules_serve_profilers(void)
{
    is_profiled = true;
}

void module_unload(struct module *module)
{
    if (!module)
        return;
    if (!is_profiled)
        driver.cuModuleUnload(module->handle);
    for (size_t i = 0; i < module->kernel_count; i++)
        free(module->kernels[i].name);
    free(module->kernels);
    free(module);
}

bool module_find_symbol(struct module *module, const char *linked_name, struct span *found)
{
    CUdeviceptr address = 0;
    const CUresult status =
        driver.cuModuleGetGlobal_v2(&address, &found->bytes, module->handle, linked_name);
    memcpy(&found->data, &address, sizeof found->data);
    return driver_ok(status, "looking for the variable", linked_name);
}

static struct kernel kernel_of(CUfunction function)
{
    struct kernel kernel = {.function = function, .parameter_count = -1};
    driver.cuFuncGetAttribute(&kernel.most_threads, CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK,
                              function);
    return kernel;
}

static struct kernel *find_kernel(struct module *module, const char *name)
{
    for (size_t i = 0; i < module->kernel_count; i++)
        if (text_equal(module->kernels[i].name, name))
            return &module->kernels[i];
    CUfunction function = NULL;
    if (!driver_ok(driver.cuModuleGetFunction(&function, module->handle, name),
                   "looking for the extern \"C\" kernel", name))
        return NULL;
    struct kernel *kernel = APPEND(module->kernels, module->kernel_count);
    *kernel = kernel_of(function);
    kernel->name = copy_text(name);
    return kernel;
}

/* The driver would read as many addresses as the kernel has parameters. */
static bool has_its_arguments(struct kernel *kernel, const perflab_kernel_call *call)
{
    if (!call->argument_count || !driver.parameter)
        return true;
    size_t offset = 0;
    size_t size = 0;
    if (kernel->parameter_count < 0)
        while (driver.parameter(kernel->function, (size_t)++kernel->parameter_count, &offset,
                                &size) == CUDA_SUCCESS)
            continue;
    return kernel->parameter_count == call->argument_count ||
           device_fail("%s takes %ld arguments, not %u", call->kernel, kernel->parameter_count,
                       call->argument_count);
}

static uint64_t at_least_one(uint64_t extent)
{
    return extent ? extent : 1;
}

static bool fits(struct kernel *kernel, const char *name, const perflab_grid *grid)
{
    const uint64_t threads = perflab_times(grid->threads[0] * at_least_one(grid->threads[1]),
                                           at_least_one(grid->threads[2]));
    if (threads > (uint64_t)kernel->most_threads)
        return device_fail("%s exceeds the device: %llu threads a block, where it can have %d",
                           name, (unsigned long long)threads, kernel->most_threads);
    if (grid->blocks[0] > INT32_MAX || grid->blocks[1] > UINT16_MAX || grid->blocks[2] > UINT16_MAX)
        return device_fail("%s exceeds the device: a grid has at most 2^31-1 x 65535 x 65535 "
                           "blocks",
                           name);
    if (grid->shared_bytes <= (unsigned)kernel->most_shared_bytes)
        return true;
    if (driver.cuFuncSetAttribute(kernel->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                  (int)grid->shared_bytes) != CUDA_SUCCESS)
        return device_fail("%s exceeds the device: %u bytes of shared memory a block", name,
                           grid->shared_bytes);
    kernel->most_shared_bytes = (int)grid->shared_bytes;
    return true;
}

static bool spills_less(const struct kernel *kernel, const char *name, int limit)
{
    int bytes = 0;
    driver.cuFuncGetAttribute(&bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, kernel->function);
    return bytes < limit ||
           device_fail("%s spills %d bytes a thread, more than tune-max-spills allows", name,
                       bytes);
}

static bool ask_for_cluster(const struct kernel *kernel, const perflab_kernel_call *call,
                            CUlaunchAttribute *attribute)
{
    const unsigned x = call->cluster[0];
    const unsigned y = at_least_one(call->cluster[1]);
    const unsigned z = at_least_one(call->cluster[2]);
    const uint64_t *blocks = call->grid.blocks;
    if (blocks[0] % x || at_least_one(blocks[1]) % y || at_least_one(blocks[2]) % z)
        return device_fail("the grid of %s is not a whole number of clusters of %u x %u x %u",
                           call->kernel, x, y, z);
    if ((uint64_t)x * y * z > LARGEST_PORTABLE_CLUSTER)
        driver.cuFuncSetAttribute(kernel->function,
                                  CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1);
    *attribute = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                     .value.clusterDim = {x, y, z}};
    return true;
}

enum launch_result module_launch_call(struct module *module, const char *linked_name,
                                      const perflab_kernel_call *call, int spills_below,
                                      cudaStream_t stream)
{
    struct kernel foreign = call->function ? kernel_of(call->function) : (struct kernel){0};
    struct kernel *kernel = call->function ? &foreign : find_kernel(module, linked_name);
    if (!kernel || !has_its_arguments(kernel, call))
        return LAUNCH_FAILED;
    const perflab_grid *grid = &call->grid;
    if (!fits(kernel, call->kernel, grid))
        return LAUNCH_TOO_LARGE;
    if (spills_below && !spills_less(kernel, call->kernel, spills_below))
        return LAUNCH_SPILLS;
    CUlaunchAttribute attributes[3];
    CUlaunchConfig config = {.gridDimX = grid->blocks[0],
                             .gridDimY = at_least_one(grid->blocks[1]),
                             .gridDimZ = at_least_one(grid->blocks[2]),
                             .blockDimX = grid->threads[0],
                             .blockDimY = at_least_one(grid->threads[1]),
                             .blockDimZ = at_least_one(grid->threads[2]),
                             .sharedMemBytes = grid->shared_bytes,
                             .hStream = stream,
                             .attrs = attributes};
    if (call->cluster[0] && !ask_for_cluster(kernel, call, &attributes[config.numAttrs++]))
        return LAUNCH_FAILED;
    if (call->flags & PERFLAB_COOPERATIVE)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
    if (call->flags & PERFLAB_DEPENDENT && has_dependent_launches && !is_profiled)
        attributes[config.numAttrs++] =
            (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                .value.programmaticStreamSerializationAllowed = 1};
    const CUresult status =
        driver.cuLaunchKernelEx(&config, kernel->function, (void **)call->arguments, NULL);
    if (driver_ok(status, "launching", call->kernel))
        return LAUNCH_OK;
    const bool too_large = status == CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES ||
                           status == CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE ||
                           status == CUDA_ERROR_INVALID_CLUSTER_SIZE;
    return too_large ? LAUNCH_TOO_LARGE : LAUNCH_FAILED;
}

enum launch_result module_launch(struct module *module, const char *name, const perflab_grid *grid,
                                 const void *arguments, cudaStream_t stream)
{
    const perflab_kernel_call call = {
        .kernel = name, .grid = *grid, .arguments = (void *[]){(void *)arguments}};
    return module_launch_call(module, name, &call, 0, stream);
}
