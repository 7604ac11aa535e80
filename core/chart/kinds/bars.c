#include "chart/kinds/bars.h"

#include "chart/kinds/annotations.h"
#include "chart/kinds/legend.h"
#include "query/geomean.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* On a linear axis, a bar this many times shorter than the longest is still visible. */
#define WIDEST_LINEAR_BARS 300

enum {
    MOST_CATEGORIES = 100
};

static size_t category_of(struct bars *bars, struct tally *known, const struct sweep_chart *sweep,
                          const struct selected_case *one)
{
    const struct keys *x = &sweep->input->view.roles.x;
    struct arena *arena = sweep->input->view.arena;
    const char *sort = sweep->input->spec->query.sort;
    const size_t index = tally_add(known, keys_phrase(x, one, arena));
    if (index < bars->category_count)
        return index;
    const char *text = keys_text(x, one, arena);
    if (sort && starts_with(sort, DERIVED_PREFIX))
        sort += strlen(DERIVED_PREFIX);
    *ARENA_APPEND(arena, bars->categories, bars->category_count) = (struct category){
        .phrase = x->count < 3 || workload_key(x) ? keys_phrase(x, one, arena) : text,
        .text = text,
        .number = x->count == 1 ? case_field(one, x->items[0].name).number : NAN,
        .rank = sort ? case_field(one, sort).number : NAN,
        .workload = one->outcome->record->plugin,
        .first_place = index};
    return index;
}

static void add_measured(struct bars *bars, const struct sweep_chart *sweep)
{
    struct tally known = {0};
    for (size_t i = 0; i < sweep->input->view.shown.count; i++)
        category_of(bars, &known, sweep, sweep->input->view.shown.items[i]);
    for (size_t i = 0; i < sweep->groups.count; i++) {
        const struct case_series *group = &sweep->groups.items[i];
        for (int transfers = group->has_only_transfers; transfers <= sweep->transfers;
             transfers++) {
            for (size_t j = 0; j < group->cases.count; j++) {
                const struct selected_case *one = group->cases.items[j];
                const struct interval value = measure_of(sweep->measure, one->outcome, transfers);
                if (!isnan(value.median))
                    *ARENA_APPEND(sweep->input->view.arena, bars->items, bars->count) =
                        (struct bar){group, category_of(bars, &known, sweep, one), transfers,
                                     value};
            }
        }
    }
    tally_free(&known);
}

static void add_published_bars(struct bars *bars, struct chart_input *input, size_t index)
{
    const struct published *published = &input->spec->published[index];
    for (size_t i = 0; i < published->points.count; i++) {
        const struct annotation *point = &published->points.items[i];
        size_t category = 0;
        while (category < bars->category_count && *bars->categories[category].text &&
               !annotation_is_at(point, bars->categories[category].text,
                                 bars->categories[category].number))
            category++;
        if (category < bars->category_count)
            *ARENA_APPEND(input->view.arena, bars->items, bars->count) = (struct bar){
                &bars->published.items[index], category, false, {point->value, NAN, NAN}};
        else
            strings_format(&input->view.left_out, "%s at %s, which is no x here", published->name,
                           point->x_text);
    }
}

static int by_rank(const void *first, const void *second, void *by_name)
{
    const struct category *a = first, *b = second;
    int order = ORDER(isnan(a->rank) != 0, isnan(b->rank) != 0);
    order = order ? order : ORDER(a->rank, b->rank);
    order = order || !by_name ? order : strverscmp(a->text, b->text);
    return order ? order : ORDER(a->first_place, b->first_place);
}

/* `ascending` and `descending` sort by the values of the first series that has one other than 1,
 * which passes over the baseline of a chart of ratios. */
static void sort_categories(struct bars *bars, const char *sort)
{
    const double sign = text_equal(sort, "ascending") - text_equal(sort, "descending");
    const struct bar *leader = bars->items, *end = bars->items + bars->count;
    while (leader + 1 < end && leader->value.median == 1)
        leader++;
    for (const struct bar *bar = bars->items; sign && bar < end; bar++)
        if (bar->group == leader->group && bar->transfers == leader->transfers)
            bars->categories[bar->category].rank = sign * bar->value.median;
    qsort_r(bars->categories, bars->category_count, sizeof *bars->categories, by_rank,
            sign ? NULL : bars);
    size_t *places = allocate_zeroed(bars->category_count, sizeof *places);
    for (size_t i = 0; i < bars->category_count; i++)
        places[bars->categories[i].first_place] = i;
    for (size_t i = 0; i < bars->count; i++)
        bars->items[i].category = places[bars->items[i].category];
    free(places);
}

/* A bar for each measured series, whose category is still to be set. None if they share no
 * category. */
