/* Signs that a figure is not what it seems. Each becomes a warning on the case. */
#ifndef PERFLAB_WORKER_TIMING_WARNINGS_H
#define PERFLAB_WORKER_TIMING_WARNINGS_H

#include "worker/stopwatch.h"

/* Proportional to the calling core's clock rate. */
double cpu_pace(void);

/* `pace_before` is cpu_pace from before the samples were taken. */
void warn_of_symptoms(const struct stopwatch *watch, const struct samples *samples,
                      double pace_before);

void warn_of_changed_mode(struct problem *problem);

#endif
