/* C cannot be asked for a function's parameters, so a probe is compiled first, which holds a
 * pointer to the callee. Its debugging information has them. */
#include "worker/compile/glue.h"

#include "worker/compile/debug_info.h"
#include "worker/compile/object_cache.h"

#include <stdlib.h>

static struct perflab_declared declared_of(const struct debug_info *info,
                                           const struct debug_entry *entry)
{
    const struct debug_entry *type = debug_type(info, entry, NULL);
    if (!debug_is(type, "pointer_type"))
        return debug_declared(type);
    bool is_const = false;
    do
        type = debug_type(info, type, &is_const);
    while (debug_is(type, "array_type") && !type->is_vector);
    struct perflab_declared declared = debug_declared(type);
    declared.passing = PERFLAB_PASS_POINTER;
    declared.is_const = is_const;
    return declared;
}

/* For those that no prototype describes. */
static void take_types_from_call(struct perflab_signature *signature, const struct bound_step *step)
{
    for (; signature->count < step->step->argument_count; signature->count++) {
        const struct bound_argument *argument = &step->arguments[signature->count];
        signature->parameters[signature->count] =
            argument->kind != ARGUMENT_NUMBER
                ? declared_as(PERFLAB_PASS_POINTER, 0)
                : declared_as(argument->cast ? PERFLAB_PASS_VALUE : PERFLAB_PASS_OTHER,
                              argument->cast);
        signature->lacks_prototype = true;
    }
}

static bool read_signature(struct build_context *context, const struct debug_info *info,
                           size_t number)
{
    const struct bound_step *step = &context->bound->steps[number];
    struct perflab_signature *signature = &context->signatures[number];
    const struct debug_entry *function = NULL;
    for (size_t i = 0; i < info->count; i++)
        if (text_equal(info->entries[i].name, "perflab_callee"))
            function = debug_type(info, &info->entries[i], NULL);
    function = function ? debug_type(info, function, NULL) : NULL;
    if (!debug_is(function, "subroutine_type"))
        return build_fail(context, COMPILE_FAILED, "%s is not a function", step->callee);
    signature->result = declared_of(info, function);
    for (const struct debug_entry *child = NULL; (child = debug_next_child(info, function, child));)
        if (debug_is(child, "unspecified_parameters"))
            take_types_from_call(signature, step);
        else if (debug_is(child, "formal_parameter") && signature->count < MAX_ARGUMENTS)
            signature->parameters[signature->count++] = declared_of(info, child);
    return true;
}

static const char *name_of(const struct bound_step *step)
{
    return step->callee + strspn(step->callee, ":");
}

/* Gives the object, or NULL if that source does not declare the callee or has errors. */
static const char *compile_probe(struct build_context *context, size_t source, size_t number)
{
    const struct bound_step *step = &context->bound->steps[number];
    struct strbuf unit = {0};
    unit_add_source(&unit, context, source);
    unit_add_place(&unit, step->step->entry->place);
    strbuf_format(&unit, "__typeof__(*%s) *perflab_callee = 0;\n", name_of(step));
    const char *object = NULL;
    /* An intrinsic may need a constant that only the optimiser can find. */
    for (int attempt = 0; !object && attempt < 2; attempt++) {
        build_clear_error(context);
        object = compile_object(context, LANGUAGE_C, strbuf_text(&unit),
                                attempt ? PROBE_FLAGS : "-O0 " PROBE_FLAGS);
    }
    strbuf_free(&unit);
    return object;
}

/* `*is_visible` tells whether the first unit declares it. */
static bool find_signature(struct build_context *context, size_t number, bool *is_visible)
{
    const struct variant_spec *variant = context->variant;
    const struct bound_step *step = &context->bound->steps[number];
    const char *object = compile_probe(context, 0, number);
    *is_visible = object;
    bool may_be_linked = links_libraries(variant);
    const char *complaint = object ? "" : arena_copy(&context->arena, context->message);
    for (size_t i = 1; !object && i < variant->sources.count; i++)
        if (language_of(variant->sources.items[i]) == LANGUAGE_C)
            object = compile_probe(context, i, number);
        else
            may_be_linked = true;
    if (!object && !may_be_linked)
        return build_fail(context, COMPILE_FAILED, "%s", complaint);
    build_clear_error(context);
    struct debug_info info;
    if (object)
        return debug_info_read(context, object, &info) && read_signature(context, &info, number);
    struct perflab_signature *signature = &context->signatures[number];
    signature->result = step->target ? declared_as(PERFLAB_PASS_VALUE, step->target->type)
                                     : declared_as(PERFLAB_PASS_VOID, 0);
    take_types_from_call(signature, step);
    return true;
}

static const char *spelling_of(struct perflab_declared declared)
{
    return declared.passing == PERFLAB_PASS_POINTER ? "void *"
                                                    : declared_spelling(LANGUAGE_C, declared);
}

static void add_call(struct strbuf *unit, const struct bound_step *step, size_t number,
                     struct perflab_signature *signature, bool is_visible)
{
    signature->is_callable = signature->count == step->step->argument_count &&
                             (is_visible || signature->result.passing != PERFLAB_PASS_OTHER);
    struct strbuf types = {0}, values = {0};
    for (unsigned i = 0; i < signature->count; i++) {
        const char *type = spelling_of(signature->parameters[i]);
        signature->is_callable &= signature->parameters[i].passing != PERFLAB_PASS_OTHER;
        strbuf_format(&types, "%s%s", i ? ", " : "", type);
        strbuf_format(&values, "%s*(%s *)perflab_a[%u]", i ? ", " : "", type, i);
    }
    unit_add_place(unit, step->step->entry->place);
    if (signature->is_callable && !is_visible)
        strbuf_format(unit,
                      "__attribute__((visibility(\"default\"))) %s perflab_linked_%zu(%s) "
                      "__asm__(\"%s\"); ",
                      spelling_of(signature->result), number,
                      types.length ? strbuf_text(&types) : "void", name_of(step));
    strbuf_format(unit,
                  "__attribute__((visibility(\"default\"))) void perflab_call_%zu(void *const "
                  "*perflab_a, void *perflab_r) { (void)perflab_a; (void)perflab_r; ",
                  number);
    if (signature->is_callable && signature->result.passing == PERFLAB_PASS_VALUE)
        strbuf_format(unit, "*(%s *)perflab_r = ", spelling_of(signature->result));
    if (signature->is_callable && is_visible)
        strbuf_format(unit, "%s(%s); ", name_of(step), strbuf_text(&values));
    else if (signature->is_callable)
        strbuf_format(unit, "perflab_linked_%zu(%s); ", number, strbuf_text(&values));
    strbuf_add(unit, "}\n");
    strbuf_free(&types);
    strbuf_free(&values);
}

char *c_unit(struct build_context *context)
{
    struct strbuf unit = {0};
    unit_add_source(&unit, context, 0);
    unit_silence_warnings(&unit);
    for (size_t i = 0; i < context->variant->step_count; i++) {
        bool is_visible = false;
        if (context->variant->steps[i].kind != STEP_FUNCTION)
            continue;
        if (!find_signature(context, i, &is_visible)) {
            strbuf_free(&unit);
            return NULL;
        }
        /* An inline function has no body of its own until it is declared so. */
        if (is_visible && context->variant->sources.count <= 1)
            strbuf_format(&unit, "extern __typeof__(%s) %s;\n", name_of(&context->bound->steps[i]),
                          name_of(&context->bound->steps[i]));
        add_call(&unit, &context->bound->steps[i], i, &context->signatures[i], is_visible);
    }
    unit_add_statements(&unit, context);
    return strbuf_take(&unit);
}
