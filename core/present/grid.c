#include "present/grid.h"

#include "util/memory.h"

#include <stdlib.h>
#include <string.h>

enum {
    WIDEST_COLUMN = 60 /* one long cell sticks out, and does not pad every other row */
};

static size_t characters_in(const char *text, size_t bytes)
{
    size_t count = 0;
    for (size_t i = 0; i < bytes; i++)
        count += (text[i] & 0xc0) != 0x80;
    return count;
}

static size_t width_of(const char *text)
{
    return characters_in(text, strlen(text));
}

static void widen(struct column *column, const char *text)
{
    const size_t width = width_of(text);
    if (width > column->width)
        column->width = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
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

static size_t gap_of(const struct grid *grid)
{
    return grid->tight ? 1 : 2;
}

size_t grid_width(const struct grid *grid)
{
    size_t width = 0;
    for (size_t i = 0; i < grid->column_count; i++)
        if (!grid->columns[i]->hidden)
            width += (width ? gap_of(grid) : 0) + grid->columns[i]->width;
    return width;
}

/* Spaces are held back until text follows them, so that no line ends in any. */
struct line {
    FILE *to;
    size_t gap, owed;
    bool has_text;
};

static void print_cell(struct line *line, const struct column *column, const char *text)
{
    if (column->hidden)
        return;
    const size_t width = width_of(text);
    const size_t padding = width < column->width ? column->width - width : 0;
    line->owed += column->kind == COLUMN_TEXT ? 0 : padding;
    if (*text) {
        for (; line->owed; line->owed--)
            putc(' ', line->to);
        fputs(text, line->to);
        line->has_text = true;
    }
    line->owed += line->gap + (column->kind == COLUMN_TEXT ? padding : 0);
}

static void end_line(struct line *line)
{
    if (line->has_text)
        putc('\n', line->to);
    *line = (struct line){.to = line->to, .gap = line->gap};
}

void grid_print(FILE *to, const struct grid *grid)
{
    struct line line = {.to = to, .gap = gap_of(grid)};
    for (size_t i = 0; i < grid->column_count; i++)
        print_cell(&line, grid->columns[i], grid->columns[i]->above);
    end_line(&line);
    for (size_t i = 0; i < grid->column_count; i++)
        print_cell(&line, grid->columns[i], grid->columns[i]->heading);
    end_line(&line);
    for (size_t row = 0; row < grid->row_count; row++) {
        for (size_t i = 0; i < grid->column_count; i++)
            print_cell(&line, grid->columns[i], column_cell(grid->columns[i], row));
        end_line(&line);
    }
}

void grid_free(struct grid *grid)
{
    free(grid->columns);
    arena_free(&grid->arena);
    *grid = (struct grid){0};
}

void print_wrapped(FILE *to, const char *lead, const char *text)
{
    const size_t indent = width_of(lead);
    size_t used = indent;
    fputs(lead, to);
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        const size_t bytes = strcspn(text, " ");
        const size_t width = characters_in(text, bytes);
        if (used > indent && used + 1 + width > PAGE_WIDTH) {
            fprintf(to, "\n%*s", (int)indent, "");
            used = indent;
        } else if (used > indent) {
            putc(' ', to);
            used++;
        }
        fwrite(text, 1, bytes, to);
        used += width;
        text += bytes;
    }
    putc('\n', to);
}
