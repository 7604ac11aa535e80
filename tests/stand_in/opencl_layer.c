/* A layer for the OpenCL loader, by which a device claims to be another. It still runs the kernels.
 *
 * LAYER_GPU      it is a GPU
 * LAYER_NO_F64   it has no f64
 * LAYER_LARGEST  its largest allocation, in bytes
 * LAYER_NO_PINS  it gives no page-locked memory
 */
#include <CL/cl_layer.h>
#include <stdlib.h>
#include <string.h>

#define EXPORTED __attribute__((visibility("default")))

static struct _cl_icd_dispatch own;
static const struct _cl_icd_dispatch *next;

static cl_int device_info(cl_device_id device, cl_device_info what, size_t room, void *value,
                          size_t *size)
{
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
    own.clCreateBuffer = create_buffer;
    *num_entries_ret = known < num_entries ? known : num_entries;
    *layer_dispatch_ret = &own;
    return CL_SUCCESS;
}
