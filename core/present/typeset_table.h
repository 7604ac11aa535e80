/* A grid as a table of a document. */
#ifndef PERFLAB_PRESENT_TYPESET_TABLE_H
#define PERFLAB_PRESENT_TYPESET_TABLE_H

#include "present/formatter.h"

#define LATEX_NEEDS                                                                                \
    "% Needs \\usepackage{booktabs}, and graphicx if a table is wider than the page.\n"

/* A column with this heading belongs to the one before, and shares what stands above that. */
#define INTERVAL_HEADING "95% CI"

extern const struct signs latex_signs, markdown_signs;

void write_markdown_table(FILE *to, const struct grid *grid);

/* A float that takes one column if it fits there, and otherwise the page's width.
 * Its label is tab:NAME, spelt safely and unlike those in `labels`, which it joins. */
void write_latex_table(FILE *to, const struct grid *grid, const char *caption, const char *name,
                       struct strings *labels);

#endif
