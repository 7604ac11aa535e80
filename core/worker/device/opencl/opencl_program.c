/* Loading and launching OpenCL kernels. */
#include "worker/device/opencl/opencl_private.h"

#include "protocol/elements.h"
#include "util/memory.h"
#include "worker/device/opencl/opencl_image.h"

#include <stdlib.h>

struct kernel {
    struct kernel_signature signature;
    cl_kernel handle; /* NULL until it is first launched */
    cl_ulong own_local_bytes;
};

struct module {
    cl_program program;
    size_t kernel_count;
    struct kernel kernels[];
};

struct module *program_load(const void *image)
{
    const struct opencl_image *given = image;
    const unsigned char *binary = (const void *)(given->kernels + given->kernel_count);
    cl_int status = CL_SUCCESS;
    cl_program program = opencl.clCreateProgramWithBinary(
        opencl.context, 1, &opencl.device, &given->binary_bytes, &binary, NULL, &status);
    if (status == CL_SUCCESS)
        status = opencl.clBuildProgram(program, 1, &opencl.device,
                                       (const char *)binary + given->binary_bytes, NULL, NULL);
    if (!opencl_ok(status, "loading kernels")) {
        if (program)
            opencl.clReleaseProgram(program);
        return NULL;
    }
    struct module *module =
        allocate_zeroed(1, sizeof *module + given->kernel_count * sizeof(struct kernel));
    *module = (struct module){program, given->kernel_count};
    for (size_t i = 0; i < given->kernel_count; i++)
        module->kernels[i].signature = given->kernels[i];
    return module;
}

void program_unload(struct module *module)
{
    opencl.clFinish(opencl.queue);
    for (size_t i = 0; i < module->kernel_count; i++)
        if (module->kernels[i].handle)
            opencl.clReleaseKernel(module->kernels[i].handle);
    opencl.clReleaseProgram(module->program);
    free(module);
}

static struct kernel *find_kernel(struct module *module, const char *name)
{
    for (size_t i = 0; i < module->kernel_count; i++) {
        struct kernel *kernel = &module->kernels[i];
        if (!text_equal(kernel->signature.name, name))
            continue;
        cl_int status = CL_SUCCESS;
        if (!kernel->handle &&
            (kernel->handle = opencl.clCreateKernel(module->program, name, &status)))
            opencl.clGetKernelWorkGroupInfo(kernel->handle, opencl.device, CL_KERNEL_LOCAL_MEM_SIZE,
                                            sizeof kernel->own_local_bytes,
                                            &kernel->own_local_bytes, NULL);
        return opencl_ok(status, name) ? kernel : NULL;
    }
    device_fail("the module has no kernel %s", name);
    return NULL;
}

static bool set_argument(const struct kernel *kernel, cl_uint index, const void *value,
                         uint64_t *local_bytes)
{
    const struct kernel_parameter parameter = kernel->signature.parameters[index];
    const char *name = kernel->signature.name;
    if (parameter.kind == PARAMETER_BUFFER) {
        const void *address = *(const void *const *)value;
        void *handle = NULL;
        /* A guard zone must not take a buffer past the size of constant memory. */
        const size_t most = parameter.is_in_constant_memory ? opencl.largest_constant : SIZE_MAX;
        return (!address || memory_find_view(address, most, &handle)) &&
               opencl_ok(opencl.clSetKernelArg(kernel->handle, index, sizeof handle, &handle),
                         name);
    }
    if (parameter.kind == PARAMETER_LOCAL) {
        const uint32_t bytes = *(const uint32_t *)value;
        *local_bytes += bytes;
        return opencl_ok(opencl.clSetKernelArg(kernel->handle, index, bytes ? bytes : 1, NULL),
                         name);
    }
    if (parameter.kind == PARAMETER_NUMBER && parameter.type)
        return opencl_ok(
            opencl.clSetKernelArg(kernel->handle, index, type_bytes(parameter.type), value), name);
    return device_fail("parameter %u of %s is neither a number nor a pointer", index + 1, name);
}

