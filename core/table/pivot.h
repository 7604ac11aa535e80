/* The cases of a [table] section, sorted into rows and columns. Private to this folder. */
#ifndef PERFLAB_TABLE_PIVOT_H
#define PERFLAB_TABLE_PIVOT_H

#include "present/grid.h"
#include "query/measure.h"

enum {
    ROWS,
    COLUMNS
};

struct pivot_cell {
    const struct selected_case *one; /* NULL if it is empty, or a summary */
    struct interval value;           /* NaN unless it is sound and has one */
    size_t comparison;               /* equal for the alternatives on one problem */
    bool is_reduced, is_best;
};

/* A row or a column. */
struct pivot_line {
    const char **texts; /* for each key of its side */
    bool is_summary;
};

struct pivot_side {
    struct keys keys;
    struct pivot_line *lines;
    size_t count;
};

struct pivot {
    struct pivot_side sides[2];
    struct pivot_cell *cells; /* row by row */
    size_t stride;
    int alternatives_side; /* with a summary: ROWS or COLUMNS, whichever has a mean for each line */
    bool has_bold, has_reduced;
};

static inline struct pivot_cell *pivot_cell(const struct pivot *pivot, size_t row, size_t column)
{
    return &pivot->cells[row * pivot->stride + column];
}

/* A varying key that the section does not place is added, so that no cell stands for two cases.
 * Gives NULL, or why there is no table. The pivot lives in the view's arena. */
const char *pivot_fill(struct pivot *pivot, struct view *view, struct measure measure,
                       bool marks_best);
/* Whether the key is among those of its rows or columns. */
bool pivot_has_key(const struct pivot *pivot, const char *name);

/* The one unit of all the values of a table. */
struct table_unit {
    enum unit unit;
    double divisor;
    const char *name; /* for the headings: "ms"; or "" */
};

struct grid pivot_grid(const struct pivot *pivot, struct table_unit unit, bool with_intervals);

#endif
