#include "util/scan.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

bool is_one_of(char c, const char *set)
{
    return c && strchr(set, c);
}

const char *skip_blanks(const char *text)
{
    return text + strspn(text, BLANKS);
}

char *trimmed_copy(const char *text, size_t length)
{
    for (; length && is_one_of(*text, BLANKS); length--)
        text++;
    while (length && is_one_of(text[length - 1], BLANKS))
        length--;
    char *copy = allocate_zeroed(length + 1, 1);
    memcpy(copy, text, length);
    return copy;
}

void make_lower_case(char *text)
{
    for (; *text; text++)
        if (*text >= 'A' && *text <= 'Z')
            *text += 'a' - 'A';
}

long strings_find_any_case(const struct strings *names, const char *name)
{
    long found = strings_find(names, name);
    for (size_t i = 0; found < 0 && i < names->count; i++)
        if (strcasecmp(names->items[i], name) == 0)
            found = (long)i;
    return found;
}

size_t quoted_length(const char *text)
{
    if (!is_one_of(*text, "\"'"))
        return 0;
    for (const char *at = text + 1; (at = strchr(at, *text)); at += 2)
        if (at[1] != *text)
            return (size_t)(at - text) + 1;
    return 0;
}

bool is_quoted(const char *text)
{
    const size_t length = quoted_length(text);
    return length && !text[length];
}

char *unquoted_copy(const char *text)
{
    char *copy = copy_text(text);
    if (!is_quoted(text))
        return copy;
    char *to = copy;
    for (const char *at = text + 1; at[1]; at += *at == *text ? 2 : 1)
        *to++ = *at;
    *to = '\0';
    return copy;
}

char *quoted_copy(const char *text)
{
    char *copy = allocate_zeroed(2 * strlen(text) + 3, 1);
    char *to = copy;
    *to++ = '"';
    for (; *text; text++) {
        if (*text == '"')
            *to++ = '"';
        *to++ = *text;
    }
    *to = '"';
    return copy;
}

static const char *end_of_item(const char *at, bool brackets)
{
    bool at_start = true; /* only there does a quote open a string: it's.txt is a file name */
    for (size_t depth = 0; *at && (*at != ',' || depth);) {
        const size_t quoted = at_start ? quoted_length(at) : 0;
        if (brackets && *at == '(')
            depth++;
        else if (*at == ')' && depth)
            depth--;
        at_start = (brackets && is_one_of(*at, "(,")) || (at_start && is_one_of(*at, BLANKS));
        at += quoted ? quoted : 1;
    }
    return at;
}

struct strings split_list(const char *text, bool brackets)
{
    struct strings items = {0};
    while (*skip_blanks(text)) {
        const char *end = end_of_item(text, brackets);
        *APPEND(items.items, items.count) = trimmed_copy(text, (size_t)(end - text));
        text = *end ? end + 1 : end;
    }
    return items;
}

char *single_item(const char *text)
{
    struct strings items = split_list(text, false);
    char *item = items.count == 1 ? unquoted_copy(items.items[0]) : copy_text(text);
    strings_free(&items);
    return item;
}

char *trim(char *text, const char *unwanted)
{
    text += strspn(text, unwanted);
    for (size_t length = strlen(text); length && strchr(unwanted, text[length - 1]);)
        text[--length] = '\0';
    return text;
}

void add_once(struct strings *names, const char *name)
{
    if (strings_find(names, name) < 0)
        strings_add(names, name);
}

bool has_any_case(const struct strings *names, const char *name)
{
    return strings_find_any_case(names, name) >= 0;
}
