/* TYPE[SIZE, ...] with the words after it, and tolerances. */
#include "spec/reader.h"

#include "util/memory.h"

#include <stdlib.h>
#include <strings.h>

static const struct attribute {
    const char *word;
    enum fill fill;
    uint32_t role;
    size_t value_count;
    const char *form;
} attributes[] = {
    {"uniform", FILL_UNIFORM, 0, 2, "uniform(LOW, HIGH)"},
    {"normal", FILL_NORMAL, 0, 2, "normal(MEAN, SD)"},
    {"constant", FILL_CONSTANT, 0, 1, "constant(VALUE)"},
    {"file", FILL_FILE, 0, 1, "file(PATH)"},
    {"command", .fill = FILL_COMMAND},
    {"input", .role = PERFLAB_INPUT},
    {"output", .role = PERFLAB_OUTPUT},
    {"in-out", .role = PERFLAB_IN_OUT},
    {"inout", .role = PERFLAB_IN_OUT},
    {"zeroed", .role = PERFLAB_ZEROED},
    {"resident", .role = PERFLAB_RESIDENT},
    {"partly-written", .role = PERFLAB_PARTLY_WRITTEN},
    {"may-be-nan", .role = PERFLAB_MAY_BE_NAN},
    {"checked", .value_count = 1, .form = "checked(COUNT)"},
    {.word = "column-major"},
};

static const struct attribute *attribute_named(const struct reader *reader, char *word)
{
    make_lower_case(word);
    for (char *at = word; (at = strchr(at, '_'));)
        *at = '-';
    struct strings known = {0};
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        strings_add(&known, attributes[i].word);
    const long index = strings_find(&known, word);
    if (index < 0)
        diagnose_unknown(reader->diagnostics, reader->entry->place, reader->entry->key, "word",
                         word, &known);
    strings_free(&known);
    return index < 0 ? NULL : &attributes[index];
}

static bool take_role(const struct reader *reader, struct buffer_spec *buffer, uint32_t role)
{
    const uint32_t old = buffer->role & PERFLAB_ROLE_MASK, new = role &PERFLAB_ROLE_MASK;
    const bool is_zeroed_output = (old == PERFLAB_OUTPUT && new == PERFLAB_ZEROED) ||
                                  (old == PERFLAB_ZEROED && new == PERFLAB_OUTPUT);
    if (old && new && !is_zeroed_output)
        return MISREAD(reader, "has two roles; choose output, in-out or zeroed");
    buffer->role = is_zeroed_output ? (buffer->role - old) | PERFLAB_ZEROED : buffer->role | role;
    return true;
}

static bool take_attribute(const struct reader *reader, struct buffer_spec *buffer,
                           const struct attribute *attribute, const char *inside)
{
    struct strings values = {0};
    if (inside && attribute->fill == FILL_FILE && *inside)
        *ADD_TO(reader, values.items, values.count) =
            (char *)arena_adopt(&reader->spec->arena, unquoted_copy(inside));
    else if (inside)
        values = read_items(reader, inside, "(");
    if (values.count != attribute->value_count && (inside || attribute->fill != FILL_UNIFORM))
        return MISREAD(reader, "write %s", attribute->form ? attribute->form : attribute->word);
    if (attribute->fill && buffer->fill)
        return MISREAD(reader, "has two fills");
    buffer->fill = attribute->fill ? attribute->fill : buffer->fill;
    for (size_t i = 0; i < values.count; i++) {
        if (attribute->fill == FILL_FILE)
            buffer->file = values.items[i];
        else
            *(attribute->fill ? &buffer->fill_values[i] : &buffer->checked) =
                read_expression(reader, values.items[i]);
    }
    buffer->is_column_major |= text_equal(attribute->word, "column-major");
    return take_role(reader, buffer, attribute->role);
}

static bool read_attributes(const struct reader *reader, struct buffer_spec *buffer, const char *at)
{
    while (*(at += strspn(at, BLANKS ","))) {
        const size_t length = strcspn(at, BLANKS ",(");
        const struct attribute *attribute = attribute_named(reader, keep_text(reader, at, length));
        if (!attribute)
            return false;
        at = skip_blanks(at + length);
        const char *closing = *at == '(' ? closing_bracket(at) : NULL;
        if (*at == '(' && !closing)
            return MISREAD(reader, "the ( after %s is not closed", attribute->word);
        const char *inside = closing ? keep_text(reader, at + 1, (size_t)(closing - at - 1)) : NULL;
        if (!take_attribute(reader, buffer, attribute, inside))
            return false;
        at = closing ? closing + 1 : at;
    }
    return true;
}

