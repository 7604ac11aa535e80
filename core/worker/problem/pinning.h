/* Makes the host's end of timed transfers the kind of memory that a case asks for. */
#ifndef PERFLAB_WORKER_PROBLEM_PINNING_H
#define PERFLAB_WORKER_PROBLEM_PINNING_H

#include "worker/problem/problem.h"

/* All buffers or none, so that a time is of one kind of memory. Sets `cannot_pin` if it fails. */
void pinning_apply(struct problem *problem);
/* After the host's side of an input has changed. */
void pinning_renew_staging(const struct buffer *buffer);
void pinning_drop_staging(struct buffer *buffer);

#endif
