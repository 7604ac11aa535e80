/* A grid on a terminal. Where it is too wide, the columns close up, then long texts wrap within
 * their cells, and then the columns are shared out over several tables. Nothing is cut. */
#include "present/grid.h"

#include "util/memory.h"
#include "util/number_text.h"

#include <stdlib.h>
#include <string.h>

enum {
    /* A column is not narrowed below these. The second holds any number. */
    LEAST_TEXT_WIDTH = 18,
    LEAST_NUMBER_WIDTH = 24,
    WRAP_INDENT = 1
};

/* The columns that are printed side by side. */
struct block {
    struct placed_column {
        const struct column *column;
        size_t width;
        const char *rest; /* of the cell that is being printed */
    } * items;
    size_t count, gap;
};

static size_t least_width(const struct column *column)
{
    const size_t least = column->kind == COLUMN_TEXT ? LEAST_TEXT_WIDTH : LEAST_NUMBER_WIDTH;
    return column->width < least ? column->width : least;
}

static void block_add(struct block *block, const struct column *column)
{
    *APPEND(block->items, block->count) = (struct placed_column){column, column->width, ""};
}

static struct block visible_columns(const struct grid *grid, size_t until)
{
    struct block block = {0};
    for (size_t i = 0; i < until; i++)
        if (!grid->columns[i]->hidden)
            block_add(&block, grid->columns[i]);
    return block;
}

static size_t block_width(const struct block *block, enum grid_packing packing)
{
    size_t width = 0;
    for (size_t i = 0; i < block->count; i++)
        width +=
            (!i                       ? 0
             : packing == GRID_SPACED ? 2
                                      : 1) +
            (packing == GRID_WRAPPED ? least_width(block->items[i].column) : block->items[i].width);
    return width;
}

size_t grid_width(const struct grid *grid, enum grid_packing packing)
{
    const struct block block = visible_columns(grid, grid->column_count);
    const size_t width = block_width(&block, packing);
    free(block.items);
    return width;
}

/* The widest column gives way first. */
static void fit_block(struct block *block, size_t page)
{
    block->gap = block_width(block, GRID_SPACED) <= page ? 2 : 1;
    for (size_t width = block_width(block, GRID_TIGHT); width > page; width--) {
        struct placed_column *widest = NULL;
        for (struct placed_column *one = block->items; one < block->items + block->count; one++)
            if (one->width > least_width(one->column) && (!widest || one->width > widest->width))
                widest = one;
        if (!widest)
            return;
        widest->width--;
    }
}

/* Prints the next line of each cell, and says whether any has more. Spaces are held back until
 * text follows them, so that no line ends in any. */
static bool print_line(FILE *to, struct block *block, size_t indent)
{
    size_t owed = 0;
    bool has_text = false, has_more = false;
    for (struct placed_column *one = block->items; one < block->items + block->count; one++) {
        const size_t bytes = *one->rest ? line_bytes(one->rest, one->width - indent) : 0;
        const size_t padding = one->width - text_columns(one->rest, bytes);
        const size_t before = !bytes ? 0 : one->column->kind == COLUMN_TEXT ? indent : padding;
        if (bytes) {
            fprintf(to, "%*s%.*s", (int)(owed + before), "", (int)bytes, one->rest);
            owed = 0;
            has_text = true;
        }
        owed += padding - before + block->gap;
        one->rest += bytes + strspn(one->rest + bytes, " ");
        has_more |= *one->rest != '\0';
    }
    if (has_text)
        putc('\n', to);
    return has_more;
}

static void print_block(FILE *to, struct block *block, size_t row_count, size_t page)
{
    fit_block(block, page);
    for (size_t line = 0; line < 2 + row_count; line++) {
        for (struct placed_column *one = block->items; one < block->items + block->count; one++)
            one->rest = line == 0   ? one->column->above
                        : line == 1 ? one->column->heading
                                    : column_cell(one->column, line - 2);
        size_t indent = 0;
        while (print_line(to, block, indent))
            indent = WRAP_INDENT;
    }
}

static const struct column *row_numbers(struct grid *numbers)
{
    struct column *column = grid_add(numbers, "", "row", COLUMN_NUMBER);
    for (size_t row = 0; row < numbers->row_count; row++)
        grid_set(numbers, column, row, exact_text((double)row + 1).text);
    return column;
}

/* Each table repeats the columns that name the rows. If those would fill it, rows are numbered. */
static void print_in_parts(FILE *to, const struct grid *grid, const struct block *all, size_t page)
{
    struct grid numbers = {.row_count = grid->row_count};
    struct block block = visible_columns(grid, grid->naming_columns ? grid->naming_columns : 1);
    size_t next = block.count;
    if (!block.count || 2 * block_width(&block, GRID_WRAPPED) > page) {
        next = block.count = 0;
        block_add(&block, row_numbers(&numbers));
    }
    const size_t repeated = block.count;
    while (next < all->count) {
        block.count = repeated;
        do
            block_add(&block, all->items[next++].column);
        while (next < all->count &&
               block_width(&block, GRID_WRAPPED) + 1 + least_width(all->items[next].column) <=
                   page);
        for (size_t i = 0; i < repeated; i++)
            block.items[i].width = block.items[i].column->width;
        print_block(to, &block, grid->row_count, page);
        if (next < all->count)
            putc('\n', to);
    }
    free(block.items);
    grid_free(&numbers);
}

void grid_print(FILE *to, const struct grid *grid)
{
    const size_t page = page_width(to);
    struct block all = visible_columns(grid, grid->column_count);
    if (block_width(&all, GRID_WRAPPED) <= page)
        print_block(to, &all, grid->row_count, page);
    else
        print_in_parts(to, grid, &all, page);
    free(all.items);
}
