#include "table/tables.h"

#include "present/escape.h"
#include "present/typeset_table.h"
#include "query/captions.h"
#include "query/check.h"
#include "table/pivot.h"
#include "table/spec.h"
#include "util/memory.h"
#include "util/scan.h"

#include <math.h>
#include <stdlib.h>

/* "1 of 8 threads", or "1 to 8 threads" if the variant's cases differ. */
static const char *threads_of(const struct view *view, const struct selected_case *model)
{
    const struct record *own = model->outcome->record;
    if (text_equal(model->threads, "best"))
        return "best threads";
    double least = NAN, most = NAN;
    for (size_t i = 0; i < view->shown.count; i++) {
        const struct record *record = view->shown.items[i]->outcome->record;
        if (text_equal(record->variant, own->variant) &&
            text_equal(view->shown.items[i]->origin, model->origin)) {
            least = fmin(least, record_working_threads(record));
            most = fmax(most, record_working_threads(record));
        }
    }
    return least < most ? arena_format(view->arena, "%.0f to %.0f threads", least, most)
                        : arena_format(view->arena, "%s thread%s",
                                       threads_text(model->outcome).text, plural(own->threads));
}

/* Each variant's thread count goes in the caption, unless the rows or columns show it. */
static void note_threads(struct view *view, const struct pivot *pivot)
{
    if (pivot_has_key(pivot, "threads"))
        return;
    struct strings names = {0}, counts = {0};
    bool is_uniform = true;
    for (size_t i = 0; i < view->shown.count; i++) {
        const struct selected_case *one = view->shown.items[i];
        const char *name =
            arena_pair(view->arena, variant_label(view, one->outcome->record), one->origin);
        is_uniform &= one->outcome->record->threads > 0;
        if (!one->outcome->record->threads || strings_find(&names, name) >= 0)
            continue;
        strings_add(&names, name);
        strings_add(&counts, threads_of(view, one));
        is_uniform &= text_equal(counts.items[0], counts.items[counts.count - 1]);
    }
    if (is_uniform && counts.count)
        view->repeated = arena_copy(view->arena, counts.items[0]);
    else
        view->unlabelled = grouped_settings(view->arena, &names, &counts);
    strings_free(&names);
    strings_free(&counts);
}

static const char *caption_of(struct view *view, const struct pivot *pivot, struct measure measure,
                              bool with_intervals)
{
    const struct query *query = view->query;
    const char *gpu = shown_gpu_noun(view);
    if (query->caption)
        return query->caption;
    note_threads(view, pivot);
    note_setting(view);
    note_tuned(view);
    if (gpu && measure_is_timed(measure))
        strings_format(view->caption, "%s times %s transfers.", gpu,
                       query->transfers == ANSWER_YES ? "include" : "leave out");
    if (with_intervals && measure_is_timed(measure))
        note_intervals(view);
    if (pivot->has_bold)
        strings_add(view->caption, "The best is in bold, with any that ties.");
    if (pivot->has_reduced)
        strings_add(view->caption, "* marks lower precision, which is not ranked.");
    const char *title = query->title ? query->title : "";
    return arena_format(view->arena, "%s%s%s. %s", title, *title ? ": " : "", measure.label,
                        arena_adopt(view->arena, strings_join(view->caption, " ")));
}

/* A table changes its unit where a chart of the same values does, whose axis ends 5% above them. */
static bool needs_thousands(const struct pivot *pivot, struct measure measure)
{
    for (size_t i = 0; measure.label_in_thousands && i < pivot->sides[ROWS].count * pivot->stride;
         i++)
        if (1.05 * pivot->cells[i].value.median >= THOUSANDS_FROM)
            return true;
    return false;
}

/* The power of 1000 in which the middle of the values, on a log scale, is from 0.3 to 300; or the
 * smallest from 1 to 1000, if that keeps the largest below 10000. */
static int thousands_of(const struct pivot *pivot)
{
    double least = NAN, most = NAN;
    for (size_t i = 0; i < pivot->sides[ROWS].count * pivot->stride; i++) {
        least = fmin(least, pivot->cells[i].value.median);
        most = fmax(most, pivot->cells[i].value.median);
    }
    if (!(least > 0))
        return 0;
    const double own = floor(log10(least / 0.9995) / 3);
    return (int)(most < 1e4 * pow(1000, own) ? own : floor(log10(sqrt(least * most) / 0.3) / 3));
}

