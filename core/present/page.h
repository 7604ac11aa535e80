/* Text on a terminal: how wide the page is, how wide a text is, and where its lines break. */
#ifndef PERFLAB_PRESENT_PAGE_H
#define PERFLAB_PRESENT_PAGE_H

#include <stdio.h>

/* In columns: COLUMNS if it is set, or else the width of the terminal that `to` is, or else 100. */
size_t page_width(FILE *to);

/* The columns that so many bytes of UTF-8 take. A Chinese character takes two, an accent none. */
size_t text_columns(const char *text, size_t bytes);
/* How many bytes of `text` go on a line of that width: at least one character's. The line ends
 * before a space if it can, or else after a sign such as / or -, or else within a word. */
size_t line_bytes(const char *text, size_t width);

/* Breaks `text` into lines that fit the page. Later lines are indented as far as `lead` reaches. */
void print_wrapped(FILE *to, const char *lead, const char *text);

#endif
