/* The pieces of syntax that several keys of a workload spec have. */
#include "spec/reader.h"

#include "protocol/plugin_info.h"
#include "util/memory.h"
#include "util/quantity.h"

#include <stdlib.h>
#include <strings.h>

char *keep_text(const struct reader *reader, const char *text, size_t length)
{
    return (char *)arena_adopt(&reader->spec->arena, trimmed_copy(text, length));
}

const char *closing_bracket(const char *opening)
{
    const char closer = *opening == '(' ? ')' : *opening == '[' ? ']' : '>';
    size_t depth = 0;
    for (const char *at = opening; *at; at++) {
        if (at > opening && is_one_of(at[-1], "(," BLANKS) && quoted_length(at))
            at += quoted_length(at) - 1;
        else if (*at == *opening)
            depth++;
        else if (*at == closer && --depth == 0)
            return at;
    }
    return NULL;
}

struct strings read_items(const struct reader *reader, const char *text, const char *openers)
{
    struct strings items = {0};
    while (*skip_blanks(text)) {
        const char *end = text;
        for (; *end && *end != ','; end++) {
            const char *closing = is_one_of(*end, openers) ? closing_bracket(end) : NULL;
            end = closing ? closing : is_one_of(*end, openers) ? end + strlen(end) - 1 : end;
        }
        *ADD_TO(reader, items.items, items.count) = keep_text(reader, text, (size_t)(end - text));
        text = *end ? end + 1 : end;
    }
    return items;
}

struct strings read_list(const struct reader *reader, const char *text)
{
    struct strings typed = split_list(text, false), items = {0};
    for (size_t i = 0; i < typed.count; i++)
        *ADD_TO(reader, items.items, items.count) =
            (char *)arena_adopt(&reader->spec->arena, unquoted_copy(typed.items[i]));
    strings_free(&typed);
    return items;
}

struct strings read_words(const struct reader *reader, const char *text)
{
    struct strings words = {0};
    char *to = arena_take(&reader->spec->arena, strlen(text) + 1, 1);
    while (*(text = skip_blanks(text))) {
        *ADD_TO(reader, words.items, words.count) = to;
        for (char quote = 0; *text && (quote || !is_one_of(*text, BLANKS)); text++) {
            if (*text == quote)
                quote = 0;
            else if (!quote && is_one_of(*text, "\"'") && strchr(text + 1, *text))
                quote = *text;
            else
                *to++ = *text;
        }
        to++;
    }
    return words;
}

const struct expression *read_expression(const struct reader *reader, const char *text)
{
    struct entry entry = *reader->entry;
    entry.value = (char *)text;
    struct expression *expression = expression_parse(&entry, reader->diagnostics);
    if (expression)
        *APPEND(reader->spec->expressions, reader->spec->expression_count) = expression;
    return expression;
}

const struct expression *read_lone_name(const struct reader *reader, const char *text,
                                        const char *what)
{
    const bool is_name = is_one_of(*text, LETTERS "_") && !text[strspn(text, NAME_CHARACTERS ".")];
    const struct expression *name = is_name ? read_expression(reader, text) : NULL;
    if (!is_name)
        (void)MISREAD(reader, "expected %s, not '%.80s'", what, text);
    return name && expression_lone_name(name) ? name : NULL;
}

bool was_misread(const struct reader *reader, size_t raised)
{
    if (reader->diagnostics->raised == raised)
        return false;
    struct strings names = strings_split(strchr(reader->entry->key, '.'), ".," BLANKS);
    for (size_t i = 0; i < names.count; i++)
        note_misread_name(reader->diagnostics, names.items[i]);
    strings_free(&names);
    return true;
}

bool is_identifier(const char *text)
{
    return is_one_of(*text, LETTERS "_") && !text[strspn(text, NAME_CHARACTERS)];
}

const char *name_in_key(const struct reader *reader, const char *kind)
{
    const char *key = reader->entry->key;
    return starts_with(key, kind) && key[strlen(kind)] == '.' ? key + strlen(kind) + 1 : NULL;
}

