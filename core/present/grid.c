#include "present/grid.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

static void widen(struct column *column, const char *text)
{
    const size_t width = text_columns(text, strlen(text));
    if (width > column->width)
        column->width = width;
}

struct column *grid_add(struct grid *grid, const char *above, const char *heading,
                        enum column_kind kind)
{
    struct column *column = arena_take(&grid->arena, 1, sizeof *column);
    *column = (struct column){.above = above, .heading = heading, .kind = kind, .hidden = true};
    column->cells = arena_take(&grid->arena, grid->row_count, sizeof *column->cells);
    column->bold = arena_take(&grid->arena, grid->row_count, sizeof *column->bold);
    widen(column, above);
    widen(column, heading);
    *APPEND(grid->columns, grid->column_count) = column;
    return column;
}

void grid_set(struct grid *grid, struct column *column, size_t row, const char *text)
{
    if (!*text)
        return;
    column->cells[row] = arena_copy(&grid->arena, text);
    column->hidden = false;
    widen(column, text);
}

const char *column_cell(const struct column *column, size_t row)
{
    return column->cells[row] ? column->cells[row] : "";
}

void grid_free(struct grid *grid)
{
    free(grid->columns);
    arena_free(&grid->arena);
    *grid = (struct grid){0};
}
