/* Switches on and off the perf that has started this worker, through its control pipes. */
#ifndef PERFLAB_WORKER_PROFILE_PERF_CONTROL_H
#define PERFLAB_WORKER_PROFILE_PERF_CONTROL_H

#include <stdbool.h>
#include <stdio.h>

struct perf_control {
    FILE *commands, *answers;
};

/* False, with errno set, if it cannot. */
bool perf_control_open(struct perf_control *perf);
/* Waits until perf has done it. Does nothing unless the pipes are open. */
void perf_switch(const struct perf_control *perf, bool is_on);
void perf_control_close(struct perf_control *perf);

#endif
