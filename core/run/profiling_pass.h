/* The last step of a run on a GPU: counters, and the kernels that a trace could not list or time.
 * It has a worker of its own, since CUPTI slows the process that loads it. What goes wrong here is
 * said, and changes no case's status. */
#ifndef PERFLAB_RUN_PROFILING_PASS_H
#define PERFLAB_RUN_PROFILING_PASS_H

#include "run/run.h"
#include "supervisor/run_state.h"

/* False if it was interrupted. */
bool run_profiling_pass(struct run *run, const struct run_options *options);

#endif
