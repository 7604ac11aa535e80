/* OpenCL needs no code around its kernels, and its driver says what they take. */
#include "worker/compile/glue.h"

#include "worker/device/opencl/opencl_image.h"

_Static_assert((int)MOST_KERNEL_PARAMETERS <= (int)MAX_ARGUMENTS, "room for each");

char *opencl_unit(struct build_context *context)
{
    struct strbuf unit = {0};
    for (size_t i = 0; i < context->variant->sources.count; i++)
        unit_add_source(&unit, context, i);
    return strbuf_take(&unit);
}

static struct perflab_declared declared_of(struct kernel_parameter parameter)
{
    if (parameter.kind == PARAMETER_LOCAL)
        return declared_as(PERFLAB_PASS_LOCAL, PERFLAB_U32);
    struct perflab_declared declared =
        declared_as(parameter.kind == PARAMETER_BUFFER                     ? PERFLAB_PASS_POINTER
                    : parameter.kind == PARAMETER_NUMBER && parameter.type ? PERFLAB_PASS_VALUE
                                                                           : PERFLAB_PASS_OTHER,
                    parameter.type);
    declared.is_const = parameter.is_const;
    return declared;
}

static bool refuse_callee(struct build_context *context, const struct bound_step *step,
                          const struct opencl_image *image)
{
    struct strbuf known = {0};
    for (size_t i = 0; i < image->kernel_count; i++) {
        strbuf_separate(&known, ", ");
        strbuf_add(&known, image->kernels[i].name);
    }
    const struct entry *entry = step->step->entry;
    build_fail(context, COMPILE_FAILED, "%s:%d: %s: there is no kernel %s; the source has %s",
               entry->place.file, entry->place.line, entry->key, step->callee,
               known.length ? strbuf_text(&known) : "none");
    strbuf_free(&known);
    return false;
}

bool opencl_signatures(struct build_context *context, const void *image)
{
    for (size_t i = 0; i < context->variant->step_count; i++) {
        const struct bound_step *step = &context->bound->steps[i];
        if (step->step->kind != STEP_KERNEL)
            continue;
        const struct kernel_signature *kernel = image_kernel(image, step->callee);
        if (!kernel)
            return refuse_callee(context, step, image);
        struct perflab_signature *signature = &context->signatures[i];
        *signature =
            (struct perflab_signature){.count = kernel->count, .result.passing = PERFLAB_PASS_VOID};
        for (unsigned p = 0; p < kernel->count; p++)
            signature->parameters[p] = declared_of(kernel->parameters[p]);
    }
    return true;
}
