#include "util/stats.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_BLOCKS = 10,
    MOST_BLOCKS = 20,
    FEWEST_FOR_SIGN_TEST = 6,
    MOST_PAIRS = 1 << 20
};

static int ascending(const void *a, const void *b)
{
    const double x = *(const double *)a;
    const double y = *(const double *)b;
    return ORDER(x, y);
}

void sort_ascending(double *values, size_t count)
{
    qsort(values, count, sizeof *values, ascending);
}

/* The largest rank r with P(Binomial(count, 1/2) < r) <= 2.5%, or 0 if there is none. */
static size_t sign_test_rank(size_t count)
{
    double log_chance = -(double)count * M_LN2;
    double tail = 0;
    size_t rank = 0;
    for (; (tail += exp(log_chance)) <= 0.025; rank++)
        log_chance += log((double)(count - rank) / (double)(rank + 1));
    return rank;
}

struct interval interval_of_independent(const double *values, size_t count)
{
    struct interval interval = {NAN, NAN, NAN};
    if (count == 0)
        return interval;
    double *sorted = allocate_zeroed(count, sizeof *sorted);
    memcpy(sorted, values, count * sizeof *sorted);
    sort_ascending(sorted, count);
    interval.median = (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
    const size_t rank = sign_test_rank(count);
    if (rank > 0) {
        interval.low = sorted[rank - 1];
        interval.high = sorted[count - rank];
    }
    free(sorted);
    return interval;
}

double median_of(const double *values, size_t count)
{
    return interval_of_independent(values, count).median;
}

struct interval interval_of_series(const double *samples, size_t count)
{
    const double median = median_of(samples, count);
    if (count < FEWEST_BLOCKS)
        return (struct interval){median, NAN, NAN};
    const size_t blocks = count < 4 * MOST_BLOCKS ? FEWEST_BLOCKS : MOST_BLOCKS;
    double medians[MOST_BLOCKS];
    for (size_t block = 0; block < blocks; block++) {
        const size_t first = block * count / blocks;
        medians[block] = median_of(samples + first, (block + 1) * count / blocks - first);
    }
    const struct interval of_blocks = interval_of_independent(medians, blocks);
    return (struct interval){median, fmin(of_blocks.low, median), fmax(of_blocks.high, median)};
}

/* Two-sided 95%. Beyond the table its last entry errs on the wide side. */
static double student_t(size_t freedom)
{
    static const double table[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
    return table[freedom - 1 < COUNT_OF(table) ? freedom - 1 : COUNT_OF(table) - 1];
}

struct interval interval_of_summary(double median, double relative_deviation, size_t count)
{
    /* A median of normal samples varies this much more than their mean. */
    const double arm =
        student_t(count - 1) * sqrt(M_PI / 2) * relative_deviation / sqrt((double)count);
    return (struct interval){median, median / exp(arm), median * exp(arm)};
}

struct interval interval_ratio(struct interval above, struct interval below)
{
    return (struct interval){above.median / below.median, above.low / below.high,
                             above.high / below.low};
}

double interval_noise(struct interval interval)
{
    return fmax(interval.high - interval.median, interval.median - interval.low) / interval.median;
}

struct log_moments {
    double mean, squares; /* the sum of squared deviations */
};

static struct log_moments log_moments(const double *times, size_t count)
{
    struct log_moments moments = {0, 0};
    for (size_t i = 0; i < count; i++)
        moments.mean += log(times[i]) / (double)count;
    for (size_t i = 0; i < count; i++)
        moments.squares += pow(log(times[i]) - moments.mean, 2);
    return moments;
}

static struct interval around(double median, double low, double high)
{
    if (!isfinite(low) || !isfinite(high))
        return (struct interval){median, NAN, NAN};
    return (struct interval){median, fmin(low, median), fmax(high, median)};
}

struct interval interval_of_rounds(const double *times, size_t count)
{
    if (count < 2 || count >= FEWEST_FOR_SIGN_TEST)
        return interval_of_independent(times, count);
    const struct log_moments moments = log_moments(times, count);
    const double arm = student_t(count - 1) * sqrt(moments.squares / (double)(count * (count - 1)));
    double low = exp(moments.mean - arm);
    double high = exp(moments.mean + arm);
    for (size_t i = 0; i < count; i++) {
        low = fmin(low, times[i]);
        high = fmax(high, times[i]);
    }
    return around(median_of(times, count), low, high);
}

struct interval interval_of_change(const double *above, size_t above_count, const double *below,
                                   size_t below_count)
{
    const size_t pairs = above_count * below_count;
    if (pairs > MOST_PAIRS)
        return interval_ratio(interval_of_rounds(above, above_count),
                              interval_of_rounds(below, below_count));
    const double ratio = median_of(above, above_count) / median_of(below, below_count);
    const size_t total = above_count + below_count;
    /* The normal approximation to U, with the correction for continuity. */
    const double rank =
        floor((double)pairs / 2 - 1.96 * sqrt((double)(pairs * (total + 1)) / 12) + 0.5);
    if (rank < 1) {
        const struct log_moments a = log_moments(above, above_count);
        const struct log_moments b = log_moments(below, below_count);
        const double variance = (a.squares + b.squares) / (double)(total - 2);
        const double arm = student_t(total - 2) * sqrt(variance * (double)total / (double)pairs);
        return around(ratio, exp(a.mean - b.mean - arm), exp(a.mean - b.mean + arm));
    }
    double *ratios = allocate_zeroed(pairs, sizeof *ratios);
    for (size_t i = 0; i < pairs; i++)
        ratios[i] = above[i / below_count] / below[i % below_count];
    sort_ascending(ratios, pairs);
    const struct interval change =
        around(ratio, ratios[(size_t)rank - 1], ratios[pairs - (size_t)rank]);
    free(ratios);
    return change;
}

void geomean_include(struct interval *mean, struct interval value, size_t count)
{
    mean->median *= pow(value.median, 1 / (double)count);
    mean->low *= pow(value.low, 1 / (double)count);
    mean->high *= pow(value.high, 1 / (double)count);
}