bool check_name(const struct reader *reader, const char *name)
{
    if (!is_identifier(name))
        return MISREAD(reader, "'%.80s' is no name: use letters, digits and _, as in C", name);
    return !is_reserved_word(name) ||
           MISREAD(reader, "'%s' is one of perflab's own words; choose another name", name);
}

void read_named_value(const struct reader *reader, const char *name, struct value_spec *value)
{
    *value = (struct value_spec){name, reader->entry, read_list(reader, reader->entry->value)};
    check_name(reader, name);
    if (!value->items.count)
        (void)MISREAD(reader, "needs a default: a number, another parameter, or a list of words");
    double number = 0;
    for (size_t i = 0; i < value->items.count; i++) {
        const char *item = value->items.items[i];
        if (!parse_real(item, &number)) {
            if (value->items.count > 1)
                (void)MISREAD(reader,
                              "takes one default; list the numbers in an experiment, as "
                              "in %s = 1, 2, 4",
                              name);
        } else if (!is_one_of(*item, LETTERS "_") || item[strspn(item, NAME_CHARACTERS ".:")]) {
            (void)MISREAD(reader,
                          "'%.80s' is no number, parameter or word; an expression needs "
                          "let.%s, and a range belongs in an experiment",
                          item, name);
        }
    }
}

void read_let(const struct reader *reader, const char *name, struct definitions *lets)
{
    const struct expression *value = read_expression(reader, reader->entry->value);
    if (check_name(reader, name) && value)
        *ADD_TO(reader, lets->items, lets->count) = (struct definition){name, value};
}

void refuse_key(const struct reader *reader, const struct strings *keys)
{
    const char *key = reader->entry->key;
    const size_t length = strcspn(key, ".");
    char *kind = format_text("%.*s%s", (int)length, key, key[length] ? "." : "");
    diagnose_unknown(reader->diagnostics, reader->entry->place, key, "key", kind, keys);
    free(kind);
}

struct declaration {
    const char *name;
    const struct entry *entry;
    bool is_buffer, is_let;
};

struct declarations {
    struct declaration *items;
    size_t count;
};

static void declare_all(struct declarations *all, const struct value_spec *values,
                        size_t value_count, const struct definitions *lets,
                        const struct buffer_specs *buffers)
{
    for (size_t i = 0; i < value_count; i++)
        *APPEND(all->items, all->count) =
            (struct declaration){.name = values[i].name, .entry = values[i].entry};
    for (size_t i = 0; i < lets->count; i++)
        *APPEND(all->items, all->count) = (struct declaration){
            lets->items[i].name, expression_entry(lets->items[i].value), .is_let = true};
    for (size_t i = 0; i < buffers->count; i++)
        *APPEND(all->items, all->count) = (struct declaration){
            buffers->items[i].name, buffers->items[i].entry, .is_buffer = true};
}

/* A variant's let replaces the workload's, and prefixes tell a buffer from a value. */
static bool may_share_name(const struct declaration *a, const struct declaration *b)
{
    return text_equal(a->name, b->name) &&
           (a->is_buffer != b->is_buffer || (a->is_let && b->is_let));
}

void refuse_clashing_names(struct reader *reader, const struct variant_spec *variant)
{
    const struct workload_spec *spec = reader->spec;
    struct declarations all = {0};
    declare_all(&all, spec->params, spec->param_count, &spec->lets, &spec->buffers);
    const size_t first = variant ? all.count : 0;
    if (variant)
        declare_all(&all, variant->tunables, variant->tunable_count, &variant->lets,
                    &variant->scratch);
    for (size_t later = first; later < all.count; later++) {
        const struct declaration *b = &all.items[later];
        const struct declaration *a = all.items;
        while (a < b && (strcasecmp(a->name, b->name) != 0 || may_share_name(a, b)))
            a++;
        reader->entry = b->entry;
        if (a < b)
            (void)MISREAD(reader, "%s %s %s on line %d", b->name,
                          text_equal(a->name, b->name) ? "is already declared, by"
                                                       : "differs only in letter case from",
                          a->entry->key, a->entry->place.line);
    }
    free(all.items);
}
