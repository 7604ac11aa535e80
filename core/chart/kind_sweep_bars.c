/* Bars lie on their side, so that each can carry its whole label and its figure. */
#include "chart/kind_sweep.h"

#include "util/arena.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    /* Beyond this, each category shrinks to one row of markers. */
    MOST_BARS = 36,
    MOST_ROWS = 100
};

struct item {
    const struct case_series *group;
    size_t category;
    bool transfers;
    struct interval value;
};

struct listing {
    struct tally categories;
    struct item *items;
    size_t count;
};

static const char *category_of(const struct sweep_chart *sweep, const struct chart_case *one)
{
    const struct keys *x = &sweep->input->roles.x;
    struct arena *arena = &sweep->input->figure->arena;
    if (x->count < 3)
        return keys_phrase(x, one, arena);
    const char *values = "";
    for (size_t i = 0; i < x->count; i++)
        values = arena_pair(arena, values, key_text(&x->items[i], one, arena));
    return values;
}

static struct listing list_items(const struct sweep_chart *sweep)
{
    struct listing listing = {0};
    for (size_t i = 0; i < sweep->input->drawn.count; i++)
        tally_add(&listing.categories, category_of(sweep, sweep->input->drawn.items[i]));
    for (size_t i = 0; i < sweep->groups.count; i++) {
        const struct case_series *group = &sweep->groups.items[i];
        for (size_t j = 0; j < group->cases.count; j++) {
            const struct chart_case *one = group->cases.items[j];
            const size_t category = tally_add(&listing.categories, category_of(sweep, one));
            for (int transfers = 0; transfers <= sweep->transfers; transfers++) {
                const struct interval value = measure_of(sweep->measure, one->outcome, transfers);
                if (!isnan(value.median) && category < MOST_ROWS)
                    *APPEND(listing.items, listing.count) =
                        (struct item){group, category, transfers, value};
            }
        }
    }
    return listing;
}

/* The series of a series, or of its twin, which is made when first needed. */
static void add_point(struct figure *figure, const struct item *item, double row, enum mark mark)
{
    const struct series_style look = {
        item->group->look.number,
        mark == MARK_BARS ? item->transfers : item->group->look.variation + item->transfers};
    const char *label =
        arena_pair(&figure->arena, item->group->label, item->transfers ? "with transfers" : "");
    struct series *series = NULL;
    for (size_t i = 0; i < figure->series_count && !series; i++)
        if (text_equal(figure->series[i].label, label))
            series = &figure->series[i];
    series_append(series ? series : figure_add_series(figure, label, look, mark),
                  (struct point){item->value.median, row, item->value.low, item->value.high});
}

static void add_bars(struct figure *figure, const struct listing *listing, enum mark mark)
{
    for (size_t category = 0; category < listing->categories.names.count; category++) {
        const char *heading = listing->categories.names.items[category];
        for (const struct item *item = listing->items; item < listing->items + listing->count;
             item++) {
            if (item->category != category)
                continue;
            if (heading && (*heading || category > 0))
                axis_add_name(&figure->y, arena_copy(&figure->arena, heading), true);
            heading = NULL;
            const double row = axis_add_name(
                &figure->y, item->transfers ? "with transfers" : item->group->label, false);
            add_point(figure, item, row, mark);
            *APPEND(figure->tags, figure->tag_count) =
                (struct tag){fmax(item->value.median, item->value.high), row,
                             measure_text(&figure->x, item->value.median, &figure->arena)};
        }
    }
}

static void add_marker_rows(const struct sweep_chart *sweep, const struct listing *listing)
{
    struct figure *figure = sweep->input->figure;
    const struct names *categories = &listing->categories.names;
    for (size_t i = 0; i < categories->count && i < MOST_ROWS; i++)
        axis_add_name(&figure->y, arena_copy(&figure->arena, categories->items[i]), false);
    for (size_t i = 0; i < listing->count; i++)
        add_point(figure, &listing->items[i], (double)listing->items[i].category, MARK_POINTS);
    add_series_legend(figure, &sweep->groups, MARK_POINTS);
    if (sweep->transfers)
        add_transfers_legend(figure, MARK_POINTS);
    if (categories->count > MOST_ROWS)
        names_add(&sweep->input->left_out,
                  arena_format(&figure->arena, "%zu more rows", categories->count - MOST_ROWS));
}

static const char *name_rows(const struct keys *x, struct arena *arena)
{
    const char *names = "";
    for (size_t i = 0; i < x->count && x->count >= 3; i++)
        names = arena_pair(arena, names, x->items[i].name);
    return names;
}

void add_rows(const struct sweep_chart *sweep)
{
    struct figure *figure = sweep->input->figure;
    const struct axis_request *request = &sweep->input->spec->y_axis;
    struct listing listing = list_items(sweep);
    for (size_t i = 0; i < listing.count; i++) {
        axis_include(&figure->x, listing.items[i].value.median);
        axis_include(&figure->x, listing.items[i].value.low);
        axis_include(&figure->x, listing.items[i].value.high);
    }
    const bool speedup = sweep->measure.kind == MEASURE_SPEEDUP;
    /* Each bar has its figure, so even a sliver can be read. */
    choose_measure_scale(&figure->x, speedup ? WIDEST_LINEAR : 300);
    axis_fit(&figure->x, request);
    figure->y.label = name_rows(&sweep->input->roles.x, &figure->arena);

    /* On a log axis only a speed-up has a place for bars to start from. */
    figure->bar_base = figure->x.log && speedup ? 1 : 0;
    if (listing.count > MOST_BARS && listing.categories.names.count > 1)
        add_marker_rows(sweep, &listing);
    else
        add_bars(figure, &listing, figure->x.log && !speedup ? MARK_POINTS : MARK_BARS);
    if (figure->y.name_count == 0)
        axis_add_name(&figure->y, "", false);
    for (size_t i = 0; i < figure->tag_count && speedup; i++)
        figure->tags[i].x = fmax(figure->tags[i].x, 1);
    fit_axes(sweep->input);
    tally_free(&listing.categories);
    free(listing.items);
}
