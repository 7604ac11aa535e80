#include "util/stats.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FEWEST_BLOCKS = 10,
    MOST_BLOCKS = 20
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

struct interval interval_ratio(struct interval above, struct interval below)
{
    return (struct interval){above.median / below.median, above.low / below.high,
                             above.high / below.low};
}

double interval_noise(struct interval interval)
{
    return fmax(interval.high - interval.median, interval.median - interval.low) / interval.median;
}
