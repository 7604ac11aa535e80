/* Macros, calls and their arguments, for one case. */
#include "spec/binding.h"

#include "protocol/elements.h"
#include "spec/reader.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/strbuf.h"

#include <math.h>
#include <strings.h>

#define UNITS "f32 f64 f64_tensor tf32 bf16 f16 sfu i32 fp8 int8"

const char *type_in(enum language language, perflab_type type)
{
    const struct element_type *row = element_type(type);
    return language == LANGUAGE_CUDA      ? row->cuda
           : language == LANGUAGE_CPP     ? row->cpp
           : language == LANGUAGE_OPENCL  ? row->opencl
           : language == LANGUAGE_FORTRAN ? row->fortran
                                          : row->c;
}

bool is_integer_literal(const char *text)
{
    text += *text == '-';
    return *text && !text[strspn(text, DIGITS)];
}

/* A real keeps a point, so that 1 / ALPHA is no integer division. */
const char *source_text(struct scope *scope, struct operand value)
{
    const enum language language = scope->variant->language;
    if (value.text)
        return type_named(value.text) ? type_in(language, type_named(value.text)) : value.text;
    if (isinf(value.number))
        return language == LANGUAGE_FORTRAN ? (value.number > 0 ? "huge(1d0)" : "(-huge(1d0))")
                                            : (value.number > 0 ? "(1.0 / 0.0)" : "(-1.0 / 0.0)");
    const struct short_text digits = exact_text(value.number);
    const bool lacks_point = value.is_real && !strpbrk(digits.text, ".e");
    char *text = (char *)arena_format(&scope->arena, "%s%s", digits.text, lacks_point ? ".0" : "");
    if (language != LANGUAGE_FORTRAN || !strpbrk(text, ".e"))
        return text;
    /* Fortran would round it to single precision. */
    char *exponent = strchr(text, 'e');
    if (exponent)
        *exponent = 'd';
    return exponent ? text : arena_format(&scope->arena, "%sd0", text);
}

static const char *bind_source_value(struct scope *scope, const struct expression *expression)
{
    struct operand value;
    const char *name = expression_lone_name(expression);
    if (name && !scope_has_value(scope, name) && type_named(name))
        return type_in(scope->variant->language, type_named(name));
    if (!scope_evaluate(scope, expression, &value) ||
        (!value.text && isnan(scope_number(scope, expression))))
        return "";
    const char *text = expression_entry(expression)->value;
    if (!value.text && !value.is_real && fabs(value.number) >= EXACT_INTEGERS) {
        if (!is_integer_literal(text))
            SCOPE_FAULT(
                scope, expression,
                "%.80s is 2^53 or more, where expressions are rounded; write its digits there",
                text);
        return text;
    }
    return source_text(scope, value);
}

static const char *bind_macro(struct scope *scope, const struct definition *macro)
{
    static char *c_types[] = {"float", "double", "int", "unsigned", "long", "short", "char"};
    const char *name = expression_lone_name(macro->value);
    const struct entry *entry = expression_entry(macro->value);
    const bool is_unknown = name && !scope_has_value(scope, name) && !type_named(name);
    if (is_unknown &&
        strings_find(&(struct strings){c_types, COUNT_OF(c_types)}, entry->value) >= 0)
        return entry->value;
    const size_t before = scope->diagnostics->raised;
    const char *value = bind_source_value(scope, macro->value);
    if (is_unknown && scope->diagnostics->raised > before)
        SCOPE_FAULT(scope, macro->value,
                    "a macro needs a value: write %s=1, or %s='WORD' for a word", macro->name,
                    macro->name);
    return value;
}

static bool knows_all_names(const struct scope *scope, const struct expression *expression)
{
    const struct strings *names = expression_names(expression);
    for (size_t i = 0; i < names->count; i++)
        if (!scope_has_value(scope, names->items[i]) && !strchr(names->items[i], '.'))
            return false;
    return true;
}

/* Replaces the names that we know, as in Sum<real>, and leaves the rest to the compiler. */
static void add_substituted(struct strbuf *to, struct scope *scope, const struct step *step,
                            const char *text)
{
    for (const char *at = text; *at;) {
        const size_t length = is_one_of(*at, NAME_CHARACTERS) ? strspn(at, NAME_CHARACTERS) : 1;
        char *word = (char *)arena_format(&scope->arena, "%.*s", (int)length, at);
        const bool is_qualified = (at > text && at[-1] == ':') || at[length] == ':';
        const char *replacement = word;
        if (is_identifier(word) && !is_qualified && !is_one_of(*skip_blanks(at + length), "<(") &&
            (scope_has_value(scope, word) || type_named(word))) {
            const struct entry entry = {step->entry->key, word, step->entry->place, false};
            struct expression *name = expression_parse(&entry, scope->diagnostics);
            replacement = name ? bind_source_value(scope, name) : word;
            expression_free(name);
        }
        strbuf_add(to, replacement);
        at += length;
    }
}

