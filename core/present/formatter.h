/* The order of the parts of a study's summary. Each output format supplies the functions that write
 * them. */
#ifndef PERFLAB_PRESENT_FORMATTER_H
#define PERFLAB_PRESENT_FORMATTER_H

#include "present/present.h"
#include "present/sheet.h"

struct formatter {
    void (*title)(FILE *to, const char *title, const struct strings *machines);
    /* The sheet's grid has no rows if no case gave a result. */
    void (*experiment)(FILE *to, const char *title, const struct sheet *sheet);
    /* Never called with an empty list. */
    void (*list)(FILE *to, const char *heading, const struct strings *items);
    size_t width; /* of the page, in characters; 0 if it has none */
    enum study_portion portion;
};

void format_study(FILE *to, const struct study *study, const struct formatter *formatter);

/* "Title (name)", or the name alone. The caller frees it. */
char *experiment_heading(const struct outline_experiment *experiment);

/* How a format spells the signs in a COLUMN_QUANTITY. */
struct signs {
    void (*write_text)(FILE *to, const char *text);
    const char *plus_minus, *micro, *times;
};

void write_cell(FILE *to, const struct column *column, const char *text, const struct signs *signs);
/* A heading may be anyone's text, whatever its column holds. */
void write_heading(FILE *to, const char *text, const struct signs *signs);
void write_legend(FILE *to, const char *legend, const struct signs *signs);

#endif
