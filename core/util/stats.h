/* Medians and their distribution-free 95% intervals. */
#ifndef PERFLAB_UTIL_STATS_H
#define PERFLAB_UTIL_STATS_H

#include <stddef.h>

/* `low` and `high` are NaN when there is too little to tell; `median` is NaN for no values. */
struct interval {
    double median, low, high;
};

/* -1, 0 or 1, as qsort wants it. Each argument is evaluated twice. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

void sort_ascending(double *values, size_t count);

double median_of(const double *values, size_t count);

/* The sign-test interval of independent values, which needs six of them. */
struct interval interval_of_independent(const double *values, size_t count);

/* For samples in time order, where neighbours are alike: the sign-test interval of ten to
 * twenty block medians. Needs ten samples. */
struct interval interval_of_series(const double *samples, size_t count);

/* From the opposite ends of both intervals, so it errs on the wide side. */
struct interval interval_ratio(struct interval above, struct interval below);

/* The longer arm as a share of the median; NaN without bounds. */
double interval_noise(struct interval interval);

#endif
