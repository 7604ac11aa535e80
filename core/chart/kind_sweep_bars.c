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
    const struct track *track;
    size_t category;
    bool transfers;
    struct interval value;
};

struct listing {
    struct tally categories;
    struct item *items;
    size_t count;
};

static const char *category_of(const struct sweep *sweep, const struct pick *pick)
{
    const struct keys *x = &sweep->subject->roles.x;
    struct pool *pool = &sweep->subject->figure->pool;
    if (x->count < 3)
        return keys_phrase(x, pick, pool);
    const char *values = "";
    for (size_t i = 0; i < x->count; i++)
        values = pooled_pair(pool, values, key_text(&x->items[i], pick, pool));
    return values;
}

static struct listing list_items(const struct sweep *sweep)
{
    struct listing listing = {0};
    for (size_t i = 0; i < sweep->subject->drawn.count; i++)
        tally_add(&listing.categories, category_of(sweep, sweep->subject->drawn.items[i]));
    for (size_t i = 0; i < sweep->tracks.count; i++) {
        const struct track *track = &sweep->tracks.items[i];
        for (size_t j = 0; j < track->picks.count; j++) {
            const struct pick *pick = track->picks.items[j];
            const size_t category = tally_add(&listing.categories, category_of(sweep, pick));
            for (int transfers = 0; transfers <= sweep->transfers; transfers++) {
                const struct interval value = measure_of(sweep->measure, pick->outcome, transfers);
                if (!isnan(value.median) && category < MOST_ROWS)
                    *APPEND(listing.items, listing.count) =
                        (struct item){track, category, transfers, value};
            }
        }
    }
    return listing;
}

/* The series of a track, or of its twin, which is made when first needed. */
static void add_point(struct figure *figure, const struct item *item, double row, enum mark mark)
{
    const struct look look = {item->track->look.number,
                              mark == MARK_BARS ? item->transfers
                                                : item->track->look.variation + item->transfers};
    const char *label =
        pooled_pair(&figure->pool, item->track->label, item->transfers ? "with transfers" : "");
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
                axis_add_name(&figure->y, pool_copy(&figure->pool, heading), true);
            heading = NULL;
            const double row = axis_add_name(
                &figure->y, item->transfers ? "with transfers" : item->track->label, false);
            add_point(figure, item, row, mark);
            *APPEND(figure->tags, figure->tag_count) =
                (struct tag){fmax(item->value.median, item->value.high), row,
                             measure_text(&figure->x, item->value.median, &figure->pool)};
        }
    }
}

static void add_marker_rows(const struct sweep *sweep, const struct listing *listing)
{
    struct figure *figure = sweep->subject->figure;
    const struct names *categories = &listing->categories.names;
    for (size_t i = 0; i < categories->count && i < MOST_ROWS; i++)
        axis_add_name(&figure->y, pool_copy(&figure->pool, categories->items[i]), false);
    for (size_t i = 0; i < listing->count; i++)
        add_point(figure, &listing->items[i], (double)listing->items[i].category, MARK_POINTS);
    add_track_legend(figure, &sweep->tracks, MARK_POINTS);
    if (sweep->transfers)
        add_transfers_legend(figure, MARK_POINTS);
    if (categories->count > MOST_ROWS)
        names_add(&sweep->subject->left_out,
                  pooled(&figure->pool, "%zu more rows", categories->count - MOST_ROWS));
}

static const char *name_rows(const struct keys *x, struct pool *pool)
{
    const char *names = "";
    for (size_t i = 0; i < x->count && x->count >= 3; i++)
        names = pooled_pair(pool, names, x->items[i].name);
    return names;
}

void add_rows(const struct sweep *sweep)
{
    struct figure *figure = sweep->subject->figure;
    const struct axis_request *request = &sweep->subject->spec->y_axis;
    struct listing listing = list_items(sweep);
    for (size_t i = 0; i < listing.count; i++) {
        axis_include(&figure->x, listing.items[i].value.median);
        axis_include(&figure->x, listing.items[i].value.low);
        axis_include(&figure->x, listing.items[i].value.high);
    }
    const bool speedup = sweep->measure == MEASURE_SPEEDUP;
    /* Each bar has its figure, so even a sliver can be read. */
    figure->x.log = axis_spread(&figure->x) > (speedup ? 20 : 300);
    axis_fit(&figure->x, request);
    figure->y.label = name_rows(&sweep->subject->roles.x, &figure->pool);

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
    fit_axes(sweep->subject);
    tally_free(&listing.categories);
    free(listing.items);
}
