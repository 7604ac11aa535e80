/* A study as a Markdown page. */
#include "present/escape.h"
#include "present/formatter.h"
#include "present/present.h"
#include "present/typeset_table.h"

static void write_line(FILE *to, const char *lead, const char *text)
{
    fputs(lead, to);
    write_markdown_text(to, text);
    putc('\n', to);
}

static void write_title(FILE *to, const char *title, const struct strings *machines)
{
    write_line(to, "# ", *title ? title : "Results");
    for (size_t i = 0; i < machines->count; i++)
        write_line(to, "\n", machines->items[i]);
}

static void write_experiment(FILE *to, const char *title, const struct sheet *sheet)
{
    write_line(to, "\n## ", title);
    write_line(to, "\n", sheet->setting);
    if (sheet->grid.row_count == 0)
        return;
    putc('\n', to);
    write_markdown_table(to, &sheet->grid);
    putc('\n', to);
    write_legend(to, sheet->legend, &markdown_signs);
    putc('\n', to);
}

static void write_list(FILE *to, const char *heading, const struct strings *items)
{
    fprintf(to, "\n**%s**\n\n", heading);
    for (size_t i = 0; i < items->count; i++)
        write_line(to, "- ", items->items[i]);
}

void export_markdown(FILE *to, const struct study *study)
{
    static const struct formatter formatter = {write_title, write_experiment, write_list, 0,
                                               STUDY_WHOLE};
    format_study(to, study, &formatter);
}
