#include "chart/kinds/annotations.h"

#include "util/memory.h"

#include <math.h>

enum {
    MOST_UNASKED_NAMES = 24
};

static struct axis *measured_axis(struct figure *figure)
{
    return figure->sideways ? &figure->x : &figure->y;
}

static struct axis *swept_axis(struct figure *figure)
{
    return figure->sideways ? &figure->y : &figure->x;
}

bool annotation_is_at(const struct annotation *annotation, const char *category, double number)
{
    return text_equal(annotation->x_text, category) || annotation->x == number;
}

/* Its position on the swept axis; NaN if it names no category there. */
static double place_of(const struct chart_input *input, const struct annotation *annotation)
{
    if (!swept_axis(input->figure)->name_count)
        return annotation->x;
    for (size_t i = 0; i < input->place_count; i++)
        if (annotation_is_at(annotation, input->places[i].name, input->places[i].number))
            return input->places[i].at;
    return NAN;
}

void include_annotations(struct chart_input *input)
{
    const struct chart_spec *spec = input->spec;
    struct axis *measured = measured_axis(input->figure);
    /* Only the extent of the swept axis is widened, so that a line at 1000 does not turn off ticks
     * at powers of two. */
    struct axis *swept = swept_axis(input->figure), wider = *swept;
    for (size_t i = 0; i < spec->y_lines.count; i++)
        axis_include(measured, spec->y_lines.items[i].value);
    for (size_t i = 0; i < input->roof_count; i++)
        axis_include(measured, input->roofs[i].value * (input->figure->sideways ? 1 : 1.04));
    for (size_t i = 0; i < spec->x_lines.count; i++)
        axis_include(&wider, spec->x_lines.items[i].value);
    for (size_t i = 0; i < spec->notes.count; i++) {
        axis_include(measured, spec->notes.items[i].value);
        axis_include(&wider, spec->notes.items[i].x);
    }
    swept->least = wider.least;
    swept->most = wider.most;
    swept->least_positive = wider.least_positive;
}

static bool add_line(struct figure *figure, const struct axis *across, struct level level,
                     enum guide_role role)
{
    if (!axis_holds(across, level.value))
        return false;
    const char *label = *level.text ? arena_copy(&figure->arena, level.text) : NULL;
    struct guide guide = {role,        figure->x.min, level.value, figure->x.max,
                          level.value, label,         NULL,        NULL};
    /* Upwards, so that its label reads that way. */
    if (across == &figure->x) {
        guide.x1 = guide.x2 = level.value;
        guide.y1 = figure->sideways ? figure->y.max : figure->y.min;
        guide.y2 = figure->sideways ? figure->y.min : figure->y.max;
    }
    if (label)
        guide.in_caption = role == GUIDE_ROOF
                               ? arena_format(&figure->arena, "Roof: %s.", label)
                               : arena_format(&figure->arena, "The line at %s: %s.",
                                              axis_value_text(across, level.value).text, label);
    *APPEND(figure->guides, figure->guide_count) = guide;
    return true;
}

size_t add_annotations(struct chart_input *input)
{
    const struct chart_spec *spec = input->spec;
    struct figure *figure = input->figure;
    const struct axis *measured = measured_axis(figure), *swept = swept_axis(figure);
    size_t beyond = 0;
    for (size_t i = 0; i < input->roof_count; i++)
        add_line(figure, measured, input->roofs[i], GUIDE_ROOF);
    for (const struct annotation *line = spec->y_lines.items;
         line < spec->y_lines.items + spec->y_lines.count; line++)
        beyond +=
            !add_line(figure, measured, (struct level){line->value, line->text}, GUIDE_LESSER_ROOF);
    for (const struct annotation *line = spec->x_lines.items;
         line < spec->x_lines.items + spec->x_lines.count; line++) {
        const double at = place_of(input, &(struct annotation){.x = line->value});
        beyond += !add_line(figure, swept, (struct level){at, line->text}, GUIDE_LESSER_ROOF);
    }
    for (const struct annotation *note = spec->notes.items;
         note < spec->notes.items + spec->notes.count; note++) {
        const double at = place_of(input, note);
        if (axis_holds(swept, at) && axis_holds(measured, note->value))
            *APPEND(figure->callouts, figure->callout_count) =
                (struct callout){figure->sideways ? note->value : at,
                                 figure->sideways ? at : note->value, note->text, false};
        else
            beyond++;
    }
    return beyond;
}

