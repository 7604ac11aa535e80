/* A study as a Markdown page. */
#include "present/escape.h"
#include "present/formatter.h"
#include "present/present.h"

static const struct signs signs = {write_markdown_text, "\u00b1", "\u00b5", "\u00d7"};

static void write_line(FILE *to, const char *lead, const char *text)
{
    fputs(lead, to);
    write_markdown_text(to, text);
    putc('\n', to);
}

static void write_title(FILE *to, const char *title, const struct names *machines)
{
    write_line(to, "# ", *title ? title : "Results");
    for (size_t i = 0; i < machines->count; i++)
        write_line(to, "\n", machines->items[i]);
}

static void write_table(FILE *to, const struct grid *grid)
{
    for (size_t i = 0; i < grid->column_count; i++) {
        const struct column *column = grid->columns[i];
        if (column->hidden)
            continue;
        fprintf(to, "| %s%s", column->above, *column->above ? " " : "");
        write_cell(to, column, column->heading, &signs);
        putc(' ', to);
    }
    fputs("|\n", to);
    for (size_t i = 0; i < grid->column_count; i++)
        if (!grid->columns[i]->hidden)
            fputs(grid->columns[i]->kind == COLUMN_TEXT ? "|---" : "|--:", to);
    fputs("|\n", to);
    for (size_t row = 0; row < grid->row_count; row++) {
        for (size_t i = 0; i < grid->column_count; i++) {
            if (grid->columns[i]->hidden)
                continue;
            fputs("| ", to);
            write_cell(to, grid->columns[i], column_cell(grid->columns[i], row), &signs);
            putc(' ', to);
        }
        fputs("|\n", to);
    }
}

static void write_experiment(FILE *to, const char *title, const struct sheet *sheet)
{
    write_line(to, "\n## ", title);
    write_line(to, "\n", sheet->setting);
    if (sheet->grid.row_count == 0)
        return;
    putc('\n', to);
    write_table(to, &sheet->grid);
    putc('\n', to);
    write_legend(to, sheet, &signs);
    putc('\n', to);
}

static void write_list(FILE *to, const char *heading, const struct names *items)
{
    fprintf(to, "\n**%s**\n\n", heading);
    for (size_t i = 0; i < items->count; i++)
        write_line(to, "- ", items->items[i]);
}

void export_markdown(FILE *to, const struct study *study)
{
    static const struct formatter formatter = {write_title, write_experiment, write_list};
    format_study(to, study, &formatter);
}
