#include "worker/witness.h"

#include "protocol/warning_codes.h"
#include "util/clock.h"
#include "worker/device/threads.h"
#include "worker/verify.h"

#include <math.h>
#include <stdlib.h>

#define UNNOTICED_SECONDS 5e-3

enum {
    /* Calls in a row that show a fault of one call in twenty; more, where they cost nothing. */
    ENOUGH_CALLS = 24,
    PLENTY_OF_CALLS = 128,
    MOST_VERIFICATIONS = 32
};

bool witness_first_call(struct witness *witness, struct problem *problem, double allowance)
{
    *witness = (struct witness){.problem = problem,
                                .verifications_left = allowance > 0 ? MOST_VERIFICATIONS : 0,
                                .seconds_left = allowance};
    problem->verified.variant = NULL;
    uint64_t sum = 0;
    const double start = seconds_now();
    if (!verify_output_checksum(problem, &sum))
        return false;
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

static bool verify_in_full(struct witness *witness, uint64_t sum)
{
    struct problem *problem = witness->problem;
    perflab_verdict verdict = {0};
    const bool right = settle_outputs(problem, &sum) && verify_judge(problem, &verdict);
    if (verdict.coverage && !(verdict.error <= witness->verdict.error))
        witness->verdict = verdict;
    if (right)
        verify_remember(problem, sum);
    return right;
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
    if (witness->verifications_left == 0 || witness->seconds_left <= 0) {
        witness->has_let_one_pass = true;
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

bool witness_more_calls(struct witness *witness, double call_seconds, double patience)
{
    struct problem *problem = witness->problem;
    const double start = seconds_now();
    while (
        witness->calls < PLENTY_OF_CALLS && !witness->has_let_one_pass &&
        seconds_now() - start + call_seconds <
            (witness->calls < ENOUGH_CALLS ? fmax(patience, UNNOTICED_SECONDS) : UNNOTICED_SECONDS))
        if (!verify_poison(problem) || !problem_run(problem) || !witness_call(witness))
            return false;
    return true;
}
