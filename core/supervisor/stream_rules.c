#include "supervisor/stream_rules.h"

#include "protocol/reply.h"
#include "protocol/warning_codes.h"

#include <math.h>

/* The stopwatch finds off-stream work that outlasts the stream by 1% of this, or less. */
#define LONGEST_TRACED_SECONDS 5e-3

/* Generous for what the host needs to enqueue a call, and each launch or copy in it. */
#define HOST_SECONDS_A_CALL 80e-6
#define PYTHON_SECONDS_A_CALL 2e-3
#define HOST_SECONDS_AN_OPERATION 20e-6
#define SHORTEST_OPERATION_SECONDS 1.5e-6

enum {
    /* Fewer cannot fill the driver's queue, which blocks behind the gate as waiting does. */
    FEWEST_TO_FILL_QUEUE = 256
};

/* On a shared GPU the host waits for other processes' turns, which would pass for hidden work. */
bool is_host_clock_fair(const json_t *reply)
{
    return !reply_warns(reply, WARNING_SHARED_GPU);
}

bool needs_trace(const json_t *reply)
{
    return reply_seconds(reply) < LONGEST_TRACED_SECONDS ||
           reply_enqueue_seconds(reply) > reply_seconds(reply) ||
           reply_warns(reply, WARNING_SYNCHRONISES);
}

void weigh_host_time(json_t *reply, double operations, bool is_python)
{
    const double seconds = reply_seconds(reply);
    const double most_operations =
        isnan(operations) ? seconds / SHORTEST_OPERATION_SECONDS : operations;
    if (is_host_clock_fair(reply) &&
        reply_enqueue_seconds(reply) >
            fmax(seconds, (is_python ? PYTHON_SECONDS_A_CALL : HOST_SECONDS_A_CALL) +
                              HOST_SECONDS_AN_OPERATION * most_operations))
        reply_add_warning(reply, WARNING_HOST_WORK);
    if (operations >= FEWEST_TO_FILL_QUEUE)
        reply_remove_warning(reply, WARNING_SYNCHRONISES);
}
