/* Writes perflab_statements, as glue.h describes it, in C, C++ or CUDA.
 *
 * The user's lines are copied as they are, under #line directives. Each bound name is a local
 * variable that is loaded again before every key. So the compiler cannot move work that depends
 * only on those names out of `run`, and a key that changes one does not change it for the next. */
#include "worker/compile/glue.h"

#include "util/memory.h"

#define UNUSED "__attribute__((unused))"
#define IF_EXCEPTIONS "#if defined __cpp_exceptions && __cplusplus >= 201103L\n"

/* C would let these pass, and then pass arguments of the wrong types. */
static void refuse_mistaken_calls(struct strbuf *unit)
{
    static const char *const warnings[] = {"implicit-function-declaration",
                                           "incompatible-pointer-types", "int-conversion"};
    for (size_t i = 0; i < COUNT_OF(warnings); i++)
        strbuf_format(unit, "#pragma GCC diagnostic error \"-W%s\"\n", warnings[i]);
}

static bool is_variable(const struct bound_name *name)
{
    return name->use <= USE_TEXT;
}

static const char *element_spelling(enum language language, perflab_type type)
{
    return type == PERFLAB_BF16 && language != LANGUAGE_CUDA ? "unsigned short"
                                                             : usual_spelling(language, type);
}

static void add_type(struct strbuf *unit, enum language language, const struct bound_name *name)
{
    if (name->use == USE_STREAM)
        strbuf_add(unit, "struct CUstream_st *");
    else if (name->use == USE_TEXT)
        strbuf_add(unit, "const char *");
    else
        strbuf_format(unit, "%s %s", element_spelling(language, name->type),
                      name->use == USE_BUFFER ? "*" : "");
}

static void add_declaration(struct strbuf *unit, enum language language,
                            const struct bound_name *name, size_t number)
{
    const char *word = name->name;
    strbuf_format(unit, "#ifdef %s", word);
    unit_add_place(unit, name->place);
    strbuf_format(unit,
                  "#error %s is also a macro of the source or of a header; rename it in this file\n"
                  "#endif",
                  word);
    unit_add_place(unit, name->place);
    if (name->use == USE_MACRO) {
        strbuf_format(unit, "#define %s %s\n", word, name->text);
        return;
    }
    if (name->use == USE_CONSTANT && language == LANGUAGE_C && name->type == PERFLAB_I32) {
        strbuf_format(unit, "enum { %s = %s };\n", word, name->text);
        return;
    }
    /* A const integer is a constant expression in C++98 too. */
    const bool needs_constexpr =
        language == LANGUAGE_CUDA || (language == LANGUAGE_CPP && is_floating(name->type));
    strbuf_add(unit, name->use == USE_TYPE       ? "typedef "
                     : name->use != USE_CONSTANT ? ""
                     : needs_constexpr           ? "static constexpr "
                                                 : "static const ");
    add_type(unit, language, name);
    strbuf_format(unit, "%s " UNUSED, word);
    if (name->use == USE_CONSTANT)
        strbuf_format(unit, " = %s", name->text);
    /* Setup may declare a variable of its own with this name. */
    if (is_variable(name))
        strbuf_format(unit, "; __typeof__(%s) *const perflab_%zu = &%s", word, number, word);
    strbuf_add(unit, ";\n");
}

static void add_loads(struct strbuf *unit, const struct bound_names *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (is_variable(&names->items[i]))
            strbuf_format(unit, "*perflab_%zu = *(__typeof__(*perflab_%zu) *)perflab_values[%zu]; ",
                          i, i, i);
}

/* The semicolon is for a last statement that lacks its own. */
static void add_key(struct strbuf *unit, const struct entry *key)
{
    if (!key)
        return;
    unit_add_place(unit, key->place);
    strbuf_format(unit, "%s\n", key->value);
    unit_add_place(unit, key->place);
    strbuf_add(unit, "; ");
}

static void add_loop(struct strbuf *unit, const struct bound_variant *bound)
{
    const struct bound_names *names = &bound->names;
    strbuf_add(unit, "for (;;) { const int perflab_key = perflab_next(perflab_context); ");
    add_loads(unit, names);
    for (int key = KEY_STAGE; key < STATEMENT_KEY_COUNT; key++) {
        if (!bound->variant->statements[key])
            continue;
        strbuf_format(unit, "if (perflab_key == %d) do {", key);
        add_key(unit, bound->variant->statements[key]);
        strbuf_add(unit, "} while (0); ");
    }
    for (size_t i = 0; i < names->count; i++)
        if (names->items[i].is_result)
            strbuf_format(unit, "*(double *)perflab_values[%zu] = *perflab_%zu; ", i, i);
    strbuf_format(unit, "if (perflab_key == %d) break; } ", KEY_TEARDOWN);
}

/* Exceptions are reported by a terminate handler, and not caught. Across a call that could lead to
 * a catch or a destructor, g++ keeps a variable of setup's in an integer register, even a float. A
 * loop in `run` that updates it would then take several times as long. */
static void add_terminate_handler(struct strbuf *unit, struct place place)
{
    strbuf_add(unit, IF_EXCEPTIONS "#include <exception>");
    unit_add_place(unit, place);
    strbuf_add(unit,
               "namespace { void (*perflab_report)(const char *); "
               "struct perflab_handler { "
               "std::terminate_handler earlier = std::set_terminate(handle); "
               "~perflab_handler() { std::set_terminate(earlier); } "
               "static void handle(); } perflab_handling; "
               "void perflab_handler::handle() { "
               "if (perflab_report && std::current_exception()) try { throw; } "
               "catch (const std::exception &perflab_e) { perflab_report(perflab_e.what()); } "
               "catch (const char *perflab_e) { perflab_report(perflab_e); } "
               "catch (...) { perflab_report(\"of an unknown type\"); } "
               "perflab_handling.earlier(); } }\n#endif\n");
}

void unit_add_statements(struct strbuf *unit, const struct build_context *context)
{
    const struct bound_variant *bound = context->bound;
    const enum language language = context->variant->language;
    if (!has_statements(context->variant))
        return;
    unit_add_place(unit, context->variant->place);
    if (context->standard_headers == HEADERS_AFTER_SOURCE)
        unit_add_standard_headers(unit, context);
    if (language == LANGUAGE_C)
        refuse_mistaken_calls(unit);
    else
        add_terminate_handler(unit, context->variant->place);
    strbuf_format(unit,
                  "struct CUstream_st;\n"
                  "%s__attribute__((visibility(\"default\"))) void perflab_statements("
                  "void *const *perflab_values " UNUSED ", const void *perflab_sizes " UNUSED
                  ", int (*perflab_next)(void *), void (*perflab_fail)(const char *) " UNUSED
                  ", void *perflab_context)\n" IF_EXCEPTIONS
                  "noexcept { perflab_report = perflab_fail;\n"
                  "#else\n{\n#endif\n",
                  language == LANGUAGE_C ? "" : "extern \"C\" ");
    for (size_t i = 0; i < bound->names.count; i++)
        add_declaration(unit, language, &bound->names.items[i], i);
    add_loads(unit, &bound->names);
    strbuf_add(unit, "{");
    add_key(unit, context->variant->statements[KEY_SETUP]);
    add_loop(unit, bound);
    strbuf_add(unit, "} }\n");
}
