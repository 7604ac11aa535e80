/* A [workload]'s inputs: its fills and files, and then its init. */
#ifndef PERFLAB_WORKER_ENGINES_WORKLOAD_INPUTS_H
#define PERFLAB_WORKER_ENGINES_WORKLOAD_INPUTS_H

#include "worker/engines/workload.h"

/* In setup. */
perflab_status workload_fill(perflab_case *c);

bool workload_has_init(const struct problem *problem);
/* Makes the inputs again, from another seed. Those from a command stay. Only the values that a call
 * starts from change, on the host. */
bool workload_refill(struct problem *problem, uint64_t seed);

#endif
