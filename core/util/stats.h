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

/* Where only the standard deviation of two or more samples is known, as a share of their mean. */
struct interval interval_of_summary(double median, double relative_deviation, size_t count);

/* From the opposite ends of both intervals, so it errs on the wide side. */
struct interval interval_ratio(struct interval above, struct interval below);

/* Takes one of `count` positive values into their geometric mean, which starts as all ones. Its
 * bounds are the means of theirs, so they err on the wide side. */
void geomean_include(struct interval *mean, struct interval value, size_t count);

/* The longer arm as a share of the median; NaN without bounds. */
double interval_noise(struct interval interval);

/* The median of two or more rounds, each a process of its own. From six on, its sign-test interval;
 * below that no distribution-free one reaches 95%, so Student's on the logarithms, widened to hold
 * every time. */
struct interval interval_of_rounds(const double *times, size_t count);

/* The ratio of the medians of two sets of two or more times. Its interval is Mann and Whitney's
 * where that reaches 95% (from four against four), and otherwise Student's on the logarithms. */
struct interval interval_of_change(const double *above, size_t above_count, const double *below,
                                   size_t below_count);

#endif
