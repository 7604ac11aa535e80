#include "chart/gnuplot/quote.h"

#include "util/memory.h"
#include "util/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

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