static int step_within(int step, int count)
{
    return step < 0 ? 0 : step < count ? step : count - 1;
}

static struct table_unit unit_of(const struct pivot *pivot, struct measure *measure)
{
    static const char *const fractions[] = {"s", "ms", "\u00b5s", "ns"};
    static const char *const multiples[] = {"", "thousands", "millions", "billions", "trillions"};
    const int power = thousands_of(pivot);
    if (measure->unit == UNIT_SECONDS) {
        const int step = step_within(-power, COUNT_OF(fractions));
        return (struct table_unit){UNIT_PLAIN, pow(1000, -step), fractions[step]};
    }
    if (measure->unit == UNIT_RATE) {
        const int step = step_within(power, COUNT_OF(multiples));
        return (struct table_unit){UNIT_PLAIN, pow(1000, step), multiples[step]};
    }
    if (!needs_thousands(pivot, *measure))
        return (struct table_unit){measure->unit, 1, ""};
    measure->label = measure->label_in_thousands;
    return (struct table_unit){measure->unit, 1000, ""};
}

/* Sets its grid and caption. Gives NULL, or why there is no table. */
static const char *fill_table(struct table *table, const struct table_spec *spec, struct view *view)
{
    struct measure measure;
    struct pivot pivot = {0};
    const char *problem = take_measure(view, &measure);
    if (problem || (problem = pivot_fill(&pivot, view, measure, spec->bold != ANSWER_NO)))
        return problem;
    if (measure_is_ratio(measure))
        label_ratio(view, &measure);
    const bool with_intervals = spec->intervals != ANSWER_NO;
    table->grid = pivot_grid(&pivot, unit_of(&pivot, &measure), with_intervals);
    table->caption = clean_text(caption_of(view, &pivot, measure, with_intervals));
    return NULL;
}

/* `stems` are the file names that are taken. */
static void add_table(struct tables *tables, struct strings *stems, const struct table_spec *spec,
                      const struct sources *sources)
{
    struct arena arena = {0};
    struct strings caption = {0};
    const struct query *query = &spec->query;
    const struct cases cases = select_cases(sources, query, &arena);
    struct view view = {.sources = sources,
                        .query = query,
                        .all = &cases,
                        .shown = cases_that_are_ok(&cases, &arena),
                        .roles = assign_roles(&cases, query, &arena),
                        .arena = &arena,
                        .caption = &caption};
    struct table table = {0};
    const char *problem = cases.count ? fill_table(&table, spec, &view) : "no case matches it";
    if (problem) {
        complain("[table %s] is not made: %s", query->name, problem);
    } else {
        const char *stem = arena_adopt(&arena, file_stem(query->name));
        while (has_any_case(stems, stem))
            stem = arena_format(&arena, "%s-2", stem);
        strings_add(stems, stem);
        table.name = copy_text(query->name);
        table.stem = copy_text(stem);
        *APPEND(tables->items, tables->count) = table;
    }
    strings_free(&view.left_out);
    strings_free(&caption);
    arena_free(&arena);
}

bool tables_make(struct tables *tables, const struct sources *sources, const struct outline *config)
{
    const struct outline *file = config ? config : sources->studies[0]->results->outline;
    struct diagnostics diagnostics = {0};
    struct tally metrics = {0};
    struct strings stems = {0};
    if (file->table_count)
        list_metrics(sources, &metrics);
    struct table_spec *specs = allocate_zeroed(file->table_count, sizeof *specs);
    for (size_t i = 0; i < file->table_count; i++)
        specs[i] = table_spec_read(&file->tables[i], &metrics.names, &diagnostics);
    for (size_t i = 0; config && i < file->table_count; i++)
        check_against_results(&specs[i].query, sources, file, &diagnostics);
    const bool fine = !diagnostics_report(&diagnostics);
    for (size_t i = 0; i < file->table_count; i++) {
        if (fine)
            add_table(tables, &stems, &specs[i], sources);
        query_free(&specs[i].query);
    }
    free(specs);
    tally_free(&metrics);
    strings_free(&stems);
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

void write_table_latex(FILE *to, const struct table *table, struct strings *labels)
{
    write_latex_table(to, &table->grid, table->caption, table->name, labels);
}

void write_table_markdown(FILE *to, const struct table *table)
{
    write_markdown_text(to, table->caption);
    fputs("\n\n", to);
    write_markdown_table(to, &table->grid);
}
