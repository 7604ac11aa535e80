/* Takes samples until their median is known well enough, or time is up. */
#ifndef PERFLAB_WORKER_TIMING_SAMPLER_H
#define PERFLAB_WORKER_TIMING_SAMPLER_H

#include "util/stats.h"

#include <stdbool.h>

struct stopping_rule {
    double min_time, max_time;
    double max_noise;
    size_t min_samples;
    double give_up_above; /* stop once even the fastest sample is slower than this; 0 for never */
};

struct sample_source {
    bool (*take)(void *context, double *seconds);
    double (*now)(void *context);
    void *context;
};

/* Zero is none yet. */
struct samples {
    double *kept; /* every `stride`th sample */
    size_t kept_count, stride;
    size_t count;
    double min, max, sum;
    struct interval interval;
    double wall_seconds;
    bool settled, gave_up;
};

/* False if the source failed. */
bool sample_until_settled(const struct sample_source *source, const struct stopping_rule *rule,
                          struct samples *samples);

/* The median hides slow calls that come again and again. */
bool samples_are_uneven(const struct samples *samples);
/* The first samples and the last lie far apart. */
bool samples_drift(const struct samples *samples);

void samples_add(struct samples *samples, double value);
void samples_free(struct samples *samples);

#endif
