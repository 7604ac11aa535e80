/* What each kind of chart is built from, and the steps that they share. */
#ifndef PERFLAB_CHART_KINDS_INPUT_H
#define PERFLAB_CHART_KINDS_INPUT_H

#include "chart/kinds/kinds.h"
#include "chart/layout/figure.h"
#include "chart/layout/style.h"
#include "query/captions.h"
#include "query/measure.h"

/* Values that are further apart than this usually get a log scale. */
#define WIDEST_LINEAR 20.0

/* A line across the measured axis, such as a roof. */
struct level {
    double value;
    const char *text;
};

/* Where a category stands on its axis. */
struct category_place {
    const char *name;
    double number; /* NaN unless it is one */
    double at;
};

/* Its lists live in the figure's arena. */
struct chart_input {
    const struct chart_spec *spec;
    const struct style *style;
    struct figure *figure; /* what is being built */
    /* For a panel, the figure with the common legend, whose styles it must match; or NULL. */
    const struct figure *shared;
    const struct strings *variants; /* of all the results, drawn here or not */
    struct view view;
    struct cases repeated_calls;
    bool drops_device; /* every label would have begun with the same "cpu/" or "gpu/" */
    struct level *roofs;
    size_t roof_count;
    struct category_place *places;
    size_t place_count;
};

/* As take_measure and label_ratio, and they give the axis the measure's label and unit. */
const char *put_measure_on_axis(struct chart_input *input, struct measure *measure,
                                struct axis *axis);
void put_ratio_on_axis(struct chart_input *input, struct measure measure, struct axis *axis);

/* Takes the cases that differ from another only in transfer-memory out of those shown. */
void set_repeated_calls_aside(struct chart_input *input);
/* Puts them back, for a chart that shows transfers. */
void show_repeated_calls(struct chart_input *input, struct measure measure);

/* Settles both axes, adds the section's annotations, and notes the points that a range or a log
 * scale leaves out. */
void fit_axes(struct chart_input *input);
/* Records where a category is, so that annotations can refer to it. */
void add_place(struct chart_input *input, const char *name, double number, double at);

/* Caption sentences: the setting, and which variants are suspect, less precise or tuned. */
void note_conditions(struct chart_input *input);
/* Which keys differ along a series, if no axis or label shows that. */
void note_points(struct chart_input *input);

#endif