static bool has_number(const struct series_set *groups, int number)
{
    for (size_t i = 0; i < groups->count; i++)
        if (groups->items[i].style.number == number)
            return true;
    return false;
}

/* Published series are dashed or pale. Each takes the style's last colour that no other series here
 * has. */
struct series_set published_series(struct chart_input *input, const struct series_set *measured)
{
    const struct chart_spec *spec = input->spec;
    struct arena *arena = input->view.arena;
    struct series_set groups = {0};
    for (size_t i = 0; i < spec->published_count; i++) {
        const char *label = arena_format(arena, "%s (not measured here)", spec->published[i].name);
        struct series_style style = {SERIES_STYLE_COUNT, 1};
        while (style.number > 1 &&
               (has_number(measured, style.number) || has_number(&groups, style.number)))
            style.number--;
        struct case_series *group = ARENA_APPEND(arena, groups.items, groups.count);
        *group = (struct case_series){.label = label, .shown = label, .style = style};
        while (style_is_taken(input, measured, measured->count, group) ||
               style_is_taken(input, &groups, i, group))
            group->style.variation += 2;
    }
    return groups;
}

static int by_x(const void *first, const void *second)
{
    return ORDER(((const struct point *)first)->x, ((const struct point *)second)->x);
}

void add_published(struct chart_input *input, const struct series_set *measured, enum mark mark)
{
    struct figure *figure = input->figure;
    struct series_set groups = published_series(input, measured);
    for (size_t i = 0; i < groups.count; i++) {
        const struct annotations *points = &input->spec->published[i].points;
        struct series *series = NULL;
        for (const struct annotation *point = points->items; point < points->items + points->count;
             point++) {
            const double x = place_of(input, point);
            if (isnan(x)) {
                strings_format(&input->view.left_out, "%s at %s, which is no x here",
                               input->spec->published[i].name, point->x_text);
                continue;
            }
            series = series ? series
                            : figure_add_series(figure, groups.items[i].label,
                                                groups.items[i].style, mark);
            series_append(series, (struct point){x, point->value, NAN, NAN});
        }
        if (series) {
            qsort(series->points, series->point_count, sizeof *series->points, by_x);
            figure_add_legend(figure, series->label, series->style, mark);
        }
    }
}

/* The variants of one workload have about the same x, so one name serves them all. */
static bool shares_name(struct figure *figure, const char *name, struct point point)
{
    for (struct callout *old = figure->callouts;
         old && old < figure->callouts + figure->callout_count; old++) {
        if (old->is_optional && text_equal(old->text, name) && old->x == point.x) {
            old->y = fmax(old->y, point.y);
            return true;
        }
    }
    return false;
}

void name_point(struct chart_input *input, const struct selected_case *one, const struct keys *keys,
                struct point point, bool by_default)
{
    struct figure *figure = input->figure;
    const enum answer wanted = input->spec->names_points;
    const bool of_workloads = workload_key(keys);
    const bool is_crowded = !of_workloads && input->view.shown.count > MOST_UNASKED_NAMES;
    if (wanted == ANSWER_NO || (wanted == ANSWER_AUTO && (!by_default || is_crowded)))
        return;
    const char *name = keys->count < 3 && !of_workloads ? keys_phrase(keys, one, &figure->arena)
                                                        : keys_text(keys, one, &figure->arena);
    if (!*name && wanted == ANSWER_YES)
        name = variant_label(&input->view, one->outcome->record);
    if (*name && !(of_workloads && shares_name(figure, name, point)))
        *APPEND(figure->callouts, figure->callout_count) =
            (struct callout){point.x, point.y, name, true};
}
