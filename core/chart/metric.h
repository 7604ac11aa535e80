/* The quantities that a chart can show of a case. */
#ifndef PERFLAB_CHART_METRIC_H
#define PERFLAB_CHART_METRIC_H

#include "chart/input.h"

/* In the unit of the axis. The median is NaN if the case has no such value. */
struct interval measure_of(enum measure measure, const struct outcome *outcome,
                           bool with_transfers);

/* The rate that suits these cases, or MEASURE_TIME if they declare no work. */
enum measure natural_rate(const struct chart_cases *cases);

/* Whether some case has a baseline other than itself. */
bool has_comparison(const struct chart_cases *ok);

/* Drops the cases that lack the measure, and labels its axis. NULL, or why nothing is left. */
const char *take_measure(struct chart_input *input, enum measure measure, struct axis *axis);

/* Chooses the scale of a measure's axis from the values that it has seen. */
void choose_measure_scale(struct axis *axis);

/* A value with its unit where the axis does not give that: "4.20×", "13.5 ms", "1250". */
const char *measure_text(const struct axis *axis, double value, struct arena *arena);

#endif
