#include "chart/layout/figure.h"

#include "util/memory.h"

#include <stdlib.h>

struct series *figure_add_series(struct figure *figure, const char *label,
                                 struct series_style style, enum mark mark)
{
    struct series *series = APPEND(figure->series, figure->series_count);
    *series = (struct series){.label = label, .style = style, .mark = mark};
    return series;
}

void series_append(struct series *series, struct point point)
{
    *APPEND(series->points, series->point_count) = point;
}

void figure_add_legend(struct figure *figure, const char *label, struct series_style style,
                       enum mark mark)
{
    for (const struct legend_entry *old = figure->legend;
         old < figure->legend + figure->legend_count; old++)
        if (text_equal(old->label, label) && old->mark == mark && same_style(old->style, style))
            return;
    *APPEND(figure->legend, figure->legend_count) = (struct legend_entry){label, style, mark};
}

void figure_measure_series(struct figure *figure)
{
    struct axis *measured = figure->sideways ? &figure->x : &figure->y;
    for (size_t i = 0; i < figure->series_count; i++) {
        for (size_t j = 0; j < figure->series[i].point_count; j++) {
            const struct point *point = &figure->series[i].points[j];
            axis_include(&figure->x, point->x);
            axis_include(&figure->y, point->y);
            axis_include(measured, point->low);
            axis_include(measured, point->high);
        }
    }
}

void figure_free(struct figure *figure)
{
    for (size_t i = 0; i < figure->series_count; i++)
        free(figure->series[i].points);
    free(figure->series);
    free(figure->legend);
    free(figure->guides);
    free(figure->tags);
    free(figure->callouts);
    free(figure->cells);
    free(figure->x.names);
    free(figure->y.names);
    strings_free(&figure->caption);
    arena_free(&figure->arena);
}
