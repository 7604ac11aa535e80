#include "worker/sampler.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_KEPT = 8192,
    FEWEST_FOR_INTERVAL = 10,
    FEWEST_TO_GIVE_UP = 2
};

void series_add(struct series *series, double value)
{
    if (!series->kept)
        *series = (struct series){
            .kept = allocate_zeroed(MOST_KEPT, sizeof(double)), .stride = 1, .min = INFINITY};
    series->min = fmin(series->min, value);
    if (series->count++ % series->stride != 0)
        return;
    if (series->kept_count == MOST_KEPT) {
        for (size_t i = 0; i < MOST_KEPT / 2; i++)
            series->kept[i] = series->kept[2 * i];
        series->kept_count /= 2;
        series->stride *= 2;
    }
    series->kept[series->kept_count++] = value;
}

void series_free(struct series *series)
{
    free(series->kept);
    *series = (struct series){0};
}

static void assess(struct series *series, const struct stopping_rule *rule)
{
    series->interval = interval_of_series(series->kept, series->kept_count);
    series->settled =
        series->count >= rule->min_samples && interval_noise(series->interval) <= rule->max_noise;
}

bool sample_until_settled(const struct sample_source *source, const struct stopping_rule *rule,
                          struct series *series)
{
    const double start = source->now(source->context);
    /* Testing after every sample would stop on the first lucky streak. */
    size_t next_test =
        rule->min_samples > FEWEST_FOR_INTERVAL ? rule->min_samples : FEWEST_FOR_INTERVAL;
    while (!series->settled && !series->gave_up) {
        double seconds = 0;
        if (!source->take(source->context, &seconds))
            return false;
        series_add(series, seconds);
        series->wall_seconds = source->now(source->context) - start;
        series->gave_up = rule->give_up_above > 0 && series->count >= FEWEST_TO_GIVE_UP &&
                          series->min > rule->give_up_above;
        if (series->wall_seconds >= rule->max_time)
            break;
        if (series->count == next_test) {
            next_test *= 2;
            if (series->wall_seconds >= rule->min_time)
                assess(series, rule);
        }
    }
    assess(series, rule);
    return true;
}
