/* Upright bars, in a group for each category. */
#include "chart/kinds/bars.h"

#define GROUP_WIDTH 0.8

/* A series and its twin stand side by side, and keep their place in every group. */
static size_t slot_of(struct tally *slots, const struct bar *bar, struct arena *arena)
{
    return tally_add(slots, arena_format(arena, "%d %s", bar->transfers, bar->group->label));
}

void add_columns(const struct sweep_chart *sweep)
{
    struct chart_input *input = sweep->input;
    struct figure *figure = input->figure;
    struct bars bars = bars_of(sweep, &figure->y);
    for (const struct category *one = bars.categories; one < bars.categories + bars.category_count;
         one++)
        add_place(input, one->text, one->number,
                  axis_add_name(&figure->x, one->text, one->is_summary));
    figure->x.label = keys_names(&input->view.roles.x, &figure->arena);
    const enum mark mark = figure->y.log && !figure->bar_base ? MARK_POINTS : MARK_COLUMNS;
    struct tally slots = {0};
    for (size_t i = 0; i < bars.count; i++)
        slot_of(&slots, &bars.items[i], &figure->arena);
    const double width = GROUP_WIDTH / (double)slots.names.count;
    for (const struct bar *bar = bars.items; bar < bars.items + bars.count; bar++) {
        const double offset =
            ((double)slot_of(&slots, bar, &figure->arena) + 0.5) * width - GROUP_WIDTH / 2;
        const struct series_style style = varied_style(bar->group->style, bar->transfers);
        add_bar(figure, bar, style, mark, (double)bar->category + offset)->half_width = width / 2;
    }
    add_bars_legend(sweep, &bars, mark);
    fit_axes(input);
    tally_free(&slots);
}
