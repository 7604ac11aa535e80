#include "util/text.h"

#include "util/memory.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *vformat_text(const char *format, va_list arguments)
{
    char *text = NULL;
    return vasprintf(&text, format, arguments) < 0 ? copy_text("(out of memory)") : text;
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    return text;
}

bool text_equal(const char *a, const char *b)
{
    return a && b ? strcmp(a, b) == 0 : a == b;
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* The length of the character at `at`, or 0 if the bytes there are not one. */
static size_t decode_utf8(const unsigned char *at, uint32_t *code)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    *code = at[0];
    if (at[0] < 0x80)
        return 1;
    if (at[0] < 0xc0 || at[0] > 0xf7)
        return 0;
    const size_t length = at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    *code &= 0x7fU >> length;
    for (size_t i = 1; i < length; i++) {
        if ((at[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (at[i] & 0x3f);
    }
    const bool reserved =
        (*code >= 0xd800 && *code <= 0xdfff) || *code == 0xfffe || *code == 0xffff;
    return *code < smallest[length] || *code > 0x10ffff || reserved ? 0 : length;
}

char *clean_text(const char *text)
{
    char *clean = allocate_zeroed(strlen(text) + 1, 1);
    char *to = clean;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t code = 0;
        const size_t length = decode_utf8(at, &code);
        if (length == 0)
            *to++ = '?';
        else if (code < 0x20 || (code >= 0x7f && code < 0xa0))
            *to++ = ' ';
        else
            to = mempcpy(to, at, length);
        at += length ? length : 1;
    }
    return clean;
}

void strings_add(struct strings *names, const char *name)
{
    *APPEND(names->items, names->count) = copy_text(name);
}

void strings_format(struct strings *names, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    *APPEND(names->items, names->count) = vformat_text(format, arguments);
    va_end(arguments);
}

long strings_find(const struct strings *names, const char *name)
{
    for (size_t i = 0; i < names->count; i++)
        if (text_equal(names->items[i], name))
            return (long)i;
    return -1;
}

struct strings strings_split(const char *text, const char *separators)
{
    struct strings names = {0};
    char *copy = copy_text(text ? text : "");
    char *rest = NULL;
    for (char *part = strtok_r(copy, separators, &rest); part;
         part = strtok_r(NULL, separators, &rest))
        strings_add(&names, part);
    free(copy);
    return names;
}

char *strings_join(const struct strings *names, const char *separator)
{
    size_t size = 1;
    for (size_t i = 0; i < names->count; i++)
        size += strlen(names->items[i]) + strlen(separator);
    char *joined = allocate_zeroed(size, 1);
    char *end = joined;
    for (size_t i = 0; i < names->count; i++)
        end = stpcpy(stpcpy(end, i ? separator : ""), names->items[i]);
    return joined;
}

enum {
    LONGEST_COMPARED = 64
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    const size_t rows = strnlen(a, LONGEST_COMPARED);
    const size_t columns = strnlen(b, LONGEST_COMPARED);
    unsigned char cost[LONGEST_COMPARED + 1][LONGEST_COMPARED + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i && j) {
                const bool differ =
                    tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
                best = smaller(smaller(cost[i - 1][j], cost[i][j - 1]) + 1,
                               cost[i - 1][j - 1] + differ);
            }
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                best = smaller(best, cost[i - 2][j - 2] + 1U);
            cost[i][j] = (unsigned char)best;
        }
    }
    return cost[rows][columns];
}

const char *strings_nearest(const struct strings *names, const char *typed)
{
    const char *nearest = NULL;
    size_t best = 2 + strlen(typed) / 3;
    for (size_t i = 0; i < names->count; i++) {
        const size_t distance = edit_distance(typed, names->items[i]);
        if (distance < best) {
            best = distance;
            nearest = names->items[i];
        }
    }
    return nearest;
}

void strings_free(struct strings *names)
{
    for (size_t i = 0; i < names->count; i++)
        free(names->items[i]);
    free(names->items);
    *names = (struct strings){0};
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *message = vformat_text(format, arguments);
    va_end(arguments);
    char *clean = clean_text(message);
    fprintf(stderr, "perflab: %s\n", clean);
    free(clean);
    free(message);
}
