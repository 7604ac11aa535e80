/* A pivot's cells as text. */
#include "table/pivot.h"

#include "present/typeset_table.h"

#include <math.h>

/* Three significant figures, with no exponent unless the values of a table lie very far apart. */
static const char *number_text(double value, struct arena *arena)
{
    const double size = fabs(value);
    if (size >= 1e-7 && size < 1e-3)
        return arena_format(arena, "%.*f", 2 - (int)floor(log10(size)), value);
    return size >= 1e6 && size < 1e10 ? arena_format(arena, "%.0f", value)
                                      : arena_copy(arena, rounded_text(value).text);
}

static const char *value_text(const struct pivot_cell *cell, struct table_unit unit,
                              struct arena *arena)
{
    const double value = cell->value.median;
    if (!isnan(value))
        return unit.unit == UNIT_TIMES ? arena_copy(arena, times_text(value).text)
               : unit.unit == UNIT_COUNT && value == floor(value)
                   ? arena_copy(arena, exact_text(value).text)
                   : number_text(value / unit.divisor, arena);
    if (cell->one && cell->one->outcome->suspect)
        return "suspect";
    return cell->one && !outcome_is_ok(cell->one->outcome)
               ? status_name(cell->one->outcome->record->status)
               : "\u2013";
}

static bool is_baseline(const struct pivot_cell *cell)
{
    return cell->value.low == 1 && cell->value.high == 1;
}

static void add_key_columns(struct grid *grid, const struct pivot_side *rows)
{
    for (size_t k = 0; k < rows->keys.count; k++) {
        const struct key *key = &rows->keys.items[k];
        struct column *column = grid_add(grid, "", arena_copy(&grid->arena, key_heading(key)),
                                         key->numeric ? COLUMN_NUMBER : COLUMN_TEXT);
        for (size_t row = 0; row < rows->count; row++)
            grid_set(grid, column, row,
                     !rows->lines[row].is_summary ? rows->lines[row].texts[k]
                     : k                          ? ""
                                                  : "geomean");
    }
}

/* The first key stands above the others. */
static struct column *add_value_column(struct grid *grid, const struct pivot_side *columns,
                                       size_t index, const char *unit)
{
    const struct pivot_line *line = &columns->lines[index];
    const char *above = "", *heading = line->is_summary ? "geomean" : "";
    for (size_t k = 0; !line->is_summary && k < columns->keys.count; k++)
        if (k == 0 && columns->keys.count > 1)
            above = line->texts[k];
        else
            heading = arena_pair(&grid->arena, heading, line->texts[k]);
    if (*unit && !*above)
        above = heading, heading = "";
    if (*unit)
        heading = arena_format(&grid->arena, "%s%s(%s)", heading, *heading ? " " : "", unit);
    return grid_add(grid, arena_adopt(&grid->arena, clean_text(above)),
                    arena_adopt(&grid->arena, clean_text(heading)), COLUMN_QUANTITY);
}

struct grid pivot_grid(const struct pivot *pivot, struct table_unit unit, bool with_intervals)
{
    const struct pivot_side *rows = &pivot->sides[ROWS], *columns = &pivot->sides[COLUMNS];
    struct grid grid = {.row_count = rows->count,
                        .ends_in_summary = rows->lines[rows->count - 1].is_summary};
    add_key_columns(&grid, rows);
    for (size_t i = 0; i < columns->count; i++) {
        struct column *values = add_value_column(&grid, columns, i, unit.name);
        struct column *marks = grid_add(&grid, "", "", COLUMN_TEXT);
        struct column *noise = grid_add(&grid, "", INTERVAL_HEADING, COLUMN_QUANTITY);
        for (size_t row = 0; row < rows->count; row++) {
            const struct pivot_cell *cell = pivot_cell(pivot, row, i);
            grid_set(&grid, values, row, value_text(cell, unit, &grid.arena));
            values->bold[row] = cell->is_best;
            grid_set(&grid, marks, row, cell->is_reduced ? "*" : "");
            const struct short_text arm = percent_text(interval_noise(cell->value));
            if (with_intervals && !is_baseline(cell) && *arm.text)
                grid_set(&grid, noise, row, arena_format(&grid.arena, "\u00b1%s", arm.text));
        }
    }
    return grid;
}
