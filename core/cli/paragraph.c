#include "cli/paragraph.h"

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
    struct strings words = strings_split(clean, " ");
    int used = fprintf(to, "%*s%s", indent, "", clean_label);
    for (size_t i = 0; i < words.count; i++) {
        if (used > column && used + 1 + (int)strlen(words.items[i]) > WIDTH) {
            putc('\n', to);
            used = 0;
        }
        const int gap = used < column ? column - used : used > 0;
        used += fprintf(to, "%*s%s", gap, "", words.items[i]);
    }
    putc('\n', to);
    strings_free(&words);
    free(clean_label);
    free(clean);
    free(text);
}