static struct bars geometric_means(const struct bars *bars, struct view *view)
{
    struct bars means = {0};
    struct geomean_term *terms = NULL;
    size_t count = 0;
    for (const struct bar *bar = bars->items; bar < bars->items + bars->count; bar++) {
        if (!bar->group->cases.count || bar->group->suspect)
            continue;
        if (bar == bars->items || bar->group != bar[-1].group ||
            bar->transfers != bar[-1].transfers)
            *ARENA_APPEND(view->arena, means.items, means.count) = *bar;
        *ARENA_APPEND(view->arena, terms, count) = (struct geomean_term){
            means.count - 1, bar->category, bar->value, bars->categories[bar->category].workload};
    }
    const struct geomeans all = geomeans_of(terms, count, bars->category_count, view->arena);
    for (size_t i = 0; i < means.count; i++)
        means.items[i].value = all.means[i];
    note_geomeans(view, &all, bars->category_count);
    return all.shared_count ? means : (struct bars){0};
}

static void keep_first_categories(struct bars *bars, struct chart_input *input)
{
    if (bars->category_count <= MOST_CATEGORIES)
        return;
    strings_format(&input->view.left_out, "%zu more %s", bars->category_count - MOST_CATEGORIES,
                   input->figure->sideways ? "rows" : "columns");
    size_t kept = 0;
    for (size_t i = 0; i < bars->count; i++)
        if (bars->items[i].category < MOST_CATEGORIES)
            bars->items[kept++] = bars->items[i];
    bars->count = kept;
    bars->category_count = MOST_CATEGORIES;
}

static void settle_axis(const struct bars *bars, const struct sweep_chart *sweep,
                        struct axis *measured)
{
    for (size_t i = 0; i < bars->count; i++) {
        axis_include(measured, bars->items[i].value.median);
        axis_include(measured, bars->items[i].value.low);
        axis_include(measured, bars->items[i].value.high);
    }
    include_annotations(sweep->input);
    const bool is_ratio = measure_is_ratio(sweep->measure);
    axis_choose_scale(measured, is_ratio ? WIDEST_LINEAR : WIDEST_LINEAR_BARS);
    axis_fit(measured, &sweep->input->spec->y_axis);
    /* A log axis has no zero, so bars are drawn there only for ratios, and start at 1. */
    sweep->input->figure->bar_base = measured->log && is_ratio ? 1 : 0;
}

struct bars bars_of(const struct sweep_chart *sweep, struct axis *measured)
{
    struct chart_input *input = sweep->input;
    struct bars bars = {.published = published_series(input, &sweep->groups)};
    add_measured(&bars, sweep);
    for (size_t i = 0; i < bars.published.count; i++)
        add_published_bars(&bars, input, i);
    if (input->spec->query.sort && bars.count)
        sort_categories(&bars, input->spec->query.sort);
    const struct bars means = input->spec->query.summary && bars.category_count > 1 &&
                                      allows_geomean(&input->view, measure_is_ratio(sweep->measure))
                                  ? geometric_means(&bars, &input->view)
                                  : (struct bars){0};
    keep_first_categories(&bars, input);
    for (size_t i = 0; i < means.count; i++) {
        means.items[i].category = bars.category_count;
        *ARENA_APPEND(input->view.arena, bars.items, bars.count) = means.items[i];
    }
    if (means.count)
        *ARENA_APPEND(input->view.arena, bars.categories, bars.category_count) = (struct category){
            .phrase = "geomean", .text = "geomean", .number = NAN, .is_summary = true};
    settle_axis(&bars, sweep, measured);
    return bars;
}

struct series *add_bar(struct figure *figure, const struct bar *bar, struct series_style style,
                       enum mark mark, double at)
{
    const char *label =
        arena_pair(&figure->arena, bar->group->label, bar->transfers ? "with transfers" : "");
    struct series *series = NULL;
    for (size_t i = 0; i < figure->series_count && !series; i++)
        if (text_equal(figure->series[i].label, label))
            series = &figure->series[i];
    series = series ? series : figure_add_series(figure, label, style, mark);
    const struct interval value = bar->value;
    series_append(series, figure->sideways
                              ? (struct point){value.median, at, value.low, value.high}
                              : (struct point){at, value.median, value.low, value.high});
    return series;
}

void add_bars_legend(const struct sweep_chart *sweep, const struct bars *bars, enum mark mark)
{
    struct figure *figure = sweep->input->figure;
    if (!sweep->has_one_series)
        add_series_legend(sweep->input, &sweep->groups, mark);
    for (size_t i = 0; i < bars->published.count; i++)
        figure_add_legend(figure, bars->published.items[i].shown, bars->published.items[i].style,
                          mark);
    if (sweep->transfers)
        add_transfers_legend(figure, mark);
}
