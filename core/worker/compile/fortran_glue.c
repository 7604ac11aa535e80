/* The glue for Fortran is Fortran too, so that the compiler makes the descriptors of arrays. */
#include "worker/compile/glue.h"

#include "util/memory.h"
#include "worker/compile/compilers.h"
#include "worker/compile/fortran_procedures.h"
#include "worker/compile/fortran_sources.h"

#include <stdlib.h>
#include <strings.h>

/* The module may be left out where that leaves no doubt. */
static const struct procedure *find_procedure(struct build_context *context,
                                              const struct procedures *all,
                                              const struct bound_step *step)
{
    const char *name = step->callee + strspn(step->callee, ":");
    const struct procedure *found = NULL;
    struct strings known = {0};
    size_t matches = 0;
    for (size_t i = 0; i < all->count; i++) {
        const struct procedure *one = &all->items[i];
        strings_format(&known, "%s%s%s", one->module ? one->module : "", one->module ? "::" : "",
                       one->name);
        if (strcasecmp(known.items[i], name) == 0) {
            strings_free(&known);
            return one;
        }
        if (strcasecmp(one->name, name) == 0 && matches++ == 0)
            found = one;
    }
    const struct entry *entry = step->step->entry;
    if (matches != 1)
        build_fail(context, COMPILE_FAILED, "%s:%d: %s: %s procedure is called %s; there are %s",
                   entry->place.file, entry->place.line, entry->key,
                   matches ? "more than one" : "no", name,
                   known.count ? arena_list(&context->arena, &known, 12) : "none");
    strings_free(&known);
    return matches == 1 ? found : NULL;
}

static struct perflab_signature signature_for(const struct procedure *procedure,
                                              const struct bound_step *step)
{
    struct perflab_signature signature = procedure->signature;
    bool is_plain = signature.result.passing != PERFLAB_PASS_OTHER;
    for (unsigned i = 0; i < signature.count; i++)
        is_plain &= signature.parameters[i].passing != PERFLAB_PASS_OTHER;
    signature.is_callable = is_plain && signature.count == step->step->argument_count;
    return signature;
}

/* Generic names are not listed. One is taken for a procedure of its module that fits. */
static const struct procedure *guess_specific(const struct procedures *all,
                                              const struct bound_step *step)
{
    for (const struct procedure *one = all->items; one < all->items + all->count; one++) {
        const size_t length = one->module ? strlen(one->module) : 0;
        if (!length || strncasecmp(one->module, step->callee, length) != 0 ||
            !starts_with(step->callee + length, "::"))
            continue;
        const struct perflab_signature signature = signature_for(one, step);
        char *why = signature_mismatch(&signature, step, LANGUAGE_FORTRAN);
        const bool fits = !why;
        free(why);
        if (fits)
            return one;
    }
    return NULL;
}

static bool is_array(struct perflab_declared declared)
{
    return declared.passing == PERFLAB_PASS_ARRAY || declared.passing == PERFLAB_PASS_SHAPED;
}

static int glue_rank(struct perflab_declared declared)
{
    return declared.passing == PERFLAB_PASS_SHAPED ? declared.rank : 1;
}

static void add_argument_list(struct strbuf *unit, const struct perflab_signature *signature)
{
    strbuf_add(unit, "(");
    for (unsigned i = 0; i < signature->count; i++)
        strbuf_format(unit, "%s &\n perflab_%u", i ? "," : "", i + 1);
    strbuf_add(unit, ")");
}

/* Declares the glue's pointers, or else the dummy arguments of an interface. */
static void add_declarations(struct strbuf *unit, const struct perflab_signature *signature,
                             bool as_pointers)
{
    for (unsigned i = 0; i < signature->count; i++) {
        const struct perflab_declared declared = signature->parameters[i];
        const char *attributes = declared.passing == PERFLAB_PASS_VALUE ? ", value" : "";
        if (as_pointers)
            attributes = is_array(declared) ? ", pointer, contiguous" : ", pointer";
        strbuf_format(unit, "%s%s :: perflab_%u", declared_spelling(LANGUAGE_FORTRAN, declared),
                      attributes, i + 1);
        if (declared.passing == PERFLAB_PASS_ARRAY && !as_pointers)
            strbuf_add(unit, "(*)");
        else if (is_array(declared))
            strbuf_format(unit, "(:%.*s)", 2 * (glue_rank(declared) - 1), ",:,:,:,:,:,:,:");
        strbuf_add(unit, "\n");
    }
}

static void add_interface(struct strbuf *unit, const struct procedure *procedure,
                          const struct perflab_signature *signature)
{
    const bool gives_value = signature->result.passing == PERFLAB_PASS_VALUE;
    strbuf_format(unit, "interface\n%s %s %s",
                  gives_value ? declared_spelling(LANGUAGE_FORTRAN, signature->result) : "",
                  gives_value ? "function" : "subroutine", procedure->name);
    add_argument_list(unit, signature);
    if (procedure->binding)
        strbuf_format(unit, " &\n bind(C, name='%s')", procedure->binding);
    strbuf_add(unit, "\n");
    add_declarations(unit, signature, false);
    strbuf_format(unit, "end %s\nend interface\n", gives_value ? "function" : "subroutine");
}