/* Gives what follows them, or NULL. */
static const char *read_sizes(const struct reader *reader, struct buffer_spec *buffer,
                              const char *at)
{
    while (*(at = skip_blanks(at)) == '[') {
        const char *closing = closing_bracket(at);
        if (!closing)
            return (void)MISREAD(reader, "the [ is not closed"), NULL;
        const struct strings sizes =
            read_items(reader, keep_text(reader, at + 1, (size_t)(closing - at - 1)), "(");
        if (buffer->rank + sizes.count > MAX_RANK)
            return (void)MISREAD(reader, "has more sizes than the limit of %d", MAX_RANK), NULL;
        for (size_t i = 0; i < sizes.count; i++)
            buffer->sizes[buffer->rank++] = read_expression(reader, sizes.items[i]);
        at = closing + 1;
    }
    return at;
}

static void settle_scratch(const struct reader *reader, struct buffer_spec *buffer)
{
    if (buffer->fill > FILL_CONSTANT || buffer->checked ||
        (buffer->role && (buffer->role != PERFLAB_ZEROED || buffer->fill)))
        (void)MISREAD(reader,
                      "scratch is TYPE[SIZE], and may only be zeroed, uniform, normal or constant");
    buffer->is_zeroed_scratch = buffer->role == PERFLAB_ZEROED;
    buffer->role = PERFLAB_SCRATCH;
}

static void settle_role(const struct reader *reader, struct buffer_spec *buffer)
{
    if (!(buffer->role & PERFLAB_ROLE_MASK))
        buffer->role |= PERFLAB_INPUT;
    const uint32_t role = buffer->role & PERFLAB_ROLE_MASK;
    if (buffer->fill && role != PERFLAB_INPUT && role != PERFLAB_IN_OUT)
        (void)MISREAD(reader, "an output has no fill; one that is read too is in-out");
    else if (buffer->fill == FILL_COMMAND && role == PERFLAB_IN_OUT)
        (void)MISREAD(reader, "the command cannot write both its start and its answer to one file");
    else if (role == PERFLAB_INPUT &&
             (buffer->checked || (buffer->role & (PERFLAB_PARTLY_WRITTEN | PERFLAB_MAY_BE_NAN))))
        (void)MISREAD(reader, "is an input, since it names no role; add output, in-out or zeroed");
}

void read_buffer(const struct reader *reader, struct buffer_spec *buffer, bool is_scratch)
{
    const char *at = reader->entry->value;
    const size_t length = strcspn(at, BLANKS "[");
    buffer->entry = reader->entry;
    buffer->type = read_lone_name(reader, keep_text(reader, at, length), "a type, as in f32[n]");
    if (!buffer->type || !(at = read_sizes(reader, buffer, at + length)) ||
        !read_attributes(reader, buffer, at))
        return;
    if (!buffer->rank && buffer->fill != FILL_FILE)
        (void)MISREAD(reader, "needs its sizes, as in f32[n] or f32[rows, columns]");
    (is_scratch ? settle_scratch : settle_role)(reader, buffer);
}

/* The place of the next of the words that begin a part of a tolerance, or the end. */
static const char *next_bound(const char *at)
{
    static const char *const words[] = {"atol", "rtol", "rms"};
    for (; *at; at++)
        for (size_t i = 0; is_one_of(at[-1], BLANKS ",") && i < COUNT_OF(words); i++)
            if (strncasecmp(at, words[i], strlen(words[i])) == 0 &&
                is_one_of(at[strlen(words[i])], BLANKS "="))
                return at;
    return at;
}

void read_tolerance(const struct reader *reader, struct tolerance *tolerance)
{
    const char *at = reader->entry->value;
    if (strcasecmp(at, "exact") == 0) {
        tolerance->kind = TOLERANCE_EXACT;
        return;
    }
    bool is_sound = *at;
    while (is_sound && *at) {
        const char *word = keep_text(reader, at, strspn(at, LETTERS));
        const bool is_absolute = strcasecmp(word, "atol") == 0,
                   is_rms = strcasecmp(word, "rms") == 0;
        const struct expression **bound = is_absolute ? &tolerance->absolute
                                          : is_rms    ? &tolerance->rms
                                                      : &tolerance->relative;
        is_sound = (is_absolute || is_rms || strcasecmp(word, "rtol") == 0) && !*bound;
        if (!is_sound)
            break;
        const char *start = at + strlen(word);
        start += strspn(start, BLANKS "=");
        at = next_bound(start);
        if (!(*bound = read_expression(reader, keep_text(reader, start, (size_t)(at - start)))))
            return;
    }
    tolerance->kind = tolerance->rms ? TOLERANCE_RMS : TOLERANCE_ELEMENTWISE;
    if (!is_sound || (tolerance->rms && (tolerance->absolute || tolerance->relative)))
        (void)MISREAD(reader, "write exact; or atol X, rtol Y or both; or rms X");
}
