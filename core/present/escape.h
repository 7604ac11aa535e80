/* Writing cleaned text so that each format takes it for text and nothing else. */
#ifndef PERFLAB_PRESENT_ESCAPE_H
#define PERFLAB_PRESENT_ESCAPE_H

#include <stdio.h>

/* One cell. Text that a spreadsheet would take for a formula gets an apostrophe before it. */
void write_csv_text(FILE *to, const char *text);

/* Safe in a table cell, a heading, or at the start of a line. */
void write_markdown_text(FILE *to, const char *text);

/* Safe in a table cell or a caption. Characters beyond ASCII pass as they are. */
void write_latex_text(FILE *to, const char *text);

/* A short file name with nothing that a shell, gnuplot or LaTeX would read as syntax. The caller
 * frees it. */
char *file_stem(const char *text);

#endif
