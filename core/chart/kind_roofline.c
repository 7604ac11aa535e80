#include "chart/roof_lines.h"
#include "chart/tracks.h"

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

static bool has_intensity(const struct pick *pick, const void *unused)
{
    (void)unused;
    const struct point point = point_of(pick->outcome);
    return point.x > 0 && point.y > 0 && is_drawable(point.x) && is_drawable(point.y);
}

static bool executes_other_work(const struct record *record)
{
    return record->work.executed_ops != record->flops;
}

const char *build_roofline(struct subject *subject)
{
    struct figure *figure = subject->figure;
    if (!keep_cases(subject, has_intensity, NULL, "without counts of operations and bytes"))
        return "no case has counts of operations and bytes";
    struct tracks tracks = find_tracks(subject, 1);
    const enum mark mark = subject->roles.numeric ? MARK_LINE : MARK_POINTS;
    for (struct track *track = tracks.items; track < tracks.items + tracks.count; track++) {
        track->lacks_x = false;
        struct series *series = figure_add_series(figure, track->label, track->look, mark);
        for (size_t i = 0; i < track->picks.count; i++)
            series_append(series, point_of(track->picks.items[i]->outcome));
    }
    add_track_legend(figure, &tracks, mark);
    tracks_free(&tracks);
    figure->x = (struct axis){.label = "Arithmetic intensity (FLOP/byte)", .log = true};
    figure->y = (struct axis){.label = "Performance (GFLOP/s)", .log = true};
    figure_measure_series(figure);
    note_conditions(subject);
    note_points(subject);
    note_variants(subject, executes_other_work, "Counted as executed, not as nominal flops");
    note_intervals(subject);
    fit_under_roofs(subject);
    return NULL;
}
