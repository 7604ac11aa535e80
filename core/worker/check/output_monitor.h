/* Watches the answers of a case's calls. One with the bits of a verified answer is right; any
 * other goes to verify, as far as there is time, since atomics differ rightly in every call. */
#ifndef PERFLAB_WORKER_CHECK_OUTPUT_MONITOR_H
#define PERFLAB_WORKER_CHECK_OUTPUT_MONITOR_H

#include "worker/problem/problem.h"

struct output_monitor {
    struct problem *problem;
    perflab_verdict verdict; /* the worst so far; its coverage is 0 if verify was not reached */
    size_t calls;            /* in a row, whose answers were found right */
    int verifications_left;
    double seconds_left;
    bool answers_vary;
    uint64_t last_right_call; /* by the problem's count */
};

/* The next three follow a call on poisoned outputs. */

/* Later calls may be verified for `allowance` seconds in all. `known_answer` is 0, or the
 * answer_mark of one that an earlier request has verified. */
bool monitor_first_call(struct output_monitor *monitor, struct problem *problem, double allowance,
                        uint64_t known_answer);
bool monitor_call(struct output_monitor *monitor);
/* Whatever the allowance, and with the guard zones and inputs too. */
bool monitor_last_call(struct output_monitor *monitor);

/* Whether monitor_call has found the latest call right. */
bool monitor_has_seen_last_call(const struct output_monitor *monitor);

/* Makes more calls if too few have been seen, for `patience` seconds or a few milliseconds. */
bool monitor_more_calls(struct output_monitor *monitor, double call_seconds, double patience);

#endif
