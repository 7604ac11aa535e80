#include "worker/problem/kernels.h"

#include "util/memory.h"
#include "worker/problem/buffers.h"

#include <inttypes.h>

bool kernels_load(struct problem *problem, const void *image)
{
    problem->instance->module = problem->device->gpu->load(image);
    return problem->instance->module || problem_device_failed(problem);
}

void kernels_unload(struct problem *problem)
{
    if (problem->instance->module)
        problem->device->gpu->unload(problem->instance->module);
    compiled_free(&problem->instance->compiled);
    free(problem->instance->symbols);
}

perflab_status kernels_launch_call(perflab_case *c, const perflab_kernel_call *call, size_t size)
{
    struct problem *problem = problem_of(c);
    perflab_kernel_call known;
    if (!copy_known(&known, sizeof known, call, size) ||
        (known.flags & ~(uint32_t)(PERFLAB_COOPERATIVE | PERFLAB_DEPENDENT)))
        problem_stop(problem, STATUS_ERROR, "the launch uses features of a newer perflab");
    else if (!c->gpu || !known.kernel || !(problem->instance->module || known.function))
        problem_stop(problem, STATUS_ERROR, "perflab_launch needs a GPU variant with a module");
    if (problem->result.status != STATUS_OK)
        return PERFLAB_FAILED;
    const enum launch_result result = problem->device->gpu->launch_call(
        problem->instance->module, compiled_name(&problem->instance->compiled, known.kernel),
        &known, problem->stage == STAGE_RUN ? problem->instance->choice.spills_below : 0);
    if (result == LAUNCH_OK)
        return PERFLAB_OK;
    if (result == LAUNCH_FAILED)
        problem_device_failed(problem);
    else
        problem_stop(problem, status_when_too_large(problem), "%s", device_error());
    return PERFLAB_FAILED;
}

perflab_status kernels_launch(perflab_case *c, const char *kernel, const perflab_grid *grid,
                              const void *arguments)
{
    const perflab_kernel_call call = {
        .kernel = kernel, .grid = *grid, .arguments = (void *[]){(void *)arguments}};
    return kernels_launch_call(c, &call, sizeof call);
}

bool kernels_bind_memory(struct problem *problem, const char *symbol, struct span to,
                         const perflab_buffer *from)
{
    const struct buffer *buffer = (const struct buffer *)from;
    if (from->bytes > to.bytes)
        return problem_stop(problem, STATUS_ERROR,
                            "%s has %" PRIu64 " bytes, but the variable %s holds only %zu",
                            buffer->name, from->bytes, symbol, to.bytes);
    *APPEND(problem->instance->symbols, problem->instance->symbol_count) =
        (struct symbol_copy){to.data, buffer};
    return buffers_copy_to_symbols(problem, true);
}

perflab_status kernels_bind_symbol(perflab_case *c, const char *symbol, const perflab_buffer *from)
{
    struct problem *problem = problem_of(c);
    struct span to = {0};
    if (problem->stage != STAGE_PREPARE || !problem->instance->module)
        problem_stop(
            problem, STATUS_ERROR,
            "perflab_bind_symbol may be called only in prepare, by a variant with a module");
    else if (!problem->device->gpu->find_symbol)
        problem_stop(problem, STATUS_ERROR,
                     "perflab_bind_symbol is for CUDA; pass the buffer as an argument");
    else if (!problem->device->gpu->find_symbol(problem->instance->module,
                                                compiled_name(&problem->instance->compiled, symbol),
                                                &to))
        problem_device_failed(problem);
    else if (kernels_bind_memory(problem, symbol, to, from))
        return PERFLAB_OK;
    return PERFLAB_FAILED;
}

perflab_status kernels_opencl_memory(perflab_case *c, const void *address, void **memory)
{
    struct problem *problem = problem_of(c);
    if (!c->gpu || !problem->device->gpu->find_handle)
        problem_stop(problem, STATUS_ERROR, "perflab_opencl_memory needs an OpenCL variant");
    else if (problem->device->gpu->find_handle(address, memory))
        return PERFLAB_OK;
    problem_device_failed(problem);
    return PERFLAB_FAILED;
}
