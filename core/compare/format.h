/* Writes the pieces of a comparison, as plain text or as Markdown. */
#ifndef PERFLAB_COMPARE_FORMAT_H
#define PERFLAB_COMPARE_FORMAT_H

#include "present/grid.h"

enum compare_format {
    COMPARE_TEXT,
    COMPARE_MARKDOWN,
    COMPARE_JSON
};

struct listing {
    FILE *to;
    bool is_markdown;
};

void list_table(struct listing listing, const char *heading, const struct grid *grid);
void list_heading(struct listing listing, const char *text);
void list_item(struct listing listing, const char *text);
void list_paragraph(struct listing listing, const char *text);

#endif
