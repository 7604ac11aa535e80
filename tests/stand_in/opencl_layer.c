/* A layer for the OpenCL loader, by which a device claims to be another. It still runs the kernels.
 *
 * LAYER_GPU      it is a GPU
 * LAYER_NO_F64   it has no f64, and its compiler says so in the words of Intel's
 * LAYER_OLD      the first device has only OpenCL 1.1
 * LAYER_BOARD    it is AMD's, and this is the name of its card
 * LAYER_RUSTICL  its platform is Mesa's rusticl, with no driver enabled
 * LAYER_LARGEST  its largest allocation, in bytes
 * LAYER_NO_PINS  it gives no page-locked memory
 */
#include <CL/cl_layer.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))
#define BOARD_NAME_AMD 0x4038

static struct _cl_icd_dispatch own;
static const struct _cl_icd_dispatch *next;

static cl_int give_text(const char *text, size_t room, void *value, size_t *size)
{
    if (value)
        snprintf(value, room, "%s", text);
    if (size)
        *size = strlen(text) + 1;
    return CL_SUCCESS;
}

static int is_first(cl_device_id device)
{
    cl_platform_id platform = NULL;
    cl_device_id first = NULL;
    next->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
    next->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &first, NULL);
    return device == first;
}

static cl_int platform_info(cl_platform_id platform, cl_platform_info what, size_t room,
                            void *value, size_t *size)
{
    return what == CL_PLATFORM_NAME && getenv("LAYER_RUSTICL")
               ? give_text("rusticl", room, value, size)
               : next->clGetPlatformInfo(platform, what, room, value, size);
}

static cl_int list_devices(cl_platform_id platform, cl_device_type type, cl_uint room,
                           cl_device_id *devices, cl_uint *count)
{
    return getenv("LAYER_RUSTICL") ? CL_DEVICE_NOT_FOUND
                                   : next->clGetDeviceIDs(platform, type, room, devices, count);
}

static cl_program create_program(cl_context context, cl_uint count, const char **texts,
                                 const size_t *lengths, cl_int *status)
{
    if (!getenv("LAYER_NO_F64") || count != 1 || lengths)
        return next->clCreateProgramWithSource(context, count, texts, lengths, status);
    const char *both[] = {"#define double _Pragma(\"GCC error \\\"Double type is not supported on "
                          "this platform.\\\"\") double\n",
                          texts[0]};
    return next->clCreateProgramWithSource(context, 2, both, NULL, status);
}

static cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void *value,
                          size_t *size)
{
    const char *board = getenv("LAYER_BOARD");
    if (board && (what == CL_DEVICE_NAME || what == BOARD_NAME_AMD))
        return give_text(what == CL_DEVICE_NAME ? "gfx90a:sramecc+:xnack-" : board, room, value,
                         size);
    if (what == CL_DEVICE_VERSION && getenv("LAYER_OLD") && is_first(device))
        return give_text("OpenCL 1.1 Mesa 25.0.7", room, value, size);
    const cl_int status = next->clGetDeviceInfo(device, what, room, value, size);
    const char *largest = getenv("LAYER_LARGEST");
    if (value && what == CL_DEVICE_TYPE && getenv("LAYER_GPU"))
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (value && what == CL_DEVICE_DOUBLE_FP_CONFIG && getenv("LAYER_NO_F64"))
        *(cl_device_fp_config *)value = 0;
    if (value && what == CL_DEVICE_MAX_MEM_ALLOC_SIZE && largest)
        *(cl_ulong *)value = strtoull(largest, NULL, 10);
    return status;
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t bytes, void *host,
                            cl_int *status)
{
    if (!(flags & CL_MEM_ALLOC_HOST_PTR) || !getenv("LAYER_NO_PINS"))
        return next->clCreateBuffer(context, flags, bytes, host, status);
    *status = CL_OUT_OF_HOST_MEMORY;
    return NULL;
}

EXPORTED cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                               size_t *param_value_size_ret)
{
    const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
    if (param_name != CL_LAYER_API_VERSION || (param_value && param_value_size < sizeof version))
        return CL_INVALID_VALUE;
    if (param_value)
        memcpy(param_value, &version, sizeof version);
    if (param_value_size_ret)
        *param_value_size_ret = sizeof version;
    return CL_SUCCESS;
}

EXPORTED cl_int clInitLayer(cl_uint num_entries, const struct _cl_icd_dispatch *target_dispatch,
                            cl_uint *num_entries_ret,
                            const struct _cl_icd_dispatch **layer_dispatch_ret)
{
    const cl_uint known = sizeof own / sizeof(void *);
    next = target_dispatch;
    own.clGetDeviceInfo = device_info;
    own.clGetPlatformInfo = platform_info;
    own.clGetDeviceIDs = list_devices;
    own.clCreateProgramWithSource = create_program;
    own.clCreateBuffer = create_buffer;
    *num_entries_ret = known < num_entries ? known : num_entries;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}
