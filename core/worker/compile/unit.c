/* A user's source as the compiler gets it: included, with the variant's macros around it. */
#include "worker/compile/glue.h"

#include "util/memory.h"
#include "util/scan.h"

void unit_add_place(struct strbuf *unit, struct place place)
{
    strbuf_format(unit, "\n#line %d \"", place.line > 0 ? place.line : 1);
    for (const char *at = place.file; *at; at++)
        strbuf_format(unit, "%s%c", is_one_of(*at, "\\\"") ? "\\" : "", *at);
    strbuf_add(unit, "\"\n");
}

static void add_include(struct strbuf *unit, struct build_context *context, const char *file)
{
    unit_add_place(unit, context->variant->file_entry->place);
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
    for (size_t i = 0; i < variant->macros.count; i++) {
        const char *name = variant->macros.items[i].name;
        strbuf_format(unit, "#define perflab_value_%s %s\n#define %s perflab_value_%s\n", name,
                      values[i], name, name);
    }
    for (size_t i = 0; source == 0 && i < variant->headers.count; i++)
        add_include(unit, context, variant->headers.items[i]);
    if (source < variant->sources.count)
        add_include(unit, context, variant->sources.items[source]);
    for (size_t i = 0; i < variant->macros.count; i++)
        add_redefinition_check(unit, &variant->macros.items[i], values[i]);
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
