#include "table/tables.h"

#include "chart/gnuplot/quote.h"
#include "present/escape.h"
#include "present/typeset_table.h"
#include "query/check.h"
#include "table/pivot.h"
#include "util/memory.h"
#include "util/scan.h"

#include <math.h>

struct maker {
    struct tables *tables;
    const struct sources *sources;
    struct names stems; /* that are taken */
};

/* The table gives the threads only where they are swept. */
static void note_threads(struct chart_input *input, const struct pivot *pivot)
{
    if (keys_find(&pivot->sides[ROWS].keys, "threads") ||
        keys_find(&pivot->sides[COLUMNS].keys, "threads"))
        return;
    struct arena *arena = &input->figure->arena;
    struct names parts = {0};
    for (size_t i = 0; i < input->drawn.count; i++) {
        const struct chart_case *one = input->drawn.items[i];
        const char *threads = key_phrase(&(struct key){.name = "threads"}, one, arena);
        if (*threads)
            add_once(&parts,
                     arena_format(
                         arena, "%s: %s",
                         arena_pair(arena, variant_label(input, one->outcome->record), one->origin),
                         threads));
    }
    input->renamed = arena_adopt(arena, names_join(&parts, "; "));
    names_free(&parts);
}

static const char *caption_of(struct chart_input *input, const struct pivot *pivot,
                              struct measure measure)
{
    const struct chart_spec *spec = input->spec;
    struct figure *figure = input->figure;
    const char *gpu = drawn_gpu_noun(input);
    if (spec->caption)
        return spec->caption;
    note_threads(input, pivot);
    note_conditions(input);
    if (gpu && measure_is_timed(measure))
        figure_note(figure, "%s times %s transfers.", gpu,
                    spec->transfers == ANSWER_YES ? "include" : "leave out");
    if (spec->intervals != ANSWER_NO && measure_is_timed(measure))
        note_intervals(input);
    if (pivot->has_bold)
        figure_note(figure, "The best is in bold, with any that ties.");
    if (pivot->has_reduced)
        figure_note(figure, "* marks lower precision, which is not ranked.");
    const char *title = spec->title ? spec->title : "";
    return arena_format(&figure->arena, "%s%s%s. %s", title, *title ? ": " : "", figure->y.label,
                        arena_adopt(&figure->arena, names_join(&figure->caption, " ")));
}

static void add_table(struct maker *maker, const char *name, struct grid grid, const char *caption)
{
    struct table *table = APPEND(maker->tables->items, maker->tables->count);
    table->name = copy_text(name);
    table->stem = file_stem(name);
    while (has_any_case(&maker->stems, table->stem)) {
        char *longer = format_text("%s-2", table->stem);
        free(table->stem);
        table->stem = longer;
    }
    names_add(&maker->stems, table->stem);
    table->caption = clean_text(caption);
    table->grid = grid;
}

static const char *make_from(struct maker *maker, struct chart_input *input)
{
    struct axis *axis = &input->figure->y;
    const struct measure measure = chosen_measure(input);
    const char *problem = take_measure(input, measure, axis);
    struct pivot pivot = {0};
    if (!problem && !(problem = pivot_fill(&pivot, input, measure))) {
        if (measure_is_ratio(measure))
            label_ratio(input, measure, axis);
        for (size_t i = 0; i < pivot.sides[ROWS].count * pivot.stride; i++)
            axis_include(axis, pivot.cells[i].value.median);
        axis_fit(axis, &input->spec->y_axis);
        struct grid grid = pivot_grid(&pivot, axis, input->spec->intervals != ANSWER_NO);
        add_table(maker, input->spec->name, grid, caption_of(input, &pivot, measure));
    }
    pivot_free(&pivot);
    return problem;
}

static void make_table(struct maker *maker, const struct chart_spec *spec)
{
    struct figure figure = {0};
    struct chart_cases cases = select_cases(maker->sources, spec, &figure.arena);
    struct chart_input input = {.sources = maker->sources,
                                .spec = spec,
                                .all = &cases,
                                .drawn = cases_that_are_ok(&cases),
                                .figure = &figure};
    input.roles = assign_roles(&cases, spec);
    const char *problem = cases.count ? make_from(maker, &input) : "no case matches it";
    if (problem)
        complain("[table %s] is not made: %s", spec->name, problem);
    chart_input_free(&input);
    cases_free(&cases);
    figure_free(&figure);
}

bool tables_make(struct tables *tables, const struct sources *sources, const struct outline *config)
{
    const struct outline *file = config ? config : sources->studies[0]->results->outline;
    struct maker maker = {.tables = tables, .sources = sources};
    struct diagnostics diagnostics = {0};
    struct tally metrics = {0};
    for (size_t i = 0; file->table_count && i < sources->count; i++)
        for (size_t j = 0; j < sources->studies[i]->outcome_count; j++)
            tally_fields(&metrics, &sources->studies[i]->outcomes[j].metrics);
    struct chart_spec *specs = allocate_zeroed(file->table_count, sizeof *specs);
    for (size_t i = 0; i < file->table_count; i++)
        specs[i] = table_spec_read(&file->tables[i], &metrics.names, &diagnostics);
    if (config)
        check_against_results(specs, file->table_count, sources, file, &diagnostics);
    const bool fine = !diagnostics_report(&diagnostics);
    for (size_t i = 0; i < file->table_count; i++) {
        if (fine)
            make_table(&maker, &specs[i]);
        spec_free(&specs[i]);
    }
    free(specs);
    tally_free(&metrics);
    names_free(&maker.stems);
    return fine;
}

void tables_free(struct tables *tables)
{
    for (struct table *table = tables->items; table < tables->items + tables->count; table++) {
        free(table->name);
        free(table->stem);
        free(table->caption);
        grid_free(&table->grid);
    }
    free(tables->items);
}

void write_table_latex(FILE *to, const struct table *table, struct names *labels)
{
    write_latex_table(to, &table->grid, table->caption, table->name, labels);
}

void write_table_markdown(FILE *to, const struct table *table)
{
    write_markdown_text(to, table->caption);
    fputs("\n\n", to);
    write_markdown_table(to, &table->grid);
}
