/* A [workload]'s own statements, init and verify, which run on the host's side of its buffers. */
#ifndef PERFLAB_WORKER_ENGINES_WORKLOAD_CODE_H
#define PERFLAB_WORKER_ENGINES_WORKLOAD_CODE_H

#include "worker/engines/workload.h"

/* Once the buffers are declared. Nothing, if the workload has no statements. */
perflab_status workload_code_open(perflab_case *c, enum open_depth depth);
perflab_status workload_code_run(perflab_case *c, enum statement_key key);
/* Runs verify, and gives its `error`. */
perflab_status workload_code_verify(perflab_case *c, double *error);
void workload_code_free(struct workload *workload);

/* Of the host's side of each of the problem's buffers. The caller frees them. */
uint64_t *workload_checksums(perflab_case *c);

#endif
