/* Writes the C++ that calls a step's callee, and that makes the compiler record its signature.
 *
 * The callee may be overloaded or a template, and no source is parsed here. So the glue declares a
 * series of guesses at its type, from the most general to the most particular. Each has a lower
 * rank than the one before, and overload resolution takes the first that names exactly one
 * function. A guess that does not fit must be a substitution failure, never an error. prelude.cu
 * has the helpers.
 *
 * All of a step's glue is on one line, so that the compiler's messages point at that step's line in
 * the experiment file. */
#include "worker/compile/glue.h"

#include "protocol/elements.h"
#include "util/memory.h"
#include "util/scan.h"

extern const unsigned char prelude_source[];

enum {
    FIRST_RANK = 64,
    MOST_VARIED_POINTERS = 4
};

struct guesser {
    struct strbuf *unit;
    const struct bound_step *step;
    enum language language;
    size_t number;
    int rank;
};

static perflab_type type_of_elements(const struct bound_argument *argument)
{
    return argument->cast ? argument->cast : argument->buffer->type;
}

static void begin_guess(struct guesser *guesser)
{
    strbuf_format(guesser->unit,
                  "template <class perflab_D> PERFLAB_ANYWHERE auto perflab_find_%zu(perflab_D "
                  "perflab_d, perflab_rank<%d>) -> ",
                  guesser->number, guesser->rank--);
}

/* The overload with this many parameters. Unless `consts` is negative, buffers must go to pointers
 * to their own type, which are const by its bits. */
static void guess_overload(struct guesser *guesser, long consts)
{
    const struct bound_step *step = guesser->step;
    struct strbuf unknowns = {0}, types = {0};
    for (size_t i = 0, pointers = 0; i < step->step->argument_count; i++) {
        const struct bound_argument *argument = &step->arguments[i];
        strbuf_separate(&types, ", ");
        if (consts >= 0 && argument->kind == ARGUMENT_BUFFER) {
            strbuf_format(&types, "%s%s *", consts >> pointers++ % 63 & 1 ? "const " : "",
                          usual_spelling(guesser->language, type_of_elements(argument)));
        } else {
            strbuf_format(&unknowns, ", class perflab_A%zu", i);
            strbuf_format(&types, "perflab_A%zu", i);
        }
    }
    const int rank = guesser->rank;
    strbuf_format(guesser->unit,
                  "template <class perflab_D, class perflab_R%s> PERFLAB_ANYWHERE auto "
                  "perflab_like_%zu_%d(perflab_D, perflab_R (*)(%s)) -> perflab_R (*)(%s); ",
                  strbuf_text(&unknowns), guesser->number, rank, strbuf_text(&types),
                  strbuf_text(&types));
    begin_guess(guesser);
    strbuf_format(guesser->unit, "decltype(perflab_like_%zu_%d(perflab_d, &%s)); ", guesser->number,
                  rank, step->callee);
    strbuf_free(&unknowns);
    strbuf_free(&types);
}

struct template_guess {
    const char *integer, *later_integers;
    bool inputs_are_const, literals_are_elements;
    bool is_converted; /* the callee need not have these very types, as long as it takes them */
};

static const char *guessed_scalar(const struct guesser *guesser,
                                  const struct bound_argument *argument,
                                  struct template_guess guess)
{
    const struct bound_step *step = guesser->step;
    perflab_type element = 0;
    for (size_t i = 0; i < step->step->argument_count && !element; i++)
        if (step->arguments[i].kind == ARGUMENT_BUFFER)
            element = type_of_elements(&step->arguments[i]);
    const bool is_literal = is_one_of(*argument->text, DIGITS "-");
    if (argument->kind == ARGUMENT_STREAM)
        return "CUstream_st *";
    if (argument->cast)
        return usual_spelling(guesser->language, argument->cast);
    if (argument->is_truth)
        return "bool";
    /* A conversion should not round a real that the callee would take whole. */
    if (element && ((argument->is_real && is_floating(element) &&
                     (!guess.is_converted || guess.literals_are_elements)) ||
                    (is_literal && guess.literals_are_elements)))
        return usual_spelling(guesser->language, element);
    return argument->is_real ? "double" : guess.integer;
}

