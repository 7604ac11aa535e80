/* The quantities that a chart or table can show of a case: their values, labels and units. */
#ifndef PERFLAB_QUERY_MEASURE_H
#define PERFLAB_QUERY_MEASURE_H

#include "query/view.h"

/* In the unit of its label. The median is NaN if the case has no such value. */
struct interval measure_of(struct measure measure, const struct outcome *outcome,
                           bool with_transfers);
/* Whether it follows from the case's time, and so has that time's interval. */
bool measure_is_timed(struct measure measure);
bool measure_is_ratio(struct measure measure);

/* The rate that an experiment's table gives: MEASURE_FLOPS, MEASURE_ITEMS or MEASURE_BYTES. */
enum measure_kind experiment_rate(const struct study_part *part);
/* The rate that suits a chart of these cases, or MEASURE_TIME if they declare no work. */
enum measure_kind natural_rate(const struct cases *cases);
/* The nominal work of a call, in what the rate counts. */
double work_of(enum measure_kind rate, const struct record *record);
/* "52.0 TFLOP/s", or "" */
struct short_text rate_text(enum measure_kind rate, const struct outcome *outcome);

/* Completes the query's measure, which defaults to the natural rate, and drops the cases that lack
 * it. Gives NULL, or why no case is left. */
const char *take_measure(struct view *view, struct measure *measure);
/* Gives a ratio the label that names its baseline. Several baselines are listed in the caption. */
void label_ratio(struct view *view, struct measure *measure);

/* A value, with its unit if the measure's label does not give that: "4.20×", "13.5 ms", "1250". */
const char *measure_text(enum unit unit, double value, struct arena *arena);

#endif
