#include "chart/gnuplot/quote.h"

#include "util/memory.h"
#include "util/scan.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    LONGEST_STEM = 100
};

/* gnuplot's SVG writer copies these through, and XML reads them as markup. */
static bool starts_markup(const char *at)
{
    return starts_with(at, "&#x") || starts_with(at, "&amp;") || starts_with(at, "]]>");
}

char *quote_for_gnuplot(const char *text)
{
    static const char zero_width_non_joiner[] = "\u200c";
    char *clean = clean_text(text);
    char *quoted = allocate_zeroed(5 * strlen(clean) + 3, 1);
    char *to = stpcpy(quoted, "\"");
    for (const char *at = clean; *at; at++) {
        /* After a leading zero gnuplot reads four octal digits, and otherwise three. */
        if (strchr("\"'`@\\", *at))
            to += sprintf(to, *at < 64 ? "\\%04o" : "\\%03o", (unsigned)*at);
        else
            *to++ = *at;
        if (starts_markup(at))
            to = stpcpy(to, zero_width_non_joiner);
    }
    *to = '"';
    free(clean);
    return quoted;
}

char *file_stem(const char *text)
{
    char *clean = clean_text(text);
    size_t length = 0;
    for (const char *at = clean; *at; at++) {
        const unsigned char byte = (unsigned char)*at;
        if (length >= LONGEST_STEM && (byte & 0xc0) != 0x80)
            break;
        if (isalnum(byte) || byte >= 0x80 || byte == '_' || (byte == '.' && at[1] != '.'))
            clean[length++] = *at;
        else if (length && clean[length - 1] != '-')
            clean[length++] = '-';
    }
    clean[length] = '\0';
    const char *trimmed = trim(clean, "-.");
    char *stem = copy_text(*trimmed ? trimmed : "chart");
    free(clean);
    return stem;
}
