/* `run --watch`: runs again after each save, and measures only what the save has changed. */
#ifndef PERFLAB_CLI_WATCH_H
#define PERFLAB_CLI_WATCH_H

#include "cli/run_job.h"

/* Returns only on bad input, when it is interrupted, or when its output is closed. */
enum exit_status watch_and_run(const struct run_job *job);

#endif
