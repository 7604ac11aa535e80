#include "cli/paragraph.h"

#include "present/page.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDTH = 80
};

void print_item(FILE *to, int indent, const char *label, int column, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    char *clean = clean_text(text), *clean_label = clean_text(label);
    fprintf(to, "%*s%s", indent, "", clean_label);
    int used = indent + (int)text_columns(clean_label, strlen(clean_label));
    for (const char *rest = clean + strspn(clean, " "); *rest; used = 0) {
        const int start = used && used >= column ? used + 1 : column;
        size_t bytes = line_bytes(rest, start < WIDTH ? (size_t)(WIDTH - start) : 0);
        /* A path or a name stays whole, so that it can be copied. */
        bytes += strcspn(rest + bytes, " ");
        fprintf(to, "%*s%.*s", start - used, "", (int)bytes, rest);
        rest += bytes + strspn(rest + bytes, " ");
        if (*rest)
            putc('\n', to);
    }
    putc('\n', to);
    free(clean_label);
    free(clean);
    free(text);
}