static bool suits_opencl(const struct kernel *kernel, const perflab_kernel_call *call)
{
    if (!call->argument_count && kernel->signature.count)
        return device_fail(
            "an OpenCL kernel is launched by perflab_launch_kernel, with an argument_count");
    if (call->argument_count != kernel->signature.count)
        return device_fail("%s takes %u arguments, and argument_count is %u", call->kernel,
                           kernel->signature.count, call->argument_count);
    if (call->grid.shared_bytes)
        return device_fail(
            "OpenCL has no shared_bytes: pass the size as the argument of a __local pointer");
    return !(call->cluster[0] || call->flags) ||
           device_fail("OpenCL has no clusters, and no cooperative or dependent launches");
}

/* As many as are given; but perflab_cover gives ones for the second and the third. */
static cl_uint dimensions_of(const perflab_grid *grid)
{
    if (grid->blocks[1] == 1 && grid->blocks[2] == 1 && grid->threads[1] == 1 &&
        grid->threads[2] == 1)
        return 1;
    return grid->blocks[2] || grid->threads[2] ? 3 : grid->blocks[1] || grid->threads[1] ? 2 : 1;
}

static enum launch_result enqueue(const struct kernel *kernel, const perflab_grid *grid,
                                  cl_event after, cl_event *done)
{
    size_t local[3], global[3];
    const cl_uint dimensions = dimensions_of(grid);
    for (cl_uint i = 0; i < 3; i++) {
        local[i] = i && !grid->threads[i] ? 1 : grid->threads[i];
        global[i] = perflab_times(i && !grid->blocks[i] ? 1 : grid->blocks[i], local[i]);
    }
    const char *name = kernel->signature.name;
    if (!global[0]) {
        device_fail("%s is launched on an empty grid", name);
        return LAUNCH_FAILED;
    }
    const cl_int status =
        opencl.clEnqueueNDRangeKernel(opencl.queue, kernel->handle, dimensions, NULL, global, local,
                                      after != NULL, after ? &after : NULL, done);
    if (status == CL_SUCCESS)
        return LAUNCH_OK;
    /* A driver may say the same of an earlier kernel's fault. */
    if (status == CL_OUT_OF_RESOURCES && !memory_wait())
        return LAUNCH_FAILED;
    char *doing = format_text("launching %s in blocks of %zu x %zu x %zu", name, local[0], local[1],
                              local[2]);
    opencl_ok(status, doing);
    free(doing);
    return status == CL_INVALID_WORK_GROUP_SIZE || status == CL_INVALID_WORK_ITEM_SIZE ||
                   status == CL_INVALID_GLOBAL_WORK_SIZE || status == CL_OUT_OF_RESOURCES
               ? LAUNCH_TOO_LARGE
               : LAUNCH_FAILED;
}

enum launch_result program_launch(struct module *module, const perflab_kernel_call *call,
                                  cl_event after, cl_event *done)
{
    const struct kernel *kernel = find_kernel(module, call->kernel);
    if (!kernel || !suits_opencl(kernel, call))
        return LAUNCH_FAILED;
    uint64_t local_bytes = kernel->own_local_bytes;
    for (cl_uint i = 0; i < kernel->signature.count; i++)
        if (!set_argument(kernel, i, call->arguments[i], &local_bytes))
            return LAUNCH_FAILED;
    /* Not every driver looks. */
    if (local_bytes > opencl.gpu->facts.max_shared_bytes) {
        device_fail(
            "%s exceeds the device: %llu bytes of local memory a block, where it can have %llu",
            call->kernel, (unsigned long long)local_bytes,
            (unsigned long long)opencl.gpu->facts.max_shared_bytes);
        return LAUNCH_TOO_LARGE;
    }
    return enqueue(kernel, &call->grid, after, done);
}

enum launch_result program_launch_call(struct module *module, const char *linked_name,
                                       const perflab_kernel_call *call, int spills_below)
{
    (void)spills_below;
    perflab_kernel_call linked = *call;
    linked.kernel = linked_name;
    if (module)
        return program_launch(module, &linked, NULL, NULL);
    device_fail("an OpenCL kernel must be in the variant's module");
    return LAUNCH_FAILED;
}
