#include "chart/kinds/sweep.h"

#include "chart/kinds/annotations.h"
#include "chart/kinds/legend.h"
#include "chart/kinds/roof_lines.h"
#include "util/arena.h"
#include "util/memory.h"

#include <math.h>

static void add_line(const struct sweep_chart *sweep, const struct case_series *group,
                     bool transfers)
{
    struct figure *figure = sweep->input->figure;
    const struct roles *roles = &sweep->input->view.roles;
    struct series *series = NULL;
    for (size_t i = 0; i < group->cases.count; i++) {
        const struct selected_case *one = group->cases.items[i];
        const struct interval y = measure_of(sweep->measure, one->outcome, transfers);
        if (isnan(y.median))
            continue;
        if (!series)
            series = figure_add_series(
                figure, arena_pair(&figure->arena, group->label, transfers ? "with transfers" : ""),
                varied_style(group->style, transfers),
                series_mark(group, roles->scattered && !group->lacks_x ? MARK_POINTS : MARK_LINE));
        const struct point point = {x_of(one, roles), y.median, y.low, y.high};
        series_append(series, point);
        if (!transfers && !group->lacks_x)
            name_point(sweep->input, one, roles->carried.count ? &roles->carried : &roles->x, point,
                       false);
    }
}

/* Whether the values grow by factors rather than by steps. */
static bool looks_geometric(const struct figure *figure)
{
    const struct axis *x = &figure->x;
    size_t low = 0;
    for (size_t i = 0; i < figure->series_count; i++)
        for (size_t j = 0; j < figure->series[i].point_count; j++)
            low += figure->series[i].points[j].x < x->least + (x->most - x->least) / 3;
    const bool uneven = axis_spread(x) >= 8 && 2 * low > x->seen;
    return x->least > 0 && (uneven || (!x->not_binary && axis_spread(x) > 1));
}

/* In a study of thread scaling, the baselines' thread count; otherwise 0. */
static double scaling_base(const struct sweep_chart *sweep)
{
    const struct cases *drawn = &sweep->input->view.shown;
    if (sweep->measure.kind != MEASURE_SPEEDUP ||
        !keys_find(&sweep->input->view.roles.x, "threads"))
        return 0;
    const int threads = drawn->items[0]->outcome->baseline->record->threads;
    for (size_t i = 0; i < drawn->count; i++) {
        const struct outcome *outcome = drawn->items[i]->outcome;
        if (outcome->baseline->record->threads != threads ||
            !text_equal(outcome->baseline->record->variant, outcome->record->variant))
            return 0;
    }
    return threads;
}

static void add_ideal_line(struct figure *figure, double threads)
{
    const double from = fmax(threads, fmax(figure->x.min, figure->y.min * threads));
    const double to = fmin(figure->x.max, figure->y.max * threads);
    if (from < to)
        *APPEND(figure->guides, figure->guide_count) =
            (struct guide){GUIDE_LESSER_ROOF,
                           from,
                           from / threads,
                           to,
                           to / threads,
                           "ideal",
                           "The dashed diagonal is ideal scaling.",
                           NULL};
}

static void add_lines(const struct sweep_chart *sweep)
{
    struct figure *figure = sweep->input->figure;
    const struct roles *roles = &sweep->input->view.roles;
    for (size_t i = 0; i < sweep->groups.count; i++) {
        if (!sweep->groups.items[i].has_only_transfers)
            add_line(sweep, &sweep->groups.items[i], false);
        if (sweep->transfers)
            add_line(sweep, &sweep->groups.items[i], true);
    }
    const enum mark mark = roles->scattered ? MARK_POINTS : MARK_LINE;
    add_series_legend(sweep->input, &sweep->groups, mark);
    add_published(sweep->input, &sweep->groups, mark);
    if (sweep->transfers)
        add_transfers_legend(figure, mark);
    figure_measure_series(figure);
    figure->x.label = key_heading(roles->x.items);
    figure->x.unit = UNIT_COUNT;
    figure->x.log = looks_geometric(figure);
    if (sweep->measure.kind != MEASURE_ROOF)
        axis_choose_scale(&figure->y, WIDEST_LINEAR);
    const double threads = scaling_base(sweep);
    if (threads) {
        figure->y.log = figure->x.log;
        axis_include(&figure->y, figure->x.most / threads);
    }
    fit_axes(sweep->input);
    if (threads && figure->x.log == figure->y.log)
        add_ideal_line(figure, threads);
}

