#include "worker/check/output_monitor.h"

#include "protocol/warning_codes.h"
#include "util/clock.h"
#include "worker/check/poison.h"
#include "worker/check/verify.h"
#include "worker/device/cpu/threads.h"

#include <math.h>
#include <stdlib.h>

#define UNNOTICED_SECONDS 5e-3
/* The least patience with answers that each need verifying. */
#define VARYING_SECONDS 0.25

enum {
    /* Calls in a row that show a fault of one call in twenty; more, where they cost nothing. */
    ENOUGH_CALLS = 24,
    PLENTY_OF_CALLS = 128,
    MOST_VERIFICATIONS = 32
};

bool witness_first_call(struct witness *witness, struct problem *problem, double allowance,
                        uint64_t known_answer)
{
    *witness = (struct witness){.problem = problem,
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
    if (!verify_judge(problem, &witness->verdict) ||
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

static bool judge(struct witness *witness, uint64_t sum)
{
    perflab_verdict verdict = {0};
    const bool right = verify_judge(witness->problem, &verdict);
    if (verdict.coverage && verdict_is_worse(&verdict, &witness->verdict))
        witness->verdict = verdict;
    if (right)
        verify_remember(witness->problem, sum);
    return right;
}

static bool verify_in_full(struct witness *witness, uint64_t sum)
{
    return settle_outputs(witness->problem, &sum) && judge(witness, sum);
}

static bool blame_later_call(struct problem *problem)
{
    if (problem->status == STATUS_WRONG) {
        char *message = format_text("right on its first call, but later: %s", problem->message);
        free(problem->message);
        problem->message = message;
    }
    return false;
}

bool witness_call(struct witness *witness)
{
    struct problem *problem = witness->problem;
    uint64_t sum = 0;
    witness->calls++;
    if (!verify_output_checksum(problem, &sum))
        return false;
    if (verify_remembers(problem, sum)) {
        witness->last_right_call = problem->calls;
        return true;
    }
    witness->answers_vary = true;
    if (witness->verifications_left == 0 || witness->seconds_left <= 0) {
        witness->calls = 0;
        return true;
    }
    const double start = seconds_now();
    const bool right = verify_in_full(witness, sum);
    /* Verify has woken every core. */
    if (right && !problem->device->gpu)
        threads_settle();
    witness->last_right_call = problem->calls;
    witness->verifications_left--;
    witness->seconds_left -= seconds_now() - start;
    return right || blame_later_call(problem);
}

bool witness_has_seen_last_call(const struct witness *witness)
{
    return witness->last_right_call == witness->problem->calls;
}

bool witness_last_call(struct witness *witness)
{
    struct problem *problem = witness->problem;
    const bool is_seen = witness_has_seen_last_call(witness);
    uint64_t sum = 0;
    if (!is_seen && !verify_output_checksum(problem, &sum))
        return false;
    return (is_seen || verify_remembers(problem, sum) ? verify_nothing_else_touched(problem)
                                                      : verify_in_full(witness, sum)) ||
           blame_later_call(problem);
}

/* Nothing is timed after it, so the threads that verify wakes need not go to sleep again. */
static bool verify_one_more(struct witness *witness)
{
    uint64_t sum = 0;
    witness->calls++;
    witness->last_right_call = witness->problem->calls;
    return verify_output_checksum(witness->problem, &sum) &&
           (verify_remembers(witness->problem, sum) || judge(witness, sum) ||
            blame_later_call(witness->problem));
}

/* How long after the samples one more call may end; 0 if none is wanted. */
static double time_for_more_calls(const struct witness *witness, double patience)
{
    if (patience > 0 && witness->calls < ENOUGH_CALLS)
        return fmax(patience, witness->answers_vary ? VARYING_SECONDS : UNNOTICED_SECONDS);
    return witness->calls < PLENTY_OF_CALLS && !witness->answers_vary ? UNNOTICED_SECONDS : 0;
}

bool witness_more_calls(struct witness *witness, double call_seconds, double patience)
{
    struct problem *problem = witness->problem;
    const double start = seconds_now();
    while (seconds_now() - start + call_seconds < time_for_more_calls(witness, patience)) {
        if (!poison_outputs(problem) || !problem_run(problem) ||
            !(witness->answers_vary ? verify_one_more(witness) : witness_call(witness)))
            return false;
    }
    return true;
}