/* A template's arguments are deduced only from a whole type. */
static void guess_template(struct guesser *guesser, struct template_guess guess)
{
    const struct bound_step *step = guesser->step;
    struct strbuf types = {0}, values = {0};
    for (size_t i = 0; i < step->step->argument_count; i++) {
        const struct bound_argument *argument = &step->arguments[i];
        strbuf_separate(&types, ", ");
        const size_t start = types.length;
        if (argument->kind == ARGUMENT_BUFFER)
            strbuf_format(
                &types, "%s%s *",
                guess.inputs_are_const && argument->buffer->role == PERFLAB_INPUT ? "const " : "",
                usual_spelling(guesser->language, type_of_elements(argument)));
        else
            strbuf_add(&types, guessed_scalar(guesser, argument, guess));
        if (text_equal(strbuf_text(&types) + start, guess.integer))
            guess.integer = guess.later_integers;
        strbuf_separate(&values, ", ");
        strbuf_format(&values, "perflab_given<perflab_D, %s>()", strbuf_text(&types) + start);
    }
    begin_guess(guesser);
    strbuf_add(guesser->unit, guess.is_converted ? "" : "decltype(perflab_as<");
    if (step->step->kind == STEP_KERNEL || !values.length)
        strbuf_add(guesser->unit, "void");
    else
        strbuf_format(guesser->unit, "decltype(%s(%s))", step->callee, strbuf_text(&values));
    strbuf_format(guesser->unit, " (*)(%s)", strbuf_text(&types));
    if (!guess.is_converted)
        strbuf_format(guesser->unit, ">(perflab_d, &%s))", step->callee);
    strbuf_add(guesser->unit, "; ");
    strbuf_free(&types);
    strbuf_free(&values);
}

static bool can_spell_buffers(const struct guesser *guesser)
{
    for (size_t i = 0; i < guesser->step->step->argument_count; i++) {
        const struct bound_argument *argument = &guesser->step->arguments[i];
        const perflab_type type =
            argument->kind == ARGUMENT_BUFFER ? type_of_elements(argument) : argument->cast;
        if (guesser->language != LANGUAGE_CUDA && is_narrow_float(type))
            return false;
    }
    return true;
}

static void add_typed_guesses(struct guesser *guesser)
{
    static const char *const integers[][2] = {
        {"int", "int"},           {"unsigned long", "unsigned long"}, {"long", "long"},
        {"unsigned", "unsigned"}, {"unsigned long", "int"},           {"long", "int"}};
    const struct bound_step *step = guesser->step;
    long inputs = 0;
    size_t pointers = 0;
    for (size_t i = 0; i < step->step->argument_count; i++)
        if (step->arguments[i].kind == ARGUMENT_BUFFER)
            inputs |= (long)(step->arguments[i].buffer->role == PERFLAB_INPUT) << pointers++ % 63;
    guess_overload(guesser, inputs);
    for (long consts = 0; consts < (pointers <= MOST_VARIED_POINTERS ? 1 << pointers : 1); consts++)
        if (consts != inputs)
            guess_overload(guesser, consts);
    for (size_t i = 0; i < 4 * COUNT_OF(integers); i++)
        guess_template(guesser, (struct template_guess){integers[i / 4][0], integers[i / 4][1],
                                                        !(i & 1), i & 2, false});
    if (step->step->kind == STEP_FUNCTION && step->step->argument_count)
        for (int i = 0; i < 2; i++)
            guess_template(guesser, (struct template_guess){"int", "int", false, i, true});
}

static void add_search(struct strbuf *unit, const struct bound_step *step, size_t number,
                       enum language language)
{
    struct guesser guesser = {unit, step, language, number, FIRST_RANK};
    begin_guess(&guesser);
    strbuf_format(unit, "decltype(perflab_only(perflab_d, &%s)); ", step->callee);
    guess_overload(&guesser, -1);
    if (can_spell_buffers(&guesser))
        add_typed_guesses(&guesser);
    strbuf_format(unit,
                  "PERFLAB_ANYWHERE int perflab_find_%zu(int, perflab_rank<0>); "
                  "typedef decltype(perflab_find_%zu(0, perflab_rank<%d>())) perflab_type_%zu; "
                  "static_assert(perflab_table<perflab_type_%zu>::perflab_is_found, \"no one "
                  "function %s fits these arguments; check their number, give a template all of "
                  "its arguments, or name a type as in f32(x)\"); ",
                  number, number, FIRST_RANK, number, number, step->step->callee);
}

#define EXPORTED "extern \"C\" __attribute__((visibility(\"default\"))) "

