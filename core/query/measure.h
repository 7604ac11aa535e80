/* The quantities that a chart can show of a case. */
#ifndef PERFLAB_QUERY_MEASURE_H
#define PERFLAB_QUERY_MEASURE_H

#include "chart/kinds/input.h"

/* Values that are further apart than this usually get a log scale. */
#define WIDEST_LINEAR 20.0

/* In the unit of the axis. The median is NaN if the case has no such value. */
struct interval measure_of(struct measure measure, const struct outcome *outcome,
                           bool with_transfers);

/* The rate that suits these cases, or MEASURE_TIME if they declare no work. */
enum measure_kind natural_rate(const struct chart_cases *cases);
/* The kind's own measure, or else the section's `y`, or else the natural rate. */
struct measure chosen_measure(const struct chart_input *input);
/* Whether it follows from the case's time, and so has that time's interval. */
bool measure_is_timed(struct measure measure);

bool measure_is_ratio(struct measure measure);
/* Makes the axis that take_measure has labelled one of ratios to the baseline. */
void label_ratio(struct chart_input *input, struct measure measure, struct axis *axis);

/* Drops the cases that lack the measure, and labels its axis. NULL, or why nothing is left. */
const char *take_measure(struct chart_input *input, struct measure measure, struct axis *axis);

/* A log scale, if the values that the axis has seen are positive and further apart than this. */
void choose_measure_scale(struct axis *axis, double widest_linear);

/* A value with its unit where the axis does not give that: "4.20×", "13.5 ms", "1250". */
const char *measure_text(const struct axis *axis, double value, struct arena *arena);

#endif
