/* Finding and starting an OpenCL device. */
#include "worker/device/opencl/opencl_private.h"

#include "util/json.h"
#include "util/scan.h"
#include "worker/device/cpu/threads.h"

#include <math.h>
#include <stdio.h>

/* A GPU's driver may give the size of its first level of cache for that of its last. No GPU's last
 * level is much above this share of its memory, or this size, unless the driver says so. */
#define CACHE_SHARE (1.0 / 128)
#define LARGEST_UNTOLD_CACHE 0x1p28

enum {
    MOST_PLATFORMS = 16,
    MOST_DEVICES = 64,
    BOARD_NAME_AMD = 0x4038 /* of cl_amd_device_attribute_query */
};

struct device_list {
    cl_device_id items[MOST_DEVICES];
    int count;
    const char *hint; /* of devices that a driver has left out; or empty */
};

struct info_text {
    char text[1024];
};

static struct gpu_extension extension;
static int device_index;

static struct info_text text_of(cl_device_id device, cl_device_info what)
{
    struct info_text raw = {0}, trimmed = {0};
    opencl.clGetDeviceInfo(device, what, sizeof raw.text - 1, raw.text, NULL);
    stpcpy(trimmed.text, trim(raw.text, BLANKS));
    return trimmed;
}

static uint64_t number_of(cl_device_id device, cl_device_info what)
{
    union {
        cl_uint narrow;
        cl_ulong wide;
    } value = {.wide = 0};
    size_t size = 0;
    opencl.clGetDeviceInfo(device, what, sizeof value, &value, &size);
    return size == sizeof value.narrow ? value.narrow : value.wide;
}

/* AMD's driver calls a device by its instruction set, such as gfx90a:sramecc+:xnack-. That is
 * kept, since many chips are "AMD Radeon Graphics". */
static struct info_text name_of(cl_device_id device)
{
    const struct info_text own = text_of(device, CL_DEVICE_NAME);
    struct info_text name = text_of(device, BOARD_NAME_AMD);
    const size_t length = strlen(name.text);
    if (!length || strstr(own.text, name.text))
        return own;
    snprintf(name.text + length, sizeof name.text - length, " (%.*s)", (int)strcspn(own.text, ":"),
             own.text);
    return name;
}

static struct info_text platform_name(cl_platform_id platform)
{
    struct info_text name = {0};
    opencl.clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name.text - 1, name.text, NULL);
    return name;
}

static struct info_text platform_of(cl_device_id device)
{
    cl_platform_id platform = NULL;
    opencl.clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    return platform_name(platform);
}

/* Such as "OpenCL 1.1 Mesa 25.0" or "OpenCL C 1.1". */
static bool is_too_old(cl_device_id device, cl_device_info what)
{
    const struct info_text version = text_of(device, what);
    const char *number = version.text + strcspn(version.text, DIGITS);
    return starts_with(number, "1.0") || starts_with(number, "1.1");
}

/* Why the core's kernels cannot run on it; or NULL. */
static const char *obstacle_of(cl_device_id device)
{
    if (is_too_old(device, CL_DEVICE_VERSION) || is_too_old(device, CL_DEVICE_OPENCL_C_VERSION))
        return "is older than OpenCL 1.2";
    if (!number_of(device, CL_DEVICE_AVAILABLE))
        return "is not available";
    return number_of(device, CL_DEVICE_COMPILER_AVAILABLE) ? NULL : "has no compiler";
}

static bool is_of_type(cl_device_id device, cl_device_type type)
{
    return number_of(device, CL_DEVICE_TYPE) & type;
}

static struct device_list list_devices(void)
{
    /* The driver's threads would inherit a pinned caller's single processor. */
    threads_unpin_caller();
    struct device_list list = {.hint = ""};
    cl_platform_id platforms[MOST_PLATFORMS];
    cl_uint platform_count = 0;
    if (!opencl_load())
        return list;
    opencl.clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
    for (cl_uint i = 0; i < platform_count && i < MOST_PLATFORMS; i++) {
        cl_uint count = 0;
        const cl_uint room = (cl_uint)(MOST_DEVICES - list.count);
        if (opencl.clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, room, list.items + list.count,
                                  &count) == CL_SUCCESS)
            list.count += (int)(count < room ? count : room);
        if (!count && text_equal(platform_name(platforms[i]).text, "rusticl"))
            list.hint =
                "; Mesa's rusticl lists only the devices of the drivers that RUSTICL_ENABLE "
                "names, such as radeonsi, iris or llvmpipe";
    }
    if (!list.count)
        device_fail("%s%s",
                    platform_count ? "OpenCL lists no device" : "no OpenCL driver is installed",
                    list.hint);
    return list;
}

static json_t *introduce(cl_device_id device)
{
    json_t *entry = json_object();
    put_text(entry, "name", name_of(device).text);
    put_text(entry, "platform", platform_of(device).text);
    put_text(entry, "type",
             is_of_type(device, CL_DEVICE_TYPE_GPU)   ? "GPU"
             : is_of_type(device, CL_DEVICE_TYPE_CPU) ? "CPU"
                                                      : "accelerator");
    if (obstacle_of(device))
        put_text(entry, "problem", obstacle_of(device));
    return entry;
}

json_t *opencl_devices(void)
{
    const struct device_list list = list_devices();
    json_t *entries = json_array();
    for (int i = 0; i < list.count; i++)
        json_array_append_new(entries, introduce(list.items[i]));
    return entries;
}

