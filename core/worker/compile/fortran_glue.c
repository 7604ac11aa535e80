/* A second compilation of Fortran sources gives their signatures. The glue is Fortran too, so that
 * the compiler makes the descriptors of arrays. */
#include "worker/compile/glue.h"

#include "util/memory.h"
#include "worker/compile/compilers.h"
#include "worker/compile/debug_info.h"
#include "worker/compile/fortran_sources.h"

#include <stdlib.h>
#include <strings.h>

static struct perflab_declared declared_of(const struct debug_info *info,
                                           const struct debug_entry *parameter)
{
    const struct debug_entry *type = debug_type(info, parameter, NULL);
    if (!debug_is(type, "array_type")) {
        struct perflab_declared declared = debug_declared(type);
        if (declared.passing == PERFLAB_PASS_VALUE && parameter->is_dereferenced)
            declared.passing = PERFLAB_PASS_REFERENCE;
        return declared;
    }
    struct perflab_declared declared = debug_declared(debug_type(info, type, NULL));
    for (const struct debug_entry *child = NULL; (child = debug_next_child(info, type, child));)
        declared.rank += debug_is(child, "subrange_type");
    if (declared.passing != PERFLAB_PASS_VALUE || type->is_allocatable || declared.rank > MAX_RANK)
        declared.passing = PERFLAB_PASS_OTHER;
    else
        declared.passing = type->has_descriptor ? PERFLAB_PASS_SHAPED : PERFLAB_PASS_ARRAY;
    return declared;
}

struct procedure {
    const char *full_name; /* MODULE::NAME, or NAME */
    const char *module;    /* or NULL */
    const struct debug_entry *entry;
    struct debug_info info;
};

struct procedures {
    struct procedure *items;
    size_t count;
};

static bool list_procedures(struct build_context *context, const char *source,
                            struct procedures *all)
{
    const char *object = build_new_name(context, ".o");
    struct debug_info info;
    if (!fortran_run(context, source, "-c -O0 " PROBE_FLAGS, object) ||
        !debug_info_read(context, object, &info))
        return false;
    const char *module = NULL;
    for (const struct debug_entry *entry = info.entries; entry < info.entries + info.count;
         entry++) {
        if (entry->depth == 1)
            module = debug_is(entry, "module") ? entry->name : NULL;
        if (debug_is(entry, "subprogram") && entry->name && entry->depth == (module ? 2 : 1) &&
            !entry->is_main && !entry->is_artificial && !entry->is_declaration)
            *APPEND(all->items, all->count) = (struct procedure){
                module ? arena_format(&context->arena, "%s::%s", module, entry->name) : entry->name,
                module, entry, info};
    }
    return true;
}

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
        if (strcasecmp(all->items[i].full_name, name) == 0) {
            strings_free(&known);
            return &all->items[i];
        }
        strings_add(&known, all->items[i].full_name);
        if (strcasecmp(all->items[i].entry->name, name) == 0 && matches++ == 0)
            found = &all->items[i];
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

static void read_signature(const struct procedure *procedure, const struct bound_step *step,
                           struct perflab_signature *signature)
{
    const struct debug_info *info = &procedure->info;
    signature->result = debug_declared(debug_type(info, procedure->entry, NULL));
    bool is_plain = signature->result.passing != PERFLAB_PASS_OTHER;
    for (const struct debug_entry *child = NULL;
         (child = debug_next_child(info, procedure->entry, child));) {
        /* The compiler's own, such as the length of a string, begin with an underscore. */
        if (!debug_is(child, "formal_parameter") || !child->name || *child->name == '_' ||
            signature->count == MAX_ARGUMENTS)
            continue;
        const struct perflab_declared declared = declared_of(info, child);
        is_plain &= declared.passing != PERFLAB_PASS_OTHER;
        signature->parameters[signature->count++] = declared;
    }
    signature->is_callable = is_plain && signature->count == step->step->argument_count;
}

/* DWARF knows no generic name. Its procedure is taken to be one of its module's that fits. */
static const struct procedure *guess_specific(const struct procedures *all,
                                              const struct bound_step *step)
{
    for (const struct procedure *one = all->items; one < all->items + all->count; one++) {
        struct perflab_signature signature = {0};
        const size_t length = one->module ? strlen(one->module) + 2 : 0;
        if (!length || strncasecmp(one->full_name, step->callee, length) != 0)
            continue;
        read_signature(one, step, &signature);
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

static void add_interface(struct strbuf *unit, const struct debug_entry *entry,
                          const struct perflab_signature *signature)
{
    const bool gives_value = signature->result.passing == PERFLAB_PASS_VALUE;
    const char *linked = entry->linkage_name ? entry->linkage_name : entry->name;
    const size_t length = strlen(entry->name);
    strbuf_format(unit, "interface\n%s %s %s",
                  gives_value ? declared_spelling(LANGUAGE_FORTRAN, signature->result) : "",
                  gives_value ? "function" : "subroutine", entry->name);
    add_argument_list(unit, signature);
    if (!starts_with(linked, entry->name) || !text_equal(linked + length, "_"))
        strbuf_format(unit, " &\n bind(C, name='%s')", linked);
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
        add_interface(unit, procedure->entry, signature);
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
    *signature = (struct perflab_signature){0};
    read_signature(procedure, step, signature);
    signature->is_callable |=
        is_hopeful && procedure->module && step->step->argument_count < signature->count;
    struct perflab_signature given = *signature;
    given.count = (unsigned)step->step->argument_count;
    if (signature->is_callable)
        add_call(unit, procedure,
                 strchr(step->callee, ':') ? strrchr(step->callee, ':') + 1
                                           : procedure->entry->name,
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
