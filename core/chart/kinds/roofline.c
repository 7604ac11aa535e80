/* Performance against arithmetic intensity, under the measured roofs. */
#include "chart/kinds/annotations.h"
#include "chart/kinds/legend.h"
#include "chart/kinds/roof_lines.h"
#include "util/memory.h"

#include <math.h>

/* What was really executed, since that is what the roof limits. */
static struct point point_of(const struct outcome *outcome)
{
    const struct work *work = &outcome->record->work;
    const double billions = work->executed_ops / 1e9;
    const struct interval seconds = outcome->seconds;
    const bool bounded = seconds.low > 0 && is_drawable(billions / seconds.low);
    return (struct point){work->executed_ops / work->bytes, billions / seconds.median,
                          bounded ? billions / seconds.high : NAN,
                          bounded ? billions / seconds.low : NAN};
}

/* What the GPU counted, on the same time. */
static struct point counted_point_of(const struct outcome *outcome)
{
    const bool is_sfu = text_equal(outcome->record->work.unit, "sfu");
    const double operations =
        fields_number(&outcome->metrics, is_sfu ? METRIC_SFU_OPS : METRIC_COUNTED_FLOPS);
    return (struct point){operations / fields_number(&outcome->metrics, METRIC_DRAM_BYTES),
                          operations / 1e9 / outcome->seconds.median, NAN, NAN};
}

static bool is_on_chart(struct point point)
{
    return point.x > 0 && point.y > 0 && is_drawable(point.x) && is_drawable(point.y);
}

static bool has_intensity(const struct selected_case *one, const void *unused)
{
    (void)unused;
    return is_on_chart(point_of(one->outcome));
}

/* A line ties each open marker to its case's declared point. */
static bool add_counted(struct figure *figure, const struct case_series *group)
{
    struct series *series = NULL;
    for (size_t i = 0; i < group->cases.count; i++) {
        const struct point from = point_of(group->cases.items[i]->outcome);
        const struct point to = counted_point_of(group->cases.items[i]->outcome);
        if (!is_on_chart(to))
            continue;
        if (!series)
            series =
                figure_add_series(figure, arena_pair(&figure->arena, group->label, "as counted"),
                                  varied_style(group->style, 1), MARK_POINTS);
        series_append(series, to);
        *APPEND(figure->guides, figure->guide_count) =
            (struct guide){GUIDE_LESSER_ROOF, from.x, from.y, to.x, to.y, NULL, NULL, NULL};
    }
    return series;
}

static bool executes_other_work(const struct record *record)
{
    return record->work.executed_ops != record->flops;
}

const char *build_roofline(struct chart_input *input)
{
    struct figure *figure = input->figure;
    if (!keep_cases(&input->view, has_intensity, NULL, "without counts of operations and bytes"))
        return "no case has counts of operations and bytes";
    const bool wants_counted = input->spec->counted == ANSWER_YES;
    bool has_counted = false;
    struct series_set groups = find_series(input, wants_counted ? 2 : 1);
    const enum mark mark = input->view.roles.numeric ? MARK_LINE : MARK_POINTS;
    for (struct case_series *group = groups.items; group < groups.items + groups.count; group++) {
        group->lacks_x = false;
        struct series *series = figure_add_series(figure, group->label, group->style, mark);
        for (size_t i = 0; i < group->cases.count; i++) {
            const struct point point = point_of(group->cases.items[i]->outcome);
            series_append(series, point);
            name_point(input, group->cases.items[i], &input->view.roles.x, point,
                       !input->view.roles.numeric);
        }
        has_counted |= wants_counted && add_counted(figure, group);
    }
    /* Where the points are workloads, a lone variant needs no legend. */
    if (groups.count == 1 && workload_key(&input->view.roles.x) && !input->shared &&
        !input->spec->query.caption && !input->spec->published_count && !has_counted &&
        input->spec->full_labels != ANSWER_YES)
        input->view.repeated = groups.items->shown;
    else
        add_series_legend(input, &groups, mark);
    add_published(input, &groups, MARK_POINTS);
    if (has_counted)
        figure_add_legend(figure, "as counted", (struct series_style){NEUTRAL_STYLE, 1},
                          MARK_POINTS);
    figure->x = (struct axis){.label = "Arithmetic intensity (FLOP/byte)", .log = true};
    figure->y = (struct axis){.label = "Performance (GFLOP/s)",
                              .label_in_thousands = "Performance (TFLOP/s)",
                              .log = true};
    figure_measure_series(figure);
    note_conditions(input);
    note_points(input);
    note_variants(&input->view, executes_other_work, "Counted as executed, not as nominal flops");
    if (wants_counted)
        strings_format(&figure->caption, "%s",
                       has_counted
                           ? "Open markers: the flops and main-memory bytes that the GPU counted."
                           : "No case has counters.");
    note_intervals(&input->view);
    fit_under_roofs(input);
    return NULL;
}

bool suits_roofline(const struct cases *ok)
{
    double least = NAN, most = NAN;
    for (size_t i = 0; i < ok->count; i++) {
        const struct record *record = ok->items[i]->outcome->record;
        if (record->flops > 0 && record->work.bytes > 0) {
            least = fmin(least, record->flops / record->work.bytes);
            most = fmax(most, record->flops / record->work.bytes);
        }
    }
    return most >= WORTH_SHOWING * least;
}
