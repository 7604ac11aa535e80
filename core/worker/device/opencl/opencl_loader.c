/* OpenCL's functions, and its error codes in words. */
#include "worker/device/opencl/opencl_private.h"

#include "util/memory.h"

#include <dlfcn.h>

struct opencl opencl;

bool opencl_load(void)
{
    void *library = dlopen("libOpenCL.so.1", RTLD_NOW);
    if (!library)
        return device_fail("no OpenCL driver is installed");
    return load_symbols(library, OPENCL_FUNCTIONS(SYMBOL_NAME), &opencl) ||
           device_fail("the OpenCL loader is older than version 1.2");
}

// clang-format off
#define NAMED(code) {code, #code}
// clang-format on

bool opencl_ok(cl_int status, const char *doing)
{
    static const struct {
        cl_int code;
        const char *name;
    } errors[] = {
        NAMED(CL_DEVICE_NOT_AVAILABLE),
        NAMED(CL_COMPILER_NOT_AVAILABLE),
        NAMED(CL_MEM_OBJECT_ALLOCATION_FAILURE),
        NAMED(CL_OUT_OF_RESOURCES),
        NAMED(CL_OUT_OF_HOST_MEMORY),
        NAMED(CL_PROFILING_INFO_NOT_AVAILABLE),
        NAMED(CL_BUILD_PROGRAM_FAILURE),
        NAMED(CL_MISALIGNED_SUB_BUFFER_OFFSET),
        NAMED(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST),
        NAMED(CL_KERNEL_ARG_INFO_NOT_AVAILABLE),
        NAMED(CL_INVALID_VALUE),
        NAMED(CL_INVALID_DEVICE),
        NAMED(CL_INVALID_COMMAND_QUEUE),
        NAMED(CL_INVALID_BINARY),
        NAMED(CL_INVALID_BUILD_OPTIONS),
        NAMED(CL_INVALID_KERNEL_NAME),
        NAMED(CL_INVALID_ARG_VALUE),
        NAMED(CL_INVALID_ARG_SIZE),
        NAMED(CL_INVALID_KERNEL_ARGS),
        NAMED(CL_INVALID_WORK_GROUP_SIZE),
        NAMED(CL_INVALID_WORK_ITEM_SIZE),
        NAMED(CL_INVALID_BUFFER_SIZE),
        NAMED(CL_INVALID_GLOBAL_WORK_SIZE),
    };
    if (status == CL_SUCCESS)
        return true;
    for (size_t i = 0; i < COUNT_OF(errors); i++)
        if (errors[i].code == status)
            return device_fail("%s: %s", doing, errors[i].name);
    return device_fail("%s: OpenCL error %d", doing, status);
}
