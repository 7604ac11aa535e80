/* Each case from folder to folder, in the order in which they were measured. */
#include "chart/kinds/annotations.h"
#include "chart/kinds/legend.h"
#include "chart/kinds/sweep.h"
#include "present/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

struct moment {
    const struct results *results;
    const struct host *host; /* its first; may be NULL */
    double time;             /* infinite if unknown */
    size_t given;
};

/* Other tools write a space for the T, and local times with an offset. */
static double time_of(const char *started)
{
    struct tm parts = {0};
    const char *rest = strptime(started, "%Y-%m-%d", &parts);
    rest = rest && *rest ? strptime(rest + 1, "%H:%M:%S", &parts) : rest;
    if (!rest)
        return INFINITY;
    strptime(rest + strcspn(rest, "+-Z"), "%z", &parts);
    const long offset = parts.tm_gmtoff;
    return (double)(timegm(&parts) - offset);
}

static int by_time(const void *first, const void *second)
{
    const struct moment *a = first, *b = second;
    return a->time != b->time ? ORDER(a->time, b->time) : ORDER(a->given, b->given);
}

static const char *name_of(const struct moment *moment, struct arena *arena)
{
    if (moment->host && *moment->host->tag)
        return moment->host->tag;
    return moment->host && *moment->host->commit ? arena_copy(arena, commit_text(moment->host).text)
                                                 : moment->results->label;
}

/* Sorts the folders by time, and names them on the x axis. */
static struct moment *moments_of(struct chart_input *input)
{
    const struct sources *sources = input->view.sources;
    struct figure *figure = input->figure;
    struct moment *moments = arena_take(&figure->arena, sources->count, sizeof *moments);
    for (size_t i = 0; i < sources->count; i++) {
        const struct results *results = sources->studies[i]->results;
        const struct host *host = results->run.host_count ? results->run.hosts[0] : NULL;
        moments[i] = (struct moment){results, host, time_of(host ? host->started : ""), i};
    }
    qsort(moments, sources->count, sizeof *moments, by_time);
    for (size_t i = 0; i < sources->count; i++) {
        const char *name = name_of(&moments[i], &figure->arena);
        add_place(input, name, NAN, axis_add_name(&figure->x, name, false));
    }
    const struct moment *last = &moments[sources->count - 1];
    figure->x.label = isfinite(last->time)
                          ? arena_format(&figure->arena, "Runs from %.10s to %.10s",
                                         moments->host->started, last->host->started)
                          : "Runs in time order, undated ones last";
    return moments;
}

const char *build_history(struct chart_input *input)
{
    struct figure *figure = input->figure;
    struct measure measure;
    const char *problem = put_measure_on_axis(input, &measure, &figure->y);
    if (problem)
        return problem;
    struct moment *moments = moments_of(input);
    struct series_set groups = find_series(input, 1);
    for (struct case_series *group = groups.items; group < groups.items + groups.count; group++) {
        group->lacks_x = false;
        struct series *series = figure_add_series(figure, group->label, group->style, MARK_LINE);
        for (size_t x = 0; x < input->view.sources->count; x++) {
            for (size_t i = 0; i < group->cases.count; i++) {
                if (group->cases.items[i]->results != moments[x].results)
                    continue;
                const struct interval y =
                    measure_of(measure, group->cases.items[i]->outcome, false);
                series_append(series, (struct point){(double)x, y.median, y.low, y.high});
            }
        }
    }
    add_series_legend(input, &groups, MARK_LINE);
    add_published(input, &groups, MARK_LINE);
    note_conditions(input);
    if (measure_is_ratio(measure))
        put_ratio_on_axis(input, measure, &figure->y);
    figure_measure_series(figure);
    figure->y.from_zero = !measure_is_ratio(measure);
    axis_choose_scale(&figure->y, WIDEST_LINEAR);
    fit_axes(input);
    if (measure_is_ratio(measure))
        add_unity_line(figure);
    if (measure_is_timed(measure))
        note_intervals(&input->view);
    return NULL;
}
