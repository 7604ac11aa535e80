/* Text that always fits 80 columns, for --help, list, machine and check. */
#ifndef PERFLAB_CLI_PARAGRAPH_H
#define PERFLAB_CLI_PARAGRAPH_H

#include "util/text.h"

#include <stdio.h>

/* Prints `label` after `indent` spaces, and then the text from `column` on, wrapped at spaces. A
 * long label pushes the first line to the right. Line breaks in the text count as spaces. */
void print_item(FILE *to, int indent, const char *label, int column, const char *format, ...)
    PRINTF_LIKE(5);

#define print_paragraph(to, column, ...) print_item(to, 0, "", column, __VA_ARGS__)

#endif
