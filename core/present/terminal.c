/* A study as `run` and `show` print it. */
#include "present/formatter.h"
#include "present/present.h"

static void print_title(FILE *to, const char *title, const struct strings *machines)
{
    if (*title)
        print_wrapped(to, "", title);
    for (size_t i = 0; i < machines->count; i++)
        print_wrapped(to, "", machines->items[i]);
}

static void print_experiment(FILE *to, const char *title, const struct sheet *sheet)
{
    putc('\n', to);
    print_wrapped(to, "== ", title);
    print_wrapped(to, "   ", sheet->setting);
    if (sheet->grid.row_count == 0)
        return;
    putc('\n', to);
    grid_print(to, &sheet->grid);
    putc('\n', to);
    print_wrapped(to, "", sheet->legend);
}

static void print_list(FILE *to, const char *heading, const struct strings *items)
{
    fprintf(to, "\n%s\n", heading);
    for (size_t i = 0; i < items->count; i++)
        print_wrapped(to, "- ", items->items[i]);
}

void present_study(FILE *to, const struct study *study, enum study_portion portion)
{
    const struct formatter formatter = {print_title, print_experiment, print_list, page_width(to),
                                        portion};
    format_study(to, study, &formatter);
}
