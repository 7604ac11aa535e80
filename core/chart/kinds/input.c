#include "chart/kinds/input.h"

#include "chart/kinds/annotations.h"

static void label_axis(struct axis *axis, struct measure measure)
{
    axis->label = measure.label;
    axis->label_in_thousands = measure.label_in_thousands;
    axis->unit = measure.unit;
}

const char *put_measure_on_axis(struct chart_input *input, struct measure *measure,
                                struct axis *axis)
{
    const char *problem = take_measure(&input->view, measure);
    label_axis(axis, *measure);
    axis->from_zero = true;
    /* Bars start at zero, even if every value is below it. */
    for (size_t i = 0; measure->metric && i < input->view.shown.count; i++)
        if (fields_number(&input->view.shown.items[i]->outcome->metrics, measure->metric) < 0)
            axis_include(axis, 0);
    return problem;
}

void put_ratio_on_axis(struct chart_input *input, struct measure measure, struct axis *axis)
{
    label_ratio(&input->view, &measure);
    label_axis(axis, measure);
    axis_include(axis, 1);
}

void fit_axes(struct chart_input *input)
{
    struct figure *figure = input->figure;
    const struct chart_spec *spec = input->spec;
    include_annotations(input);
    axis_fit(&figure->x, figure->sideways ? &spec->y_axis : &spec->x_axis);
    axis_fit(&figure->y, figure->sideways ? &spec->x_axis : &spec->y_axis);
    size_t beyond = 0;
    leave_out(&input->view, add_annotations(input), "marking", "beyond the axes");
    for (size_t i = 0; i < figure->series_count; i++) {
        const struct series *series = &figure->series[i];
        for (size_t j = 0; j < series->point_count; j++)
            beyond += !axis_holds(&figure->y, series->points[j].y) ||
                      (series->mark != MARK_LEVEL && !axis_holds(&figure->x, series->points[j].x));
    }
    leave_out(&input->view, beyond, "point", "beyond the axes");
}

void add_place(struct chart_input *input, const char *name, double number, double at)
{
    *ARENA_APPEND(input->view.arena, input->places, input->place_count) =
        (struct category_place){name, number, at};
}

void note_conditions(struct chart_input *input)
{
    struct view *view = &input->view;
    note_setting(view);
    bool has_suspect = false;
    for (size_t i = 0; i < view->shown.count; i++)
        has_suspect |= view->shown.items[i]->outcome->suspect;
    if (has_suspect)
        strings_add(view->caption, "Grey is suspect: its time or its check cannot be believed.");
    if (!has_trait(input->spec, CHART_ERROR_ON_X))
        note_variants(view, record_is_reduced_precision, "In lower precision");
    if (!has_trait(input->spec, CHART_ONE_SEARCH))
        note_tuned(view);
}

void note_points(struct chart_input *input)
{
    const char *keys = keys_names(&input->view.roles.x, input->view.arena);
    if (*keys && input->figure->callout_count == 0)
        strings_format(&input->figure->caption, "Points step through %s.", keys);
}