static void add_call(struct strbuf *unit, const struct procedure *procedure, const char *name,
                     size_t number, const struct perflab_signature *signature)
{
    const bool gives_value = signature->result.passing == PERFLAB_PASS_VALUE;
    strbuf_format(unit,
                  "subroutine perflab_call_%zu(perflab_a, perflab_r, perflab_sizes) bind(C)\n"
                  "use, intrinsic :: iso_c_binding\n",
                  number);
    if (procedure->module)
        strbuf_format(unit, "use %s, &\n only: %s\n", procedure->module, name);
    else
        add_interface(unit, procedure, signature);
    strbuf_format(unit,
                  "type(c_ptr) :: perflab_a(*)\n%s :: perflab_r\n"
                  "integer(c_int64_t) :: perflab_sizes(%d, *)\n",
                  gives_value ? declared_spelling(LANGUAGE_FORTRAN, signature->result) : "integer",
                  MAX_RANK);
    add_declarations(unit, signature, true);
    for (unsigned i = 1; i <= signature->count; i++) {
        strbuf_format(unit, "call c_f_pointer(perflab_a(%u), perflab_%u", i, i);
        if (is_array(signature->parameters[i - 1]))
            strbuf_format(unit, ", perflab_sizes(1:%d, %u)",
                          glue_rank(signature->parameters[i - 1]), i);
        strbuf_add(unit, ")\n");
    }
    strbuf_format(unit, "%s %s", gives_value ? "perflab_r =" : "call", name);
    add_argument_list(unit, signature);
    strbuf_add(unit, "\nend subroutine\n");
}

/* Flags such as -fdefault-real-8 or -ffixed-form are for the user's sources alone. */
static bool compile_glue(struct build_context *context, const char *text)
{
    const char *source = build_write(context, ".f90", text);
    const char *object = build_new_name(context, ".o");
    if (!source)
        return false;
    struct strings words = compiler_program(context, LANGUAGE_FORTRAN), flags = own_flags(context);
    for (size_t i = 0; i < flags.count; i++)
        if (starts_with(flags.items[i], "-I"))
            strings_add(&words, flags.items[i]);
    strings_free(&flags);
    add_words(&words, "-O2 -fPIC -c");
    strings_add(&words, source);
    strings_add(&words, "-o");
    strings_add(&words, object);
    if (!build_run(context, &words, context->folder, "cannot be called from outside its file"))
        return false;
    strings_add(&context->objects, object);
    return true;
}

/* With `is_hopeful`, an unknown name is taken for a generic one, and missing arguments for optional
 * ones. Only the compiler can tell. */
static bool add_step(struct strbuf *unit, struct build_context *context,
                     const struct procedures *all, size_t number, bool is_hopeful)
{
    const struct bound_step *step = &context->bound->steps[number];
    const struct procedure *procedure = find_procedure(context, all, step);
    if (!procedure && !(is_hopeful && (procedure = guess_specific(all, step))))
        return false;
    build_clear_error(context);
    struct perflab_signature *signature = &context->signatures[number];
    *signature = signature_for(procedure, step);
    signature->is_callable |=
        is_hopeful && procedure->module && step->step->argument_count < signature->count;
    struct perflab_signature given = *signature;
    given.count = (unsigned)step->step->argument_count;
    if (signature->is_callable)
        add_call(unit, procedure,
                 strchr(step->callee, ':') ? strrchr(step->callee, ':') + 1 : procedure->name,
                 number, &given);
    return true;
}

static bool add_steps(struct build_context *context, const struct procedures *all, bool is_hopeful)
{
    struct strbuf unit = {0};
    bool fine = true;
    for (size_t i = 0; fine && i < context->variant->step_count; i++)
        fine = context->variant->steps[i].kind != STEP_FUNCTION ||
               add_step(&unit, context, all, i, is_hopeful);
    fine = fine && compile_glue(context, strbuf_text(&unit));
    strbuf_free(&unit);
    return fine;
}

static bool add_glue(struct build_context *context, const struct strings *sources)
{
    struct procedures all = {0};
    bool fine = true;
    for (size_t i = 0; fine && i < sources->count; i++)
        fine = list_procedures(context, sources->items[i], &all);
    fine = fine && (add_steps(context, &all, true) || add_steps(context, &all, false));
    free(all.items);
    return fine;
}

bool fortran_compile(struct build_context *context)
{
    const struct variant_spec *variant = context->variant;
    struct strings sources = {0};
    for (size_t i = 0; i < variant->sources.count; i++)
        if (language_of(variant->sources.items[i]) == LANGUAGE_FORTRAN)
            strings_add(&sources, build_path(context, variant->sources.items[i]));
    const bool is_own = variant->language == LANGUAGE_FORTRAN;
    const bool fine = fortran_compile_sources(context, &sources) &&
                      (!is_own || !variant->step_count || add_glue(context, &sources)) &&
                      (!is_own || !has_statements(variant) || fortran_statements(context));
    strings_free(&sources);
    return fine;
}
