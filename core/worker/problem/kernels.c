#include "worker/problem/kernels.h"

#include "util/json.h"
#include "util/memory.h"
#include "util/scan.h"
#include "worker/problem/buffers.h"

#include <ctype.h>
#include <inttypes.h>

static char *define_of(const struct problem *problem, const char *name)
{
    const json_t *value = json_object_get(problem->tuning, name);
    value = value ? value : json_object_get(problem->params, name);
    char *number = json_dumps(value, JSON_ENCODE_ANY);
    const char *text = json_is_string(value) ? json_string_value(value) : number;
    char *define = format_text("-DPARAM_%s=%s", name, text ? text : "");
    for (char *letter = define; *letter != '='; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    free(number);
    return define;
}

static enum case_status status_when_too_large(const struct problem *problem)
{
    return problem->searching ? STATUS_SKIPPED : STATUS_ERROR;
}

static struct names listed_names(const perflab_module *module)
{
    struct names items = names_split(module->names, ";"), names = {0};
    for (size_t i = 0; i < items.count; i++) {
        const char *name = trim(items.items[i], BLANKS "\n");
        if (*name)
            add_once(&names, name);
    }
    names_free(&items);
    return names;
}

bool kernels_compile(struct problem *problem, const perflab_variant *variant, int capability,
                     struct compiled *compiled)
{
    const perflab_module module = loader_module(problem->loaded, variant);
    const char *prelude = module.prelude ? module.prelude(&problem->c, capability) : NULL;
    if (problem->status != STATUS_OK)
        return false;
    char *source =
        prelude ? format_text("%s\n#line 1\n%s", prelude, module.source) : copy_text(module.source);
    struct names options = names_split(module.options, " ");
    struct names defines = names_split(module.defines, ", ");
    for (size_t i = 0; i < defines.count; i++) {
        char *define = define_of(problem, defines.items[i]);
        names_add(&options, define);
        free(define);
    }
    struct names names = listed_names(&module);
    const struct compile_job job = {.source = source,
                                    .capability = capability,
                                    .is_specific = module.flags & PERFLAB_ARCH_SPECIFIC,
                                    .options = &options,
                                    .names = &names};
    const enum compile_result result =
        (variant->backend == PERFLAB_OPENCL ? compile_opencl : compile_source)(&job, compiled);
    free(source);
    names_free(&names);
    names_free(&defines);
    names_free(&options);
    /* The case's message holds only the first error. */
    if (result == COMPILE_FAILED && compiled->log && !problem->searching) {
        struct names lines = names_split(compiled->log, "\n");
        for (size_t i = 0; i < lines.count; i++)
            complain("%s", lines.items[i]);
        names_free(&lines);
    }
    return result == COMPILE_OK ||
           problem_stop(problem,
                        result == COMPILE_UNAVAILABLE ? STATUS_SKIPPED
                        : result == COMPILE_TOO_LARGE ? status_when_too_large(problem)
                                                      : STATUS_ERROR,
                        "%s", device_error());
}

bool kernels_load_image(struct problem *problem, const void *image)
{
    problem->prepared.module = problem->device->gpu->load(image);
    return problem->prepared.module || problem_device_failed(problem);
}

bool kernels_load(struct problem *problem)
{
    const perflab_module module = loader_module(problem->loaded, problem->c.variant);
    if (!module.image && !module.source)
        return true;
    if (module.image && !*(const char *)module.image)
        return problem_stop(problem, STATUS_SKIPPED, "the plugin was built without CUDA");
    struct compiled *compiled = &problem->prepared.compiled;
    if (module.source &&
        !kernels_compile(problem, problem->c.variant, problem->c.gpu->capability, compiled))
        return false;
    problem->c.warm_start |= compiled->from_cache;
    return kernels_load_image(problem, module.source ? compiled->image : module.image);
}

void kernels_unload(struct problem *problem)
{
    if (problem->prepared.module)
        problem->device->gpu->unload(problem->prepared.module);
    compiled_free(&problem->prepared.compiled);
    free(problem->prepared.symbols);
}

perflab_status kernels_launch_call(perflab_case *c, const perflab_kernel_call *call, size_t size)
{
    struct problem *problem = problem_of(c);
    perflab_kernel_call known;
    if (!copy_known(&known, sizeof known, call, size) ||
        (known.flags & ~(uint32_t)PERFLAB_COOPERATIVE))
        problem_stop(problem, STATUS_ERROR, "the launch uses features of a newer perflab");
    else if (!c->gpu || !known.kernel || !(problem->prepared.module || known.function))
        problem_stop(problem, STATUS_ERROR, "perflab_launch needs a GPU variant with a module");
    if (problem->status != STATUS_OK)
        return PERFLAB_FAILED;
    const enum launch_result result = problem->device->gpu->launch_call(
        problem->prepared.module, compiled_name(&problem->prepared.compiled, known.kernel), &known,
        problem->stage == STAGE_RUN ? problem->spills_below : 0);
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
    *APPEND(problem->prepared.symbols, problem->prepared.symbol_count) =
        (struct symbol_copy){to.data, buffer};
    return buffers_copy_to_symbols(problem, true);
}

perflab_status kernels_bind_symbol(perflab_case *c, const char *symbol, const perflab_buffer *from)
{
    struct problem *problem = problem_of(c);
    struct span to = {0};
    if (problem->stage != STAGE_PREPARE || !problem->prepared.module)
        problem_stop(
            problem, STATUS_ERROR,
            "perflab_bind_symbol may be called only in prepare, by a variant with a module");
    else if (!problem->device->gpu->find_symbol)
        problem_stop(problem, STATUS_ERROR,
                     "perflab_bind_symbol is for CUDA; pass the buffer as an argument");
    else if (!problem->device->gpu->find_symbol(
                 problem->prepared.module, compiled_name(&problem->prepared.compiled, symbol), &to))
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
