#include "worker/sampler.h"

#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

enum {
    MOST_KEPT = 8192,
    FEWEST_FOR_INTERVAL = 10,
    FEWEST_TO_GIVE_UP = 2
};

void samples_add(struct samples *samples, double value)
{
    if (!samples->kept)
        *samples = (struct samples){
            .kept = allocate_zeroed(MOST_KEPT, sizeof(double)), .stride = 1, .min = INFINITY};
    samples->min = fmin(samples->min, value);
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
