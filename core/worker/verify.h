/* Whether a call gave the right answer, and touched nothing else. */
#ifndef PERFLAB_WORKER_VERIFY_H
#define PERFLAB_WORKER_VERIFY_H

#include "worker/problem.h"

/* Poisons the outputs and restores in-out data. */
bool verify_poison(struct problem *problem);
/* Checks the guard zones, then gives them the pattern of `pass`. */
bool verify_rearm(struct problem *problem, unsigned pass);

/* That guard zones and inputs are as they were. */
bool verify_nothing_else_touched(struct problem *problem);

/* After a call on poisoned outputs: every check, the plugin's included. `verdict` gets a coverage
 * of 0 if verify was not reached. */
bool verify_judge(struct problem *problem, perflab_verdict *verdict);

/* One sum over everything that the call wrote. */
bool verify_output_checksum(struct problem *problem, uint64_t *sum);

/* Whether an element of the host side is as verify_poison left it. */
bool holds_poison(const struct buffer *buffer, uint64_t index);

#endif
