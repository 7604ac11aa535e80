/* Speed against error. Points are not joined, since neither axis is what was swept. */
#include "chart/kinds/annotations.h"
#include "chart/kinds/legend.h"

#include <math.h>

/* As a share of the frame: about half a marker. */
#define COINCIDING 0.012

enum {
    MOST_ENLARGED = 200
};

static bool has_error(const struct selected_case *one, const void *unused)
{
    (void)unused;
    return one->outcome->record->error >= 0 && is_drawable(one->outcome->record->error);
}

/* A log axis has no zero, so exact results get a place of their own a decade below the rest. */
static void place_exact_results(struct chart_input *input)
{
    struct figure *figure = input->figure;
    const struct axis_request *request = &input->spec->x_axis;
    if (figure->x.least > 0 || request->scale == SCALE_LINEAR || request->min <= 0)
        return;
    const double least = figure->x.least_positive > 0 ? figure->x.least_positive : 1e-15;
    figure->x.zero_at = pow(10, floor(log10(least)) - 1);
    axis_include(&figure->x, figure->x.zero_at);
    axis_include(&figure->x, least);
    for (size_t i = 0; i < figure->series_count; i++)
        for (size_t j = 0; j < figure->series[i].point_count; j++)
            if (figure->series[i].points[j].x == 0)
                figure->series[i].points[j].x = figure->x.zero_at;
    for (size_t i = 0; i < figure->callout_count; i++)
        if (figure->callouts[i].x == 0)
            figure->callouts[i].x = figure->x.zero_at;
}

/* How many later series have a marker on top of this point. */
static int count_covers(const struct figure *figure, size_t own, size_t end, struct point point)
{
    int covers = 0;
    for (const struct series *other = figure->series + own + 1; other < figure->series + end;
         other++) {
        bool is_covered = false;
        for (size_t i = 0; i < other->point_count && !is_covered; i++)
            is_covered =
                hypot(axis_share(&figure->x, other->points[i].x) - axis_share(&figure->x, point.x),
                      axis_share(&figure->y, other->points[i].y) -
                          axis_share(&figure->y, point.y)) < COINCIDING;
        covers += is_covered;
    }
    return covers;
}

/* Variants that do the same arithmetic often have the same error and speed. */
static void enlarge_hidden_markers(struct figure *figure)
{
    const size_t end = figure->series_count;
    for (size_t i = 0; i < end; i++) {
        for (size_t j = 0;
             j < figure->series[i].point_count && figure->series_count < end + MOST_ENLARGED; j++) {
            const struct series own = figure->series[i];
            const int covers = count_covers(figure, i, end, own.points[j]);
            if (!covers)
                continue;
            struct series *behind = figure_add_series(
                figure, arena_pair(&figure->arena, own.label, "enlarged"), own.style, MARK_POINTS);
            behind->enlargement = covers < LARGEST_ENLARGEMENT ? covers : LARGEST_ENLARGEMENT;
            series_append(behind, (struct point){own.points[j].x, own.points[j].y, NAN, NAN});
        }
    }
    if (figure->series_count > end)
        strings_format(&figure->caption, "Markers that others would hide are enlarged.");
}

const char *build_accuracy(struct chart_input *input)
{
    struct figure *figure = input->figure;
    if (!keep_cases(&input->view, has_error, NULL, "without a measured error"))
        return "no case has a measured error";
    struct measure measure;
    const char *problem = put_measure_on_axis(input, &measure, &figure->y);
    if (problem)
        return problem;
    struct series_set groups = find_series(input, 1);
    for (const struct case_series *group = groups.items; group < groups.items + groups.count;
         group++) {
        struct series *series = figure_add_series(figure, group->label, group->style, MARK_POINTS);
        for (size_t i = 0; i < group->cases.count; i++) {
            const struct outcome *outcome = group->cases.items[i]->outcome;
            const struct interval y = measure_of(measure, outcome, false);
            const struct point point = {outcome->record->error, y.median, y.low, y.high};
            series_append(series, point);
            name_point(input, group->cases.items[i], &input->view.roles.x, point, false);
        }
    }
    add_series_legend(input, &groups, MARK_POINTS);
    add_published(input, &groups, MARK_POINTS);
    figure_measure_series(figure);
    place_exact_results(input);
    /* Errors matter by their order of magnitude. */
    if (axis_spread(&figure->x) < 10) {
        axis_include(&figure->x, figure->x.least_positive / 10);
        axis_include(&figure->x, figure->x.most * 10);
    }
    figure->x.label = "Error against the reference";
    figure->x.log = true;
    axis_choose_scale(&figure->y, WIDEST_LINEAR);
    fit_axes(input);
    note_conditions(input);
    note_points(input);
    enlarge_hidden_markers(figure);
    if (measure_is_timed(measure))
        note_intervals(&input->view);
    return NULL;
}

static bool same_problem(const struct record *a, const struct record *b)
{
    bool same = text_equal(a->plugin, b->plugin) && a->params.count == b->params.count;
    for (size_t i = 0; same && i < a->params.count; i++)
        same = text_equal(a->params.items[i].text, b->params.items[i].text);
    return same;
}

/* Variants that are held to very different tolerances on one problem trade error for speed. */
bool suits_accuracy(const struct cases *ok)
{
    for (size_t i = 1; i < ok->count; i++) {
        const struct record *a = ok->items[i - 1]->outcome->record,
                            *b = ok->items[i]->outcome->record;
        if (fmax(a->tolerance, b->tolerance) > WORTH_SHOWING * fmin(a->tolerance, b->tolerance) &&
            same_problem(a, b))
            return true;
    }
    return false;
}