static const char *bind_callee(struct scope *scope, const struct step *step)
{
    if (!step->is_template)
        return step->callee;
    struct strbuf text = {0};
    strbuf_format(&text, "%s<", step->callee);
    for (size_t i = 0; i < step->template_argument_count; i++) {
        const struct template_argument *argument = &step->template_arguments[i];
        strbuf_add(&text, i ? ", " : "");
        if (argument->value && knows_all_names(scope, argument->value))
            strbuf_add(&text, bind_source_value(scope, argument->value));
        else
            add_substituted(&text, scope, step, argument->text);
    }
    strbuf_format(&text, ">%s", step->after_template);
    return arena_adopt(&scope->arena, strbuf_take(&text));
}

/* NULL while undecided, and after a mistake. */
static struct bound_buffer *bind_buffer_name(struct scope *scope,
                                             const struct expression *expression)
{
    const char *name = expression_lone_name(expression);
    struct bound_buffer *buffer = name ? scope_buffer(scope, name) : NULL;
    if (!buffer && (!name || scope_has_own_value(scope, name) ||
                    (!scope->is_open && scope_has_value(scope, name))))
        SCOPE_FAULT(scope, expression, "%.80s is not a buffer",
                    expression_entry(expression)->value);
    else if (!buffer)
        scope_refuse_name(scope, expression, name);
    return buffer;
}

/* True if the name settles what the argument is. */
static bool bind_named_argument(struct scope *scope, const struct expression *expression,
                                struct bound_argument *bound)
{
    const char *name = expression_lone_name(expression);
    struct bound_buffer *buffer = scope_buffer(scope, name);
    const bool is_own_buffer = buffer && buffer->declared;
    if (is_own_buffer && scope_has_own_value(scope, name)) {
        SCOPE_FAULT(scope, expression,
                    "%s is both a buffer and a value; write buffer.%s or param.%s", name, name,
                    name);
        return true;
    }
    if (!is_own_buffer && scope_has_value(scope, name)) {
        bound->hides_buffer = buffer;
        return false;
    }
    bound->buffer = buffer;
    bound->is_truth = !buffer && (text_equal(name, "true") || text_equal(name, "false"));
    bound->number = text_equal(name, "true");
    bound->kind = buffer                                                    ? ARGUMENT_BUFFER
                  : bound->is_truth                                         ? ARGUMENT_NUMBER
                  : text_equal(name, "null") || text_equal(name, "nullptr") ? ARGUMENT_NULL
                  : text_equal(name, "stream")                              ? ARGUMENT_STREAM
                                                                            : ARGUMENT_UNDECIDED;
    if (bound->kind == ARGUMENT_STREAM && !scope->variant->is_gpu)
        SCOPE_FAULT(scope, expression, "a cpu/ variant has no stream");
    return bound->kind != ARGUMENT_UNDECIDED;
}

static struct bound_argument bind_argument(struct scope *scope, const struct argument *argument)
{
    const struct expression *expression = argument->value;
    struct bound_argument bound = {.text = expression_entry(expression)->value,
                                   .cast = argument->cast ? scope_type(scope, argument->cast) : 0};
    struct operand value;
    if ((expression_lone_name(expression) && bind_named_argument(scope, expression, &bound)) ||
        !scope_evaluate(scope, expression, &value))
        return bound;
    bound.kind = ARGUMENT_NUMBER;
    bound.is_truth =
        value.text && (!strcasecmp(value.text, "true") || !strcasecmp(value.text, "false"));
    bound.number =
        bound.is_truth ? !strcasecmp(value.text, "true") : scope_number(scope, expression);
    bound.is_real = value.is_real || bound.number != floor(bound.number);
    /* The largest integers round up to what their type cannot hold. */
    const double held =
        fabs(bound.number) > EXACT_INTEGERS ? nextafter(bound.number, 0) : bound.number;
    if (bound.cast && !isnan(held) && !type_holds(bound.cast, held))
        SCOPE_FAULT(scope, expression, "%.80s is %s, which does not fit %s", bound.text,
                    exact_text(bound.number).text, type_name(bound.cast));
    return bound;
}

static uint64_t bind_extent(struct scope *scope, const struct expression *expression,
                            const char *what, double least, double most)
{
    const double extent = expression ? scope_whole(scope, expression, what, least, most) : NAN;
    return isnan(extent) ? 0 : (uint64_t)extent;
}

