/* A user's source as the compiler gets it: included, with the variant's macros around it. */
#include "worker/compile/glue.h"

#include "protocol/elements.h"
#include "util/memory.h"
#include "util/scan.h"

static void add_directive(struct strbuf *unit, const char *name, struct place place)
{
    strbuf_format(unit, "\n#%s %d \"", name, place.line > 0 ? place.line : 1);
    for (const char *at = place.file; *at; at++)
        strbuf_format(unit, "%s%c", is_one_of(*at, "\\\"") ? "\\" : "", *at);
    strbuf_add(unit, "\"\n");
}

void unit_add_place(struct strbuf *unit, struct place place)
{
    add_directive(unit, "line", place);
}

void unit_add_line_marker(struct strbuf *unit, struct place place)
{
    add_directive(unit, "", place);
}

void unit_add_standard_headers(struct strbuf *unit, const struct build_context *context)
{
    const bool is_c = context->variant->language == LANGUAGE_C;
    struct strings headers = strings_split(
        is_c ? "math.h stdbool.h stddef.h stdint.h stdio.h stdlib.h string.h"
             : "math.h stdint.h stdio.h stdlib.h string.h algorithm numeric stdexcept vector",
        " ");
    for (size_t i = 0; is_c && i < context->bound->names.count; i++)
        if (element_type(context->bound->names.items[i].type)->lanes > 1)
            add_once(&headers, "complex.h");
    for (size_t i = 0; i < headers.count; i++)
        strbuf_format(unit, "#include <%s>\n", headers.items[i]);
    strings_free(&headers);
}

static void add_include(struct strbuf *unit, struct build_context *context, const char *file)
{
    unit_add_place(unit, context->variant->file_entry->place);
    if (is_on_include_path(file))
        strbuf_format(unit, "#include %s\n", file);
    else
        strbuf_format(unit, "#include \"%s\"\n", build_path(context, file));
}

/* A compiler only warns of a redefinition, or not even that after an #undef; every configuration
 * would then be the same code. So a macro stands for a second one, and must still follow it. */
static void add_redefinition_check(struct strbuf *unit, const struct definition *macro,
                                   const char *value)
{
    const char *name = macro->name;
    const struct place place = expression_entry(macro->value)->place;
    strbuf_format(unit, "#undef perflab_value_%s\n#define perflab_value_%s 20011", name, name);
    unit_add_place(unit, place);
    strbuf_format(unit, "#if defined %s && %s + 0 != 20011", name, name);
    unit_add_place(unit, place);
    strbuf_format(unit, "#error " REDEFINITION "\n#endif\n", name, name);
    strbuf_format(unit, "#undef perflab_value_%s\n#define perflab_value_%s %s\n", name, name,
                  value);
}

void unit_add_source(struct strbuf *unit, struct build_context *context, size_t source)
{
    const struct variant_spec *variant = context->variant;
    const char *const *values = context->bound->macro_values;
    if (source == 0 && context->standard_headers == HEADERS_BEFORE_SOURCE)
        unit_add_standard_headers(unit, context);
    for (size_t i = 0; i < variant->macros.count; i++) {
        const char *name = variant->macros.items[i].name;
        strbuf_format(unit, "#define perflab_value_%s %s\n#define %s perflab_value_%s\n", name,
                      values[i], name, name);
    }
    for (size_t i = 0; source == 0 && i < variant->headers.count; i++)
        add_include(unit, context, variant->headers.items[i]);
    if (source < variant->sources.count &&
        language_of(variant->sources.items[source]) != LANGUAGE_FORTRAN)
        add_include(unit, context, variant->sources.items[source]);
    for (size_t i = 0; i < variant->macros.count; i++)
        add_redefinition_check(unit, &variant->macros.items[i], values[i]);
}

const char *usual_spelling(enum language language, perflab_type type)
{
    return type == PERFLAB_I64   ? "long"
           : type == PERFLAB_U64 ? "unsigned long"
                                 : type_in(language, type);
}

static bool names_type(const struct bound_variant *bound, const char *type)
{
    const enum language language = bound->variant->language;
    bool is_named = false;
    for (size_t i = 0; i < bound->variant->macros.count; i++)
        is_named |= strstr(bound->macro_values[i], type) != NULL;
    for (const struct bound_step *step = bound->steps;
         step < bound->steps + bound->variant->step_count; step++) {
        is_named |= strstr(step->callee, type) != NULL;
        for (size_t i = 0; step->arguments && i < step->step->argument_count; i++)
            is_named |= language == LANGUAGE_CPP && step->arguments[i].buffer &&
                        strstr(type_in(language, step->arguments[i].buffer->type), type);
    }
    for (size_t i = 0; i < bound->names.count; i++)
        is_named |= bound->names.items[i].type &&
                    strstr(type_in(language, bound->names.items[i].type), type);
    return is_named;
}

/* A source that takes its type from a macro or a template may not include that type's header. */
void unit_add_type_headers(struct strbuf *unit, const struct build_context *context)
{
    static const char *const headers[][2] = {{"__half", "cuda_fp16.h"},
                                             {"__nv_bfloat16", "cuda_bf16.h"},
                                             {"__nv_fp8", "cuda_fp8.h"},
                                             {"std::complex", "complex"}};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (names_type(context->bound, headers[i][0]))
            strbuf_format(unit, "#include <%s>\n", headers[i][1]);
}

void unit_silence_warnings(struct strbuf *unit)
{
    static const char *const warnings[] = {"pragmas",
                                           "unknown-warning-option",
                                           "old-style-cast",
                                           "zero-as-null-pointer-constant",
                                           "missing-declarations",
                                           "missing-prototypes",
                                           "redundant-decls",
                                           "cast-qual",
                                           "conversion",
                                           "effc++",
                                           "missing-field-initializers",
                                           "pedantic",
                                           "useless-cast",
                                           "everything"};
    strbuf_add(unit, "#ifndef __CUDACC__\n#pragma GCC diagnostic push\n");
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        strbuf_format(unit, "#pragma GCC diagnostic ignored \"-W%s\"\n", warnings[i]);
    strbuf_add(unit, "#endif\n");
}
