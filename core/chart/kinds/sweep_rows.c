/* Horizontal bars, so that each has room for its whole label and its value. */
#include "chart/kinds/bars.h"
#include "util/memory.h"

#include <math.h>

enum {
    /* Beyond this, each category shrinks to one row of markers. */
    MOST_BARS = 36
};

static const char *row_name(const struct sweep_chart *sweep, const struct bar *bar,
                            const struct category *category)
{
    if (bar->group->has_only_transfers)
        return arena_format(&sweep->input->figure->arena, "with %s transfers",
                            bar->group->cases.items[0]->outcome->record->transfer_memory);
    return bar->transfers          ? "with transfers"
           : sweep->has_one_series ? category->phrase
                                   : bar->group->shown;
}

static void add_bars(const struct sweep_chart *sweep, const struct bars *bars, enum mark mark)
{
    struct figure *figure = sweep->input->figure;
    for (size_t i = 0; i < bars->category_count; i++) {
        const struct category *category = &bars->categories[i];
        bool is_first = true;
        for (const struct bar *bar = bars->items; bar < bars->items + bars->count; bar++) {
            if (bar->category != i)
                continue;
            if (is_first && !sweep->has_one_series && (*category->phrase || i > 0))
                axis_add_name(&figure->y, category->phrase, true);
            const double row =
                axis_add_name(&figure->y, row_name(sweep, bar, category),
                              sweep->has_one_series && category->is_summary && is_first);
            if (is_first)
                add_place(sweep->input, category->text, category->number, row);
            is_first = false;
            const struct series_style style = bar->group->style;
            const bool is_pale = bar->transfers || !bar->group->cases.count;
            add_bar(figure, bar,
                    (struct series_style){style.number, mark == MARK_BARS
                                                            ? is_pale
                                                            : style.variation + bar->transfers},
                    mark, row);
            *APPEND(figure->tags, figure->tag_count) =
                (struct tag){fmax(fmax(bar->value.median, bar->value.high),
                                  measure_is_ratio(sweep->measure) ? 1 : NAN),
                             row,
                             measure_text(figure->x.unit,
                                          bar->value.median / (figure->x.in_thousands ? 1000 : 1),
                                          &figure->arena)};
        }
    }
}

static void add_marker_rows(const struct sweep_chart *sweep, const struct bars *bars)
{
    struct figure *figure = sweep->input->figure;
    for (const struct category *one = bars->categories;
         one < bars->categories + bars->category_count; one++)
        add_place(sweep->input, one->text, one->number,
                  axis_add_name(&figure->y, one->phrase, one->is_summary));
    for (const struct bar *bar = bars->items; bar < bars->items + bars->count; bar++)
        add_bar(figure, bar, varied_style(bar->group->style, bar->transfers), MARK_POINTS,
                (double)bar->category);
    add_bars_legend(sweep, bars, MARK_POINTS);
}

void add_rows(const struct sweep_chart *sweep)
{
    struct figure *figure = sweep->input->figure;
    const struct keys *x = &sweep->input->view.roles.x;
    struct bars bars = bars_of(sweep, &figure->x);
    figure->y.label = x->count >= 3 && !workload_key(x) ? keys_names(x, &figure->arena) : "";
    if (bars.count > MOST_BARS && bars.category_count > 1)
        add_marker_rows(sweep, &bars);
    else
        add_bars(sweep, &bars, figure->x.log && !figure->bar_base ? MARK_POINTS : MARK_BARS);
    if (figure->y.name_count == 0)
        axis_add_name(&figure->y, "", false);
    fit_axes(sweep->input);
}