static void bind_launch(struct scope *scope, const struct step *step, struct bound_step *bound)
{
    for (size_t i = 0; i < 3; i++) {
        bound->grid.blocks[i] = bind_extent(scope, step->grid.along[i], "a grid's size", 1, 0x1p53);
        bound->grid.threads[i] =
            bind_extent(scope, step->block.along[i], "a block's size", 1, INT32_MAX);
        bound->cluster[i] =
            bind_extent(scope, step->cluster.along[i], "a cluster's size", 1, UINT16_MAX);
    }
    bound->grid.shared_bytes =
        bind_extent(scope, step->shared_bytes, "the shared memory", 0, INT32_MAX);
}

static struct bound_buffer *bind_target(struct scope *scope, const struct expression *name)
{
    struct bound_buffer *buffer = bind_buffer_name(scope, name);
    if (buffer && buffer->role == PERFLAB_INPUT)
        SCOPE_FAULT(scope, name, "%s is an input, which must stay as it is", buffer->name);
    return buffer;
}

static struct bound_step bind_step(struct scope *scope, const struct step *step)
{
    struct bound_step bound = {.step = step, .callee = bind_callee(scope, step)};
    if (step->kind == STEP_ZERO) {
        bound.target = bind_target(scope, step->arguments[0].value);
        const double all = bound.target && bound.target->is_sized
                               ? (double)shape_count(&bound.target->shape)
                               : NAN;
        bound.zeroed_count =
            step->argument_count == 1
                ? all
                : scope_whole(scope, step->arguments[1].value, "the count", 0, all);
        return bound;
    }
    bind_launch(scope, step, &bound);
    bound.arguments = arena_take(&scope->arena, step->argument_count, sizeof *bound.arguments);
    for (size_t i = 0; i < step->argument_count; i++)
        bound.arguments[i] = bind_argument(scope, &step->arguments[i]);
    bound.target = step->result ? bind_target(scope, step->result) : NULL;
    if (bound.target && bound.target->is_sized && !shape_count(&bound.target->shape))
        SCOPE_FAULT(scope, step->result, "%s has no room for the result", bound.target->name);
    return bound;
}

static const char *bind_unit(struct scope *scope, const struct expression *name)
{
    const char *word = scope_word(scope, name);
    struct strings units = strings_split(UNITS, " ");
    const long index = word ? strings_find_any_case(&units, word) : -1;
    if (word && index < 0)
        diagnose_unknown(scope->diagnostics, expression_entry(name)->place,
                         expression_entry(name)->key, "unit", word, &units);
    const char *unit = index < 0 ? NULL : arena_copy(&scope->arena, units.items[index]);
    strings_free(&units);
    return unit;
}

static struct bound_buffer **buffer_list(struct scope *scope, size_t count)
{
    return arena_take(&scope->arena, count, sizeof(struct bound_buffer *));
}

struct bound_variant bind_variant(struct scope *scope)
{
    const struct variant_spec *variant = scope->variant;
    struct bound_variant bound = {
        .variant = variant,
        .macro_values = arena_take(&scope->arena, variant->macros.count, sizeof(char *)),
        .steps = arena_take(&scope->arena, variant->step_count, sizeof *bound.steps),
        .symbols = buffer_list(scope, variant->symbols.count),
        .zeroed = buffer_list(scope, variant->zeroed.count),
        .scratch = arena_take(&scope->arena, variant->scratch.count, sizeof *bound.scratch),
        .unit = variant->unit ? bind_unit(scope, variant->unit) : NULL};
    for (size_t i = 0; i < variant->scratch.count; i++)
        bound.scratch[i] = bind_data(scope, &variant->scratch.items[i]);
    for (size_t i = 0; i < variant->macros.count; i++)
        bound.macro_values[i] = bind_macro(scope, &variant->macros.items[i]);
    for (size_t i = 0; i < variant->symbols.count; i++)
        bound.symbols[i] = bind_buffer_name(scope, variant->symbols.items[i].value);
    for (size_t i = 0; i < variant->zeroed.count; i++) {
        const struct expression *name = variant->zeroed.items[i].value;
        bound.zeroed[i] = bind_target(scope, name);
        if (bound.zeroed[i] && bound.zeroed[i]->role == PERFLAB_IN_OUT)
            SCOPE_FAULT(scope, name, "%s is in-out, so every call starts from its fill",
                        bound.zeroed[i]->name);
    }
    for (size_t i = 0; i < variant->step_count; i++)
        bound.steps[i] = bind_step(scope, &variant->steps[i]);
    bound.names = bind_statement_names(scope);
    return bound;
}

bool meets_requirement(struct scope *scope)
{
    const struct variant_spec *variant = scope->variant;
    if (!variant->require)
        return true;
    scope_restart(scope, variant, true);
    const bool is_met = scope_number(scope, variant->require) != 0;
    scope_restart(scope, variant, false);
    return is_met;
}
