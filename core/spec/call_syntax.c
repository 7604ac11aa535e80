/* KERNEL<T...><<<GRID, BLOCK, SHARED>>>(ARGS), BUFFER = FUNCTION(ARGS) and zero(BUFFER, COUNT). */
#include "spec/reader.h"

#include <stdlib.h>
#include <strings.h>

#define KERNEL_FORM "KERNEL<<<GRID, BLOCK>>>(ARGUMENTS)"

/* What stands between the bracket at `opening` and the one that closes it, if that ends the text.
 */
static const char *whole_bracket(const struct reader *reader, const char *opening)
{
    const char *closing = *opening == '(' ? closing_bracket(opening) : NULL;
    return closing && !closing[1] ? keep_text(reader, opening + 1, (size_t)(closing - opening - 1))
                                  : NULL;
}

static bool read_extent_list(const struct reader *reader, const char *list, struct extents *extents)
{
    const struct strings items = read_items(reader, list, "(");
    if (items.count < 1 || items.count > 3)
        return MISREAD(reader, "(%.80s) must have one, two or three sizes", list);
    for (size_t i = 0; i < items.count; i++)
        extents->along[i] = read_expression(reader, items.items[i]);
    return true;
}

static bool read_extents(const struct reader *reader, const char *text, struct extents *extents)
{
    const char *list =
        whole_bracket(reader, starts_with(text, "dim3") ? skip_blanks(text + 4) : text);
    return read_extent_list(reader, list ? list : text, extents);
}

static bool read_configuration(const struct reader *reader, const char *text, struct step *step)
{
    const struct strings items = read_items(reader, text, "(");
    const bool names_stream = items.count == 4 && (strcasecmp(items.items[3], "stream") == 0 ||
                                                   text_equal(items.items[3], "0"));
    if (items.count < 2 || (items.count > 3 && !names_stream))
        return MISREAD(reader, "<<< >>> takes GRID, BLOCK and perhaps SHARED bytes; a grid or a "
                               "block of several sizes stands in brackets, as in (32, 8)");
    step->shared_bytes = items.count > 2 ? read_expression(reader, items.items[2]) : NULL;
    return read_extents(reader, items.items[0], &step->grid) &&
           read_extents(reader, items.items[1], &step->block);
}

static bool read_launch_options(const struct reader *reader, const char *at, struct step *step)
{
    while (*(at += strspn(at, BLANKS ",;"))) {
        const char *word = keep_text(reader, at, strspn(at, LETTERS));
        const char *rest = skip_blanks(at + strlen(word));
        const char *closing = *rest == '(' ? closing_bracket(rest) : NULL;
        const bool is_cluster = strcasecmp(word, "cluster") == 0 && closing;
        if (step->kind != STEP_KERNEL || !(is_cluster || strcasecmp(word, "cooperative") == 0))
            return MISREAD(reader,
                           "'%.80s' cannot follow the arguments; only cluster(X, Y, Z) and "
                           "cooperative can, after a kernel's",
                           at);
        step->is_cooperative |= !is_cluster;
        if (is_cluster &&
            !read_extent_list(reader, keep_text(reader, rest + 1, (size_t)(closing - rest - 1)),
                              &step->cluster))
            return false;
        at = is_cluster ? closing + 1 : rest;
    }
    return true;
}

static struct argument read_argument(const struct reader *reader, const char *text)
{
    const char *word = keep_text(reader, text, strspn(text, NAME_CHARACTERS));
    const char *inside =
        is_identifier(word) && !is_expression_function(word) && strcasecmp(word, "not") != 0
            ? whole_bracket(reader, skip_blanks(text + strlen(word)))
            : NULL;
    return (struct argument){inside ? read_lone_name(reader, word, "a type") : NULL,
                             read_expression(reader, inside ? inside : text)};
}

