/* Rows and columns of text, before any format is chosen. Zero is the empty grid. */
#ifndef PERFLAB_PRESENT_GRID_H
#define PERFLAB_PRESENT_GRID_H

#include "present/page.h"
#include "util/arena.h"

#include <stdbool.h>
#include <stdio.h>

enum column_kind {
    COLUMN_TEXT,    /* flush left */
    COLUMN_NUMBER,  /* flush right */
    COLUMN_QUANTITY /* flush right, and perflab's own: "us", "x" and "+-" may be typeset */
};

struct column {
    const char *above, *heading; /* two lines; `above` may be "" */
    enum column_kind kind;
    const char **cells; /* NULL is an empty cell */
    bool *bold;
    size_t width; /* of its widest cell */
    bool hidden;
};

struct grid {
    struct column **columns;
    size_t column_count, row_count;
    bool ends_in_summary;  /* its last row is set apart */
    size_t naming_columns; /* so many of the first columns tell the rows apart; 0 means 1 */
    struct arena arena;
};

/* Adds a column of `row_count` empty cells. It is hidden until one of them is set to some text. */
struct column *grid_add(struct grid *grid, const char *above, const char *heading,
                        enum column_kind kind);
void grid_set(struct grid *grid, struct column *column, size_t row, const char *text);
const char *column_cell(const struct column *column, size_t row);

void grid_free(struct grid *grid);

enum grid_packing {
    GRID_SPACED, /* two spaces between columns */
    GRID_TIGHT,  /* one */
    GRID_WRAPPED /* one, and long texts take several lines */
};

size_t grid_width(const struct grid *grid, enum grid_packing packing);
/* Fits the page with the loosest packing that does, or else as several tables. */
void grid_print(FILE *to, const struct grid *grid);

#endif
