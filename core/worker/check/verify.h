/* Whether a call gave the right answer, and touched nothing else. */
#ifndef PERFLAB_WORKER_CHECK_VERIFY_H
#define PERFLAB_WORKER_CHECK_VERIFY_H

#include "worker/problem/problem.h"

/* Checks the guard zones, then fills them afresh. */
bool verify_rearm(struct problem *problem, enum guard_pattern pattern);

/* That guard zones and inputs are as they were. */
bool verify_nothing_else_touched(struct problem *problem);

/* After a call on poisoned outputs: every check, the plugin's included. `verdict` gets a coverage
 * of 0 if verify was not reached. */
bool verify_call(struct problem *problem, perflab_verdict *verdict);

/* Brings the outputs to the host, and gives OpenMP all cores. */
bool verify_fetch_outputs(struct problem *problem);
/* Whether verify alone passes the host's side as it is. The case's status stays ok. */
bool verify_accepts(struct problem *problem);

/* One sum over everything that the call wrote. */
bool verify_output_checksum(struct problem *problem, uint64_t *sum);
/* As much of that sum as a message can carry. */
static inline uint64_t answer_mark(uint64_t sum)
{
    return sum & ((UINT64_C(1) << 52) - 1);
}
/* Notes that the running variant's answer with this sum is right, and tells if it has been noted.
 */
void verify_remember(struct problem *problem, uint64_t sum);
bool verify_remembers(const struct problem *problem, uint64_t sum);

#endif