static bool read_arguments(const struct reader *reader, const char *opening, struct step *step)
{
    const char *closing = *opening == '(' ? closing_bracket(opening) : NULL;
    if (!closing)
        return MISREAD(reader, "%s",
                       *opening == '(' ? "the ( of the arguments is not closed"
                                       : "write FUNCTION(ARGUMENTS) or " KERNEL_FORM);
    const struct strings items =
        read_items(reader, keep_text(reader, opening + 1, (size_t)(closing - opening - 1)), "(");
    if (items.count > MAX_ARGUMENTS)
        return MISREAD(reader, "has more arguments than the limit of %d", MAX_ARGUMENTS);
    for (size_t i = 0; i < items.count; i++)
        *ADD_TO(reader, step->arguments, step->argument_count) =
            read_argument(reader, items.items[i]);
    return read_launch_options(reader, closing + 1, step);
}

/* One that is no expression, such as `unsigned int`, is the compiler's to read. */
static struct template_argument read_template_argument(const struct reader *reader,
                                                       const char *text)
{
    struct diagnostics ignored = {0};
    struct reader quiet = *reader;
    quiet.diagnostics = &ignored;
    const struct template_argument argument = {text, read_expression(&quiet, text)};
    free(diagnostics_take(&ignored));
    return argument;
}

/* Gives what follows it, or NULL. */
static const char *read_callee(const struct reader *reader, const char *at, struct step *step)
{
    const size_t length = strspn(at, NAME_CHARACTERS ":");
    step->callee = keep_text(reader, at, length);
    step->after_template = "";
    if (!is_one_of(*at, LETTERS "_:"))
        return (void)MISREAD(reader, "write FUNCTION(ARGUMENTS) or " KERNEL_FORM), NULL;
    at = skip_blanks(at + length);
    step->is_template = *at == '<' && !starts_with(at, "<<");
    if (!step->is_template)
        return at;
    const char *closing = closing_bracket(at);
    if (!closing)
        return (void)MISREAD(reader, "the < after %.80s is not closed", step->callee), NULL;
    const struct strings items =
        read_items(reader, keep_text(reader, at + 1, (size_t)(closing - at - 1)), "(<");
    for (size_t i = 0; i < items.count; i++)
        *ADD_TO(reader, step->template_arguments, step->template_argument_count) =
            read_template_argument(reader, items.items[i]);
    step->after_template = keep_text(reader, closing + 1, strspn(closing + 1, NAME_CHARACTERS ":"));
    return skip_blanks(closing + 1 + strlen(step->after_template));
}

void read_step(const struct reader *reader, struct step *step)
{
    *step = (struct step){.kind = STEP_FUNCTION, .entry = reader->entry, .callee = ""};
    const char *at = reader->entry->value;
    const char *sign = skip_blanks(at + strspn(at, NAME_CHARACTERS "."));
    if (*sign == '=') {
        step->result =
            read_lone_name(reader, keep_text(reader, at, (size_t)(sign - at)), "a buffer");
        at = skip_blanks(sign + 1);
    }
    if (!(at = read_callee(reader, at, step)))
        return;
    if (starts_with(at, "<<<")) {
        const char *end = strstr(at, ">>>");
        step->kind = STEP_KERNEL;
        if (!end || step->result) {
            (void)MISREAD(reader, "%s", end ? "a kernel returns nothing" : "the <<< is not closed");
            return;
        }
        if (!read_configuration(reader, keep_text(reader, at + 3, (size_t)(end - at - 3)), step))
            return;
        at = skip_blanks(end + 3);
    } else if (text_equal(step->callee, "zero") && !step->is_template && !step->result) {
        step->kind = STEP_ZERO;
    }
    if (read_arguments(reader, at, step) && step->kind == STEP_ZERO &&
        (step->argument_count < 1 || step->argument_count > 2))
        (void)MISREAD(reader, "write zero(BUFFER) or zero(BUFFER, COUNT); a function of your own "
                              "with that name is ::zero");
}
