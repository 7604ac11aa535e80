#include "worker/timing/sampler.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

/* `uneven`: the mean, without the slowest sample, over the median. */
#define UNEVEN_RATIO 1.5
/* `drift` compares the fastest samples of consecutive blocks: the first block with the last, or
 * each with the next if all change in one direction. A busy neighbour on the same core makes single
 * steps of up to two. */
#define DRIFT_RATIO 2.0
#define CREEP_RATIO 1.05
/* The first few of short calls can take twice as long as the rest, while predictors learn. */
#define SOONEST_TO_GIVE_UP 3e-3

enum {
    MOST_KEPT = 8192,
    FEWEST_FOR_INTERVAL = 10,
    FEWEST_TO_GIVE_UP = 2,
    DRIFT_BLOCKS = 5,
    FEWEST_IN_TIME_BLOCK = 4,
    FEWEST_FOR_CREEP = 50
};

void samples_add(struct samples *samples, double value)
{
    if (!samples->kept)
        *samples = (struct samples){
            .kept = allocate_zeroed(MOST_KEPT, sizeof(double)), .stride = 1, .min = INFINITY};
    samples->min = fmin(samples->min, value);
    samples->max = fmax(samples->max, value);
    samples->sum += value;
    if (samples->count++ % samples->stride != 0)
        return;
    if (samples->kept_count == MOST_KEPT) {
        for (size_t i = 0; i < MOST_KEPT / 2; i++)
            samples->kept[i] = samples->kept[2 * i];
        samples->kept_count /= 2;
        samples->stride *= 2;
    }
    samples->kept[samples->kept_count++] = value;
}

void samples_free(struct samples *samples)
{
    free(samples->kept);
    *samples = (struct samples){0};
}

/* One slow call may be an accident, so the slowest is left out. */
bool samples_are_uneven(const struct samples *samples)
{
    return samples->count >= FEWEST_FOR_INTERVAL &&
           (samples->sum - samples->max) / (double)(samples->count - 1) >
               UNEVEN_RATIO * samples->interval.median;
}

static double least_of(const double *values, size_t count)
{
    double least = INFINITY;
    for (size_t i = 0; i < count; i++)
        least = fmin(least, values[i]);
    return least;
}

/* By the fastest of each block, since noise only ever slows a call. */
static bool blocks_drift(const struct samples *samples, const size_t starts[DRIFT_BLOCKS + 1])
{
    double ratio = 1;
    bool rises = samples->count >= FEWEST_FOR_CREEP;
    bool falls = rises;
    for (int i = 1; i < DRIFT_BLOCKS; i++) {
        const double step = least_of(samples->kept + starts[i], starts[i + 1] - starts[i]) /
                            least_of(samples->kept + starts[i - 1], starts[i] - starts[i - 1]);
        ratio *= step;
        rises &= step > CREEP_RATIO;
        falls &= step < 1 / CREEP_RATIO;
    }
    return rises || falls || ratio > DRIFT_RATIO || ratio < 1 / DRIFT_RATIO;
}

/* False if a block has so few samples that they could all be accidents. */
static bool cut_by_time(const struct samples *samples, size_t starts[DRIFT_BLOCKS + 1])
{
    double total = 0, elapsed = 0;
    for (size_t i = 0; i < samples->kept_count; i++)
        total += samples->kept[i];
    size_t end = 0;
    for (int block = 1; block <= DRIFT_BLOCKS; block++) {
        while (end < samples->kept_count &&
               (block == DRIFT_BLOCKS || elapsed < total * block / DRIFT_BLOCKS))
            elapsed += samples->kept[end++];
        starts[block] = end;
        if (end - starts[block - 1] < FEWEST_IN_TIME_BLOCK)
            return false;
    }
    return true;
}

/* Calls that have become far slower are a small share of the samples, but not of the time. So the
 * blocks are cut both ways. */
bool samples_drift(const struct samples *samples)
{
    if (samples->kept_count < FEWEST_FOR_INTERVAL)
        return false;
    size_t by_count[DRIFT_BLOCKS + 1], by_time[DRIFT_BLOCKS + 1] = {0};
    for (size_t block = 0; block <= DRIFT_BLOCKS; block++)
        by_count[block] =
            samples->kept_count % DRIFT_BLOCKS + block * (samples->kept_count / DRIFT_BLOCKS);
    return blocks_drift(samples, by_count) ||
           (cut_by_time(samples, by_time) && blocks_drift(samples, by_time));
}

static void assess(struct samples *samples, const struct stopping_rule *rule)
{
    samples->interval = interval_of_series(samples->kept, samples->kept_count);
    samples->settled =
        samples->count >= rule->min_samples && interval_noise(samples->interval) <= rule->max_noise;
}

bool sample_until_settled(const struct sample_source *source, const struct stopping_rule *rule,
                          struct samples *samples)
{
    const double start = source->now(source->context);
    /* Testing after every sample would stop on the first lucky streak. */
    size_t next_test =
        rule->min_samples > FEWEST_FOR_INTERVAL ? rule->min_samples : FEWEST_FOR_INTERVAL;
    while (!samples->settled && !samples->gave_up) {
        double seconds = 0;
        if (!source->take(source->context, &seconds))
            return false;
        samples_add(samples, seconds);
        samples->wall_seconds = source->now(source->context) - start;
        samples->gave_up = rule->give_up_above > 0 && samples->count >= FEWEST_TO_GIVE_UP &&
                           samples->wall_seconds >= SOONEST_TO_GIVE_UP &&
                           samples->min > rule->give_up_above;
        if (samples->wall_seconds >= rule->max_time)
            break;
        if (samples->count == next_test) {
            next_test *= 2;
            if (samples->wall_seconds >= rule->min_time)
                assess(samples, rule);
        }
    }
    assess(samples, rule);
    return true;
}
