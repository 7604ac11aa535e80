/* Signs that a figure is not what it seems. Each becomes a warning on the case. */
#ifndef PERFLAB_WORKER_TIMING_TIMING_WARNINGS_H
#define PERFLAB_WORKER_TIMING_TIMING_WARNINGS_H

#include "worker/device/cpu/usage.h"
#include "worker/timing/stopwatch.h"

/* Readings from just before the samples are taken. */
struct interference_baseline {
    double pace; /* proportional to the calling core's clock rate */
    struct processor_time time;
    struct delays delays;
};

struct interference_baseline interference_baseline_now(const struct problem *problem);
void interference_baseline_free(struct interference_baseline *baseline);

/* May make more calls. */
bool warn_of_interference(struct stopwatch *watch, const struct samples *samples,
                          const struct interference_baseline *before);

/* What the CPU's clock reads for a call that does nothing. */
double timer_floor_seconds(void);

void warn_of_changed_mode(struct problem *problem);

#endif
