/* Starting a worker's process, with the environment that every worker gets. */
#ifndef PERFLAB_SUPERVISOR_WORKER_START_H
#define PERFLAB_SUPERVISOR_WORKER_START_H

#include "supervisor/worker_process.h"

/* If it fails, `pid` stays 0 and errno says why. */
void worker_start(struct worker *worker, const struct plugin_info *plugin, struct hosting hosting);

/* Python's frameworks are then imported afresh for the next worker. */
void stop_fork_servers(void);

#endif
