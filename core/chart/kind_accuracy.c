/* Speed against error. Points are not joined, since neither axis is what was swept. */
#include "chart/metric.h"
#include "chart/tracks.h"

#include <math.h>

static bool has_error(const struct pick *pick, const void *unused)
{
    (void)unused;
    return pick->outcome->record->error >= 0 && is_drawable(pick->outcome->record->error);
}

/* A log axis has no zero, so exact results get a place of their own a decade below the rest. */
static void place_exact_results(struct subject *subject)
{
    struct figure *figure = subject->figure;
    const struct axis_request *request = &subject->spec->x_axis;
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
}

const char *build_accuracy(struct subject *subject)
{
    struct figure *figure = subject->figure;
    if (!keep_cases(subject, has_error, NULL, "without a measured error"))
        return "no case has a measured error";
    const enum measure measure =
        subject->spec->y == MEASURE_AUTO ? natural_rate(&subject->drawn) : subject->spec->y;
    const char *problem = take_measure(subject, measure, &figure->y);
    if (problem)
        return problem;
    struct tracks tracks = find_tracks(subject, 1);
    for (const struct track *track = tracks.items; track < tracks.items + tracks.count; track++) {
        struct series *series = figure_add_series(figure, track->label, track->look, MARK_POINTS);
        for (size_t i = 0; i < track->picks.count; i++) {
            const struct outcome *outcome = track->picks.items[i]->outcome;
            const struct interval y = measure_of(measure, outcome, false);
            series_append(series, (struct point){outcome->record->error, y.median, y.low, y.high});
        }
    }
    add_track_legend(figure, &tracks, MARK_POINTS);
    tracks_free(&tracks);
    figure_measure_series(figure);
    place_exact_results(subject);
    /* Errors matter by their order of magnitude. */
    if (axis_spread(&figure->x) < 10) {
        axis_include(&figure->x, figure->x.least_positive / 10);
        axis_include(&figure->x, figure->x.most * 10);
    }
    figure->x.label = "Error against the reference";
    figure->x.log = true;
    choose_measure_scale(&figure->y);
    fit_axes(subject);
    note_conditions(subject);
    note_points(subject);
    note_intervals(subject);
    return NULL;
}
