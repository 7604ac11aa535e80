/* Intervals between rounds, where each round is a process of its own and gives one median. */
#ifndef PERFLAB_UTIL_ROUNDS_H
#define PERFLAB_UTIL_ROUNDS_H

#include "util/stats.h"

/* The median of two or more times. From six on, its sign-test interval; below that no
 * distribution-free one reaches 95%, so Student's on the logarithms, widened to hold every time. */
struct interval interval_of_rounds(const double *times, size_t count);

/* The ratio of the medians of two sets of two or more times. Its interval is Mann and Whitney's
 * where that reaches 95% (from four against four), and otherwise Student's on the logarithms. */
struct interval interval_of_change(const double *above, size_t above_count, const double *below,
                                   size_t below_count);

#endif
