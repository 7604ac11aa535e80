#include "worker/check/output_monitor.h"

#include "protocol/warning_codes.h"
#include "util/clock.h"
#include "worker/check/poison.h"
#include "worker/check/verify.h"
#include "worker/device/cpu/threads.h"

#include <math.h>
#include <stdlib.h>

/* Too short to slow a run noticeably, so further untimed calls may take this long. */
#define UNNOTICED_SECONDS 5e-3
/* The least time that is given to further calls when each answer needs verifying. */
#define VARYING_SECONDS 0.25

enum {
    /* Calls in a row that show a fault of one call in twenty; more, where they cost nothing. */
    ENOUGH_CALLS = 24,
    PLENTY_OF_CALLS = 128,
    /* Of answers that differ from call to call, as correct ones do with atomics. */
    MOST_VERIFICATIONS = 32
};

bool monitor_first_call(struct output_monitor *monitor, struct problem *problem, double allowance,
                        uint64_t known_answer)
{
    *monitor = (struct output_monitor){.problem = problem,
                                       .verifications_left = allowance > 0 ? MOST_VERIFICATIONS : 0,
                                       .seconds_left = allowance};
    problem->verified.variant = NULL;
    uint64_t sum = 0;
    const double start = seconds_now();
    if (!verify_output_checksum(problem, &sum))
        return false;
    if (known_answer && answer_mark(sum) == known_answer) {
        verify_remember(problem, sum);
        return true;
    }
    /* A helper thread may not have begun yet, and be as late in every call. */
    const bool may_be_early = !problem->device->gpu && seconds_now() - start < UNNOTICED_SECONDS;
    uint64_t sum_after = sum;
    if (!verify_call(problem, &monitor->verdict) ||
        (may_be_early && !verify_output_checksum(problem, &sum_after)))
        return false;
    if (sum_after == sum)
        verify_remember(problem, sum);
    return true;
}

static bool settle_outputs(struct problem *problem, uint64_t *sum)
{
    if (problem->device->gpu)
        return true;
    const uint64_t on_return = *sum;
    threads_settle();
    if (!verify_output_checksum(problem, sum))
        return false;
    if (*sum != on_return)
        problem_warn(problem, WARNING_UNFINISHED);
    return true;
}

static bool check_answer(struct output_monitor *monitor, uint64_t sum)
{
    perflab_verdict verdict = {0};
    const bool right = verify_call(monitor->problem, &verdict);
    if (verdict.coverage && verdict_is_worse(&verdict, &monitor->verdict))
        monitor->verdict = verdict;
    if (right)
        verify_remember(monitor->problem, sum);
    return right;
}

static bool verify_in_full(struct output_monitor *monitor, uint64_t sum)
{
    return settle_outputs(monitor->problem, &sum) && check_answer(monitor, sum);
}

static bool blame_later_call(struct problem *problem)
{
    if (problem->result.status == STATUS_WRONG)
        problem_reword(problem, "the first call was correct, but a later one was not: %s",
                       problem->result.message);
    return false;
}

bool monitor_call(struct output_monitor *monitor)
{
    struct problem *problem = monitor->problem;
    uint64_t sum = 0;
    monitor->calls++;
    if (!verify_output_checksum(problem, &sum))
        return false;
    if (verify_remembers(problem, sum)) {
        monitor->last_right_call = problem->calls;
        return true;
    }
    monitor->answers_vary = true;
    if (monitor->verifications_left == 0 || monitor->seconds_left <= 0) {
        monitor->calls = 0;
        return true;
    }
    const double start = seconds_now();
    const bool right = verify_in_full(monitor, sum);
    /* Verify has woken every core, and they must be idle again before the next sample. */
    if (right && !problem->device->gpu)
        threads_settle();
    monitor->last_right_call = problem->calls;
    monitor->verifications_left--;
    monitor->seconds_left -= seconds_now() - start;
    return right || blame_later_call(problem);
}

bool monitor_has_seen_last_call(const struct output_monitor *monitor)
{
    return monitor->last_right_call == monitor->problem->calls;
}

bool monitor_last_call(struct output_monitor *monitor)
{
    struct problem *problem = monitor->problem;
    const bool is_seen = monitor_has_seen_last_call(monitor);
    uint64_t sum = 0;
    if (!is_seen && !verify_output_checksum(problem, &sum))
        return false;
    return (is_seen || verify_remembers(problem, sum) ? verify_nothing_else_touched(problem)
                                                      : verify_in_full(monitor, sum)) ||
           blame_later_call(problem);
}

/* Nothing is timed after it, so the threads that verify wakes need not go to sleep again. */
static bool verify_one_more(struct output_monitor *monitor)
{
    uint64_t sum = 0;
    monitor->calls++;
    monitor->last_right_call = monitor->problem->calls;
    return verify_output_checksum(monitor->problem, &sum) &&
           (verify_remembers(monitor->problem, sum) || check_answer(monitor, sum) ||
            blame_later_call(monitor->problem));
}

/* How long after the samples one more call may end; 0 if none is wanted. */
static double time_for_more_calls(const struct output_monitor *monitor, double patience)
{
    if (patience > 0 && monitor->calls < ENOUGH_CALLS)
        return fmax(patience, monitor->answers_vary ? VARYING_SECONDS : UNNOTICED_SECONDS);
    return monitor->calls < PLENTY_OF_CALLS && !monitor->answers_vary ? UNNOTICED_SECONDS : 0;
}

bool monitor_more_calls(struct output_monitor *monitor, double call_seconds, double patience)
{
    struct problem *problem = monitor->problem;
    const double start = seconds_now();
    while (seconds_now() - start + call_seconds < time_for_more_calls(monitor, patience)) {
        if (!poison_outputs(problem) || !problem_run(problem) ||
            !(monitor->answers_vary ? verify_one_more(monitor) : monitor_call(monitor)))
            return false;
    }
    return true;
}