void add_unity_line(struct figure *figure)
{
    const bool upright = figure->sideways;
    *APPEND(figure->guides, figure->guide_count) =
        (struct guide){.role = GUIDE_REFERENCE,
                       .x1 = upright ? 1 : figure->x.min,
                       .y1 = upright ? figure->y.min : 1,
                       .x2 = upright ? 1 : figure->x.max,
                       .y2 = upright ? figure->y.max : 1};
}

static bool shows_transfers(const struct chart_input *input, struct measure measure)
{
    const enum answer wanted = input->spec->query.transfers;
    if (wanted == ANSWER_NO || (wanted == ANSWER_AUTO && measure.kind != MEASURE_SPEEDUP))
        return false;
    for (size_t i = 0; i < input->view.shown.count; i++)
        if (!isnan(measure_of(measure, input->view.shown.items[i]->outcome, true).median))
            return true;
    return false;
}

static void note_timing(const struct sweep_chart *sweep)
{
    const char *gpu = shown_gpu_noun(&sweep->input->view);
    if (gpu && !sweep->transfers && sweep->measure.kind != MEASURE_METRIC)
        strings_format(&sweep->input->figure->caption, "%s times leave out transfers.", gpu);
    if (measure_is_timed(sweep->measure))
        note_intervals(&sweep->input->view);
}

static bool has_comparison(const struct cases *ok)
{
    for (size_t i = 0; i < ok->count; i++)
        if (outcome_is_compared(ok->items[i]->outcome))
            return true;
    return false;
}

const char *build_sweep(struct chart_input *input)
{
    struct figure *figure = input->figure;
    struct sweep_chart sweep = {.input = input};
    const bool has_columns = input->spec->bars == BARS_VERTICAL;
    figure->sideways = !input->view.roles.numeric && !has_columns;
    struct axis *measured = figure->sideways ? &figure->x : &figure->y;
    const char *problem = put_measure_on_axis(input, &sweep.measure, measured);
    if (problem)
        return problem;
    if (sweep.measure.kind == MEASURE_SPEEDUP && !has_comparison(&input->view.shown))
        return "only the baseline gave results";
    sweep.transfers = shows_transfers(input, sweep.measure);
    if (sweep.transfers)
        show_repeated_calls(input, sweep.measure);
    sweep.groups = find_series(input, sweep.transfers ? 2 : 1);
    /* Rows of one series would each repeat its label. */
    if (figure->sideways && sweep.groups.count == 1 && input->view.roles.x.count &&
        !input->spec->published_count && input->spec->full_labels != ANSWER_YES) {
        sweep.has_one_series = true;
        input->view.repeated = sweep.groups.items->shown;
    }
    note_conditions(input);
    if (measure_is_ratio(sweep.measure))
        put_ratio_on_axis(input, sweep.measure, measured);
    else if (sweep.measure.kind == MEASURE_BYTES)
        find_memory_roofs(input);
    if (figure->sideways)
        add_rows(&sweep);
    else if (has_columns)
        add_columns(&sweep);
    else
        add_lines(&sweep);
    if (measure_is_ratio(sweep.measure))
        add_unity_line(figure);
    note_timing(&sweep);
    return NULL;
}

static bool has_numeric_x(const struct cases *ok)
{
    struct arena arena = {0};
    const bool is_numeric = assign_roles(ok, &(struct query){.has_x = true}, &arena).numeric;
    arena_free(&arena);
    return is_numeric;
}

/* On one problem, bars of speed-ups are those of rates or times on another scale. */
static bool bars_would_repeat(const struct cases *ok)
{
    for (size_t i = 0; i < ok->count; i++) {
        const struct outcome *baseline = ok->items[i]->outcome->baseline;
        if (!baseline || baseline != ok->items[0]->outcome->baseline)
            return false;
    }
    return has_comparison(ok) && !has_numeric_x(ok);
}

/* Of two charts with the same bars, whether that of speed-ups is the one to draw. */
static bool prefers_speedups(const struct cases *ok)
{
    bool prefers = ok->items[0]->outcome->experiment->baseline.variant;
    for (size_t i = 0; i < ok->count; i++)
        prefers |= isfinite(ok->items[i]->outcome->speedup_with_transfers.median) != 0;
    return prefers;
}

static bool has_speedups_instead(const struct cases *ok)
{
    return bars_would_repeat(ok) && prefers_speedups(ok);
}

bool suits_speedup(const struct cases *ok)
{
    return has_comparison(ok) && (!bars_would_repeat(ok) || prefers_speedups(ok));
}

bool suits_throughput(const struct cases *ok)
{
    return natural_rate(ok) != MEASURE_TIME && !has_speedups_instead(ok);
}

bool suits_time(const struct cases *ok)
{
    return has_numeric_x(ok) || (natural_rate(ok) == MEASURE_TIME && !has_speedups_instead(ok));
}
