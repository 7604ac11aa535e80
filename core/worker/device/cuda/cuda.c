/* Starting CUDA, and its memory. */
#include "worker/device/cuda/cuda_private.h"

#include "util/json.h"
#include "util/number_text.h"
#include "worker/device/backends.h"
#include "worker/device/cpu/threads.h"

#include <stdio.h>

static struct gpu_extension extension;
static struct cudaDeviceProp properties;
static int device_index;
static cudaStream_t own_stream, blocking_stream;

static uint64_t free_bytes(void)
{
    size_t available = 0;
    size_t total = 0;
    cudaMemGetInfo(&available, &total);
    return available;
}

static void *allocate(size_t bytes)
{
    void *memory = NULL;
    return cuda_ok(cudaMalloc(&memory, bytes), "allocating on the GPU") ? memory : NULL;
}

static void release(void *memory, size_t bytes)
{
    (void)bytes;
    cudaFree(memory);
}

static bool fill(void *memory, int byte, size_t bytes)
{
    return cuda_ok(cudaMemsetAsync(memory, byte, bytes, extension.stream), "on the GPU");
}

static bool copy(void *to, const void *from, size_t bytes)
{
    return cuda_ok(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, extension.stream),
                   "on the GPU");
}

static bool pin(void *memory, size_t bytes)
{
    return cuda_ok(cudaHostRegister(memory, bytes, cudaHostRegisterDefault), "pinning memory");
}

static void unpin(void *memory)
{
    cudaHostUnregister(memory);
}

static bool find_allocation(const void *address, struct span *found)
{
    /* As cuMemGetAddressRange, whose addresses are integers of the same size. */
    static int (*get_range)(void **start, size_t *bytes, const void *address);
    if (!get_range)
        get_range = driver_function("cuMemGetAddressRange_v2");
    return get_range && get_range(&found->data, &found->bytes, address) == 0 &&
           !cache_is_filler(found->data);
}

static enum launch_result launch_call(struct module *module, const char *linked_name,
                                      const perflab_kernel_call *call, int spills_below)
{
    return module_launch_call(module, linked_name, call, spills_below, extension.stream);
}

/* The gate and the events move with the stream, so the default one is timed as any other. */
static void *use_stream(uint32_t variant_flags)
{
    cudaStream_t wanted = variant_flags & PERFLAB_DEFAULT_STREAM ? cudaStreamLegacy : own_stream;
    if ((variant_flags & PERFLAB_BLOCKING_STREAM) &&
        (blocking_stream || cudaStreamCreate(&blocking_stream) == cudaSuccess))
        wanted = blocking_stream;
    if (wanted != extension.stream)
        cudaStreamSynchronize(extension.stream);
    return extension.stream = wanted;
}

static enum trace_result trace(const struct timed_work *work, size_t *operations,
                               struct kernel_tally *kernels)
{
    return trace_call(extension.stream, &properties, work, operations, kernels);
}

static struct short_text version_text(cudaError_t (*query)(int *))
{
    int version = 0;
    query(&version);
    struct short_text out;
    snprintf(out.text, sizeof out.text, "%d.%d", version / 1000, version % 1000 / 10);
    return out;
}

static json_t *describe(void)
{
    json_t *gpu = json_object();
    put_text(gpu, "name", properties.name);
    put_integer(gpu, "index", device_index);
    put_integer(gpu, "capability", extension.facts.capability);
    put_integer(gpu, "multiprocessors", extension.facts.multiprocessors);
    put_integer(gpu, "memory_bytes", (long long)properties.totalGlobalMem);
    put_integer(gpu, "cache_bytes", (long long)extension.facts.cache_bytes);
    put_number(gpu, "peak_clock_hz", extension.peak_clock_hz);
    put_text(gpu, "driver", version_text(cudaDriverGetVersion).text);
    put_text(gpu, "runtime", version_text(cudaRuntimeGetVersion).text);
    return gpu;
}

static bool find_device(int index)
{
    int driver = 0;
    int count = 0;
    cudaDriverGetVersion(&driver);
    if (driver == 0)
        return device_fail("no NVIDIA driver is installed");
    const cudaError_t status = cudaGetDeviceCount(&count);
    if (status == cudaErrorInsufficientDriver)
        return device_fail("the driver is for CUDA %s, but perflab was built with CUDA %s",
                           version_text(cudaDriverGetVersion).text,
                           version_text(cudaRuntimeGetVersion).text);
    if (status == cudaErrorNoDevice && getenv("CUDA_VISIBLE_DEVICES"))
        return device_fail("CUDA_VISIBLE_DEVICES='%s' leaves no GPU visible",
                           getenv("CUDA_VISIBLE_DEVICES"));
    if (!cuda_ok(status, "starting CUDA"))
        return false;
    return index < count ||
           device_fail("there is no GPU %d: %d visible, counted from 0", index, count);
}

static bool start(int index)
{
    /* The driver's threads would inherit a pinned caller's single processor. */
    threads_unpin_caller();
    int clock_khz = 0;
    if (!find_device(index) || !cuda_ok(cudaSetDevice(index), "opening the GPU") ||
        !cuda_ok(cudaGetDeviceProperties(&properties, index), "opening the GPU") ||
        !cuda_ok(cudaStreamCreateWithFlags(&own_stream, cudaStreamNonBlocking), "opening the GPU"))
        return false;
    cudaDeviceGetAttribute(&clock_khz, cudaDevAttrClockRate, index);
    device_index = index;
    extension = (struct gpu_extension){
        .facts = {.name = properties.name,
                  .capability = 10 * properties.major + properties.minor,
                  .multiprocessors = properties.multiProcessorCount,
                  .cache_bytes = (uint64_t)properties.l2CacheSize,
                  .max_shared_bytes = properties.sharedMemPerBlockOptin},
        .stream = own_stream,
        .peak_clock_hz = 1e3 * clock_khz,
        .describe = describe,
        .pin = pin,
        .unpin = unpin,
        .load = module_load,
        .unload = module_unload,
        .launch_call = launch_call,
        .find_symbol = module_find_symbol,
        .find_allocation = find_allocation,
        .use_stream = use_stream,
        .lost_share = timing_lost_share,
        .finds_off_stream_work = timing_finds_off_stream_work,
        .trace = trace,
        .forget_cache_hints = cache_forget_hints,
        .fill_shared_memory = cache_fill_shared_memory,
    };
    cudaDeviceGetPCIBusId(extension.bus_id, sizeof extension.bus_id, index);
    profilers_start(&properties, index);
    return modules_start(extension.facts.capability) && timing_start(&extension);
}

const struct device *device_cuda(int index)
{
    static const struct device gpu = {
        .free_bytes = free_bytes,
        .allocate = allocate,
        .release = release,
        .fill = fill,
        .copy = copy,
        .wait = cuda_wait,
        .checksum = timing_checksum,
        .time = timing_time,
        .profilers = cuda_profilers,
        .gpu = &extension,
    };
    return start(index) ? &gpu : NULL;
}
