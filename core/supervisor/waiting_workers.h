/* Importing a framework takes seconds. So a Python variant's worker is not ended when another
 * variant has its turn, but waits, idle, for its next case. */
#ifndef PERFLAB_SUPERVISOR_WAITING_WORKERS_H
#define PERFLAB_SUPERVISOR_WAITING_WORKERS_H

#include "supervisor/worker_process.h"

/* Unless `worker` suits the request, has it wait if it may, and takes a waiting one that suits. */
void exchange_worker(struct worker *worker, const struct plugin_info *plugin,
                     const struct request *request);

/* False if there was none. */
bool stop_waiting_workers(void);

#endif