/* By its name, so that default arguments apply. */
static void add_call(struct strbuf *unit, const struct bound_step *step, size_t number)
{
    struct strbuf call = {0};
    strbuf_format(&call, "%s(", step->callee);
    for (size_t i = 0; i < step->step->argument_count; i++)
        strbuf_format(&call, "%sperflab_take<perflab_F, %zu>(perflab_a)", i ? ", " : "", i);
    strbuf_add(&call, ")");
    if (!step->step->argument_count) {
        strbuf_clear(&call);
        strbuf_format(&call, "perflab_F(&%s)()", step->callee);
    }
    strbuf_format(unit,
                  "template <class perflab_F> static inline auto perflab_try_%zu(void *const "
                  "*perflab_a, void *perflab_r, perflab_rank<1>) -> decltype(void(%s), "
                  "perflab_truth<true>()) { (void)perflab_a; (void)(%s, "
                  "perflab_keeper{perflab_r}); return {}; } "
                  "template <class perflab_F> static inline perflab_truth<false> "
                  "perflab_try_%zu(void *const *, void *, perflab_rank<0>) { return {}; } ",
                  number, strbuf_text(&call), strbuf_text(&call), number);
    strbuf_format(unit,
                  EXPORTED "void perflab_call_%zu(void *const *perflab_a, void *perflab_r) { "
                           "perflab_try_%zu<perflab_type_%zu>(perflab_a, perflab_r, "
                           "perflab_rank<1>()); } "
                           "typedef decltype(perflab_try_%zu<perflab_type_%zu>(0, 0, "
                           "perflab_rank<1>())) perflab_callable_%zu; ",
                  number, number, number, number, number, number);
    strbuf_free(&call);
}

const char *cpp_kernel_address(struct build_context *context, size_t step)
{
    return arena_format(&context->arena, "static_cast<perflab_type_%zu>(&%s)", step,
                        context->bound->steps[step].callee);
}

static void add_step(struct strbuf *unit, struct build_context *context, size_t number)
{
    const struct bound_step *step = &context->bound->steps[number];
    unit_add_place(unit, step->step->entry->place);
    add_search(unit, step, number, context->variant->language);
    if (step->step->kind == STEP_FUNCTION)
        add_call(unit, step, number);
    else
        strbuf_format(unit, "typedef perflab_truth<false> perflab_callable_%zu; ", number);
    strbuf_format(unit,
                  "extern \"C\" { PERFLAB_TABLE perflab_signature perflab_signature_%zu = "
                  "perflab_table<perflab_type_%zu>::perflab_fill(%zu, "
                  "perflab_callable_%zu::perflab_is_true); }\n",
                  number, number, number, number);
    if (step->step->kind != STEP_KERNEL)
        return;
    strbuf_add(unit, "#ifndef __CUDACC_RTC__");
    unit_add_place(unit, step->step->entry->place);
    strbuf_format(unit,
                  EXPORTED "int perflab_kernel_%zu(cudaFunction_t *perflab_f) { return "
                           "cudaGetFuncBySymbol(perflab_f, (const void *)%s); }\n#endif\n",
                  number, cpp_kernel_address(context, number));
}

static void add_symbol(struct strbuf *unit, const struct definition *symbol, size_t number)
{
    const struct place place = expression_entry(symbol->value)->place;
    unit_add_place(unit, place);
    strbuf_format(unit, "typedef decltype(%s) perflab_variable_%zu;\n#ifndef __CUDACC_RTC__",
                  symbol->name, number);
    unit_add_place(unit, place);
    strbuf_format(unit,
                  EXPORTED "int perflab_symbol_%zu(void **perflab_at, size_t *perflab_size) { "
                           "*perflab_size = sizeof %s; return cudaGetSymbolAddress(perflab_at, "
                           "%s); }\n#endif\n",
                  number, symbol->name, symbol->name);
}

char *cpp_unit(struct build_context *context)
{
    const struct variant_spec *variant = context->variant;
    struct strbuf unit = {0};
    unit_silence_warnings(&unit);
    strbuf_format(&unit, "%s#ifndef __CUDACC__\n#pragma GCC diagnostic pop\n#endif\n",
                  variant->step_count ? (const char *)prelude_source : "");
    unit_add_type_headers(&unit, context);
    unit_add_source(&unit, context, 0);
    unit_silence_warnings(&unit);
    for (size_t i = 0; i < variant->step_count; i++)
        if (variant->steps[i].kind != STEP_ZERO)
            add_step(&unit, context, i);
    for (size_t i = 0; variant->language == LANGUAGE_CUDA && i < variant->symbols.count; i++)
        add_symbol(&unit, &variant->symbols.items[i], i);
    unit_add_statements(&unit, context);
    return strbuf_take(&unit);
}
