#include "worker/engines/calls.h"

#include "protocol/elements.h"
#include "util/memory.h"
#include "worker/compile/glue.h"

#include <stdlib.h>

/* A step, with all that can be done before its first call done. */
struct action {
    const struct bound_step *step;
    struct perflab_signature signature;
    glue_call *function;
    perflab_kernel_call launch;
    void *addresses[MAX_ARGUMENTS];
    /* A callee may change what it gets by reference, so each call gets a copy. */
    struct scalar packed[MAX_ARGUMENTS], passed[MAX_ARGUMENTS], result;
    int64_t sizes[MAX_ARGUMENTS][MAX_RANK];
};

perflab_status calls_open(const struct ini_code *code, perflab_case *c, const struct build *build,
                          struct action **actions)
{
    const struct variant_spec *variant = code->bound.variant;
    *actions = allocate_zeroed(variant->step_count, sizeof **actions);
    for (size_t i = 0; i < variant->step_count; i++) {
        struct action *action = &(*actions)[i];
        action->step = &code->bound.steps[i];
        action->signature = build->signatures[i];
        char *why = variant->steps[i].kind == STEP_ZERO
                        ? NULL
                        : signature_mismatch(&action->signature, action->step, variant->language);
        const perflab_status status = why ? perflab_fail(c, "%s", why) : PERFLAB_OK;
        problem_of(c)->result.has_mistaken_call = why;
        free(why);
        PERFLAB_TRY(status);
    }
    return PERFLAB_OK;
}

/* Two steps may launch two overloads of one name. */
void calls_take_module(struct ini_code *code, perflab_case *c, const struct build *build,
                       struct action *actions)
{
    struct compiled *module = &problem_of(c)->instance->compiled;
    const struct variant_spec *variant = code->bound.variant;
    for (size_t i = 0; i < variant->step_count; i++) {
        const char *name = code->bound.steps[i].callee;
        if (variant->steps[i].kind != STEP_KERNEL)
            continue;
        if (strings_find(&module->names, name) >= 0)
            name = arena_format(&code->scope.arena, "%s in %s", name, variant->steps[i].entry->key);
        strings_add(&module->names, actions[i].launch.kernel = name);
    }
    for (size_t i = 0; i < variant->symbols.count; i++)
        strings_add(&module->names, variant->symbols.items[i].name);
    for (size_t i = 0; i < build->linked_names.count; i++)
        strings_add(&module->linked_names, build->linked_names.items[i]);
    module->image = memcpy(allocate_zeroed(build->size + 1, 1), build->code, build->size);
    module->size = build->size;
}

static perflab_status prepare_action(const struct ini_code *code, perflab_case *c,
                                     struct action *action, size_t number)
{
    const struct bound_step *step = action->step;
    for (size_t i = 0; step->arguments && i < step->step->argument_count; i++) {
        const struct perflab_declared declared = action->signature.parameters[i];
        action->addresses[i] =
            argument_pack(&step->arguments[i], declared, c->stream, &action->passed[i]);
        action->packed[i] = action->passed[i];
        if (step->arguments[i].buffer)
            put_fortran_sizes(action->sizes[i], &step->arguments[i].buffer->shape,
                              declared.passing == PERFLAB_PASS_SHAPED ? declared.rank : 1);
    }
    if (step->step->kind == STEP_FUNCTION &&
        !(action->function = library_glue(code->library.handle, "call", number)))
        return perflab_fail(c, "the compiled library lacks the call of %s", step->callee);
    if (step->step->kind != STEP_KERNEL)
        return PERFLAB_OK;
    action->launch.grid = step->grid;
    action->launch.arguments = action->addresses;
    if (backend_info(c->variant->backend)->counts_arguments)
        action->launch.argument_count = (uint32_t)step->step->argument_count;
    action->launch.flags = step->step->is_cooperative ? PERFLAB_COOPERATIVE : 0;
    memcpy(action->launch.cluster, step->cluster, sizeof step->cluster);
    if (!code->library.handle)
        return PERFLAB_OK;
    action->launch.kernel = step->callee;
    glue_kernel *find = library_glue(code->library.handle, "kernel", number);
    const int error = find(&action->launch.function);
    return error ? perflab_fail(c, "%s is not a __global__ function for this GPU: %s", step->callee,
                                code->error_text(error))
                 : PERFLAB_OK;
}

perflab_status calls_prepare(const struct ini_code *code, perflab_case *c, struct action *actions)
{
    for (size_t i = 0; i < code->bound.variant->step_count; i++)
        PERFLAB_TRY(prepare_action(code, c, &actions[i], i));
    return PERFLAB_OK;
}

static perflab_status device_status(perflab_case *c, bool fine)
{
    return fine ? PERFLAB_OK : perflab_fail(c, "%s", device_error());
}

/* A device's own functions would share the work out among all of the core's threads. */
static perflab_status zero(perflab_case *c, const struct bound_step *step)
{
    const size_t bytes = (size_t)step->zeroed_count * type_bytes(step->target->type);
    if (c->gpu)
        return device_status(c, problem_of(c)->device->fill(step->target->data, 0, bytes));
    memset(step->target->data, 0, bytes);
    return PERFLAB_OK;
}

static perflab_status call(const struct ini_code *code, perflab_case *c, struct action *action)
{
    const struct bound_step *step = action->step;
    memcpy(action->passed, action->packed, step->step->argument_count * sizeof(struct scalar));
    action->function(action->addresses, &action->result, (const int64_t(*)[MAX_RANK])action->sizes);
    PERFLAB_TRY(ini_code_check_cuda(code, c, step->callee));
    if (!step->target)
        return PERFLAB_OK;
    const size_t bytes = type_bytes(step->target->type);
    if (!result_convert(&action->result, action->signature.result, step->target->type))
        return perflab_fail(c, "%s returned a number that does not fit %s, which holds %s",
                            step->callee, step->target->name, type_name(step->target->type));
    if (c->gpu)
        return device_status(
            c, problem_of(c)->device->copy(step->target->data, &action->result, bytes));
    memcpy(step->target->data, &action->result, bytes);
    return PERFLAB_OK;
}

perflab_status calls_run(const struct ini_code *code, perflab_case *c, struct action *actions)
{
    for (size_t i = 0; i < code->bound.variant->step_count; i++) {
        struct action *action = &actions[i];
        const enum step_kind kind = action->step->step->kind;
        PERFLAB_TRY(kind == STEP_FUNCTION ? call(code, c, action)
                    : kind == STEP_KERNEL ? perflab_launch_kernel(c, &action->launch)
                                          : zero(c, action->step));
    }
    return PERFLAB_OK;
}