static json_t *describe(void)
{
    json_t *gpu = introduce(opencl.device);
    put_text(gpu, "backend", backend_info(PERFLAB_OPENCL)->name);
    put_integer(gpu, "index", device_index);
    put_integer(gpu, "multiprocessors", extension.facts.multiprocessors);
    put_integer(gpu, "memory_bytes", (long long)opencl.memory_bytes);
    put_integer(gpu, "largest_allocation_bytes", (long long)opencl.largest_allocation);
    put_number(gpu, "peak_clock_hz", extension.peak_clock_hz);
    put_text(gpu, "driver", text_of(opencl.device, CL_DRIVER_VERSION).text);
    put_text(gpu, "runtime", text_of(opencl.device, CL_DEVICE_VERSION).text);
    return gpu;
}

/* A card comes before the GPU in a processor. Unless a GPU is needed, any device that works comes
 * before one that does not. */
static int rank_of(cl_device_id device, bool needs_gpu)
{
    if (!is_of_type(device, CL_DEVICE_TYPE_GPU))
        return needs_gpu || obstacle_of(device) ? 0 : 2;
    return obstacle_of(device) ? 1 : 4 - !!number_of(device, CL_DEVICE_HOST_UNIFIED_MEMORY);
}

static bool choose(int wanted)
{
    const struct device_list list = list_devices();
    if (!list.count)
        return false;
    if (wanted >= list.count)
        return device_fail("there is no OpenCL device %d: %d listed, counted from 0%s", wanted,
                           list.count, list.hint);
    const bool needs_gpu = wanted == ANY_GPU;
    device_index = wanted < 0 ? 0 : wanted;
    for (int i = 1; wanted < 0 && i < list.count; i++)
        if (rank_of(list.items[i], needs_gpu) > rank_of(list.items[device_index], needs_gpu))
            device_index = i;
    opencl.device = list.items[device_index];
    if (needs_gpu && !is_of_type(opencl.device, CL_DEVICE_TYPE_GPU))
        return device_fail("OpenCL lists no GPU (--device opencl takes another kind of device)%s",
                           list.hint);
    return !obstacle_of(opencl.device) ||
           device_fail("OpenCL's device %d, %s, %s%s", device_index, name_of(opencl.device).text,
                       obstacle_of(opencl.device), list.hint);
}

static void learn_facts(cl_device_id device)
{
    static struct info_text name;
    name = name_of(device);
    opencl.identity = format_text(
        "%s; %s; %s; %s", platform_of(device).text, text_of(device, CL_DEVICE_NAME).text,
        text_of(device, CL_DEVICE_VERSION).text, text_of(device, CL_DRIVER_VERSION).text);
    extension.is_cpu = is_of_type(device, CL_DEVICE_TYPE_CPU);
    opencl.shares_host_memory = number_of(device, CL_DEVICE_HOST_UNIFIED_MEMORY);
    /* PoCL's driver without threads, by its two names, hangs on an event of the host's. */
    opencl.can_gate = !starts_with(name.text, "basic") && !starts_with(name.text, "cpu-minimal");
    opencl.memory_bytes = number_of(device, CL_DEVICE_GLOBAL_MEM_SIZE);
    opencl.largest_allocation = number_of(device, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    opencl.largest_constant = number_of(device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE);
    opencl.alignment = number_of(device, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    const double told_cache = (double)number_of(device, CL_DEVICE_GLOBAL_MEM_CACHE_SIZE);
    const double likely_cache =
        fmin(CACHE_SHARE * (double)opencl.memory_bytes, LARGEST_UNTOLD_CACHE);
    extension.facts = (perflab_gpu){
        .name = name.text,
        .multiprocessors = (int)number_of(device, CL_DEVICE_MAX_COMPUTE_UNITS),
        .cache_bytes =
            (uint64_t)(extension.is_cpu && told_cache > 0 ? told_cache
                                                          : fmax(told_cache, likely_cache)),
        .max_shared_bytes = number_of(device, CL_DEVICE_LOCAL_MEM_SIZE),
        .vector_bytes =
            (uint32_t)(sizeof(float) * number_of(device, CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT))};
    extension.lacks_f64 = !number_of(device, CL_DEVICE_DOUBLE_FP_CONFIG);
    extension.peak_clock_hz = 1e6 * (double)number_of(device, CL_DEVICE_MAX_CLOCK_FREQUENCY);
}

static bool open_queue(void)
{
    cl_int status = CL_SUCCESS;
    opencl.context = opencl.clCreateContext(NULL, 1, &opencl.device, NULL, NULL, &status);
    if (status == CL_SUCCESS)
        extension.stream = opencl.queue = opencl.clCreateCommandQueue(
            opencl.context, opencl.device, CL_QUEUE_PROFILING_ENABLE, &status);
    return opencl_ok(status, "opening the OpenCL device");
}

const perflab_gpu *opencl_open(int index)
{
    if (opencl.queue)
        return &extension.facts;
    extension = (struct gpu_extension){
        .backend = PERFLAB_OPENCL,
        .describe = describe,
        .allocate_pinned = memory_allocate_pinned,
        .release_pinned = memory_release_pinned,
        .load = program_load,
        .unload = program_unload,
        .launch_call = program_launch_call,
        .fill_shared_memory = support_fill_local_memory,
        .find_handle = memory_find_handle,
    };
    opencl.gpu = &extension;
    if (!choose(index))
        return NULL;
    learn_facts(opencl.device);
    return open_queue() ? &extension.facts : NULL;
}

const struct device *device_opencl(int index)
{
    static const struct device device = {
        .free_bytes = memory_free_bytes,
        .allocate = memory_allocate,
        .release = memory_release,
        .fill = memory_fill,
        .copy = memory_copy,
        .wait = memory_wait,
        .checksum = support_checksum,
        .time = gate_time,
        .gpu = &extension,
    };
    return opencl_open(index) && support_start() && gate_start() ? &device : NULL;
}
