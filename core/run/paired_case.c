#include "run/paired_case.h"

#include "supervisor/case_json.h"
#include "supervisor/machine.h"

/* Short enough that both sides of a pair meet the same weather. */
#define BURST_SECONDS 0.015

enum {
    SPARE_BURSTS = 4
};

/* Gives the median time, if the reply has one. */
static bool ask(struct paired_case *paired, enum side side, enum request_kind what, double *seconds)
{
    const struct plan_case *one = paired->cases[side];
    struct request request = case_request(what, paired->host, one, one->values);
    request.one.timing.max_time = BURST_SECONDS;
    json_t *reply = host_ask(paired->host, &paired->workers[side], one, request, NULL);
    const bool fine = reply_is_ok(reply);
    if (seconds)
        *seconds = reply_seconds(reply);
    if (!fine)
        paired->failures[side] = json_incref(reply);
    json_decref(reply);
    return fine;
}

static bool take_pair(void *context, double *old_seconds, double *new_seconds)
{
    struct paired_case *paired = context;
    if (erand48(paired->random) < 0.5)
        return ask(paired, OLD, REQUEST_BURST, old_seconds) &&
               ask(paired, NEW, REQUEST_BURST, new_seconds);
    return ask(paired, NEW, REQUEST_BURST, new_seconds) &&
           ask(paired, OLD, REQUEST_BURST, old_seconds);
}

static enum side other_than(enum side side)
{
    return side == OLD ? NEW : OLD;
}

/* Tries a side that could not start on the GPU again, alone there. */
static bool was_crowded_out(struct paired_case *paired, enum side side)
{
    json_t *refusal = paired->failures[side];
    const enum case_status status = reply_status(refusal);
    if (!paired->cases[side]->variant->gpu || (status != STATUS_ERROR && status != STATUS_SKIPPED))
        return false;
    worker_stop(&paired->workers[other_than(side)]);
    paired->failures[side] = NULL;
    if (ask(paired, side, REQUEST_HOLD, NULL)) {
        paired->failures[side] = refusal;
        paired->cannot_share_gpu = true;
    } else {
        json_decref(refusal);
    }
    worker_stop(&paired->workers[side]);
    return paired->cannot_share_gpu;
}

/* A fault that comes after so many calls strikes first whichever side happens to be ahead. */
static void give_as_long(struct paired_case *paired, enum side survivor)
{
    bool lives = paired->workers[survivor].pid || ask(paired, survivor, REQUEST_HOLD, NULL);
    for (size_t i = 0; lives && i < paired->pairs.count + SPARE_BURSTS; i++)
        lives = ask(paired, survivor, REQUEST_BURST, NULL);
}

static bool measure_pair(struct paired_case *paired, enum side first)
{
    paired->pairs = (struct pairs){0};
    const bool first_holds = ask(paired, first, REQUEST_HOLD, NULL);
    const bool second_holds = ask(paired, other_than(first), REQUEST_HOLD, NULL);
    if (first_holds != second_holds &&
        was_crowded_out(paired, first_holds ? other_than(first) : first))
        return false;
    if (first_holds && second_holds)
        pairs_take(take_pair, paired, paired->threshold, &paired->pairs);
    for (enum side side = OLD; side < SIDES; side++)
        if (!paired->failures[side] && reply_failed(paired->failures[other_than(side)]))
            give_as_long(paired, side);
    for (enum side side = OLD; side < SIDES; side++)
        if (!paired->failures[side] && paired->workers[side].pid)
            ask(paired, side, REQUEST_RELEASE, NULL);
    return !paired->failures[OLD] && !paired->failures[NEW];
}

static void forget_failures(struct paired_case *paired)
{
    for (enum side side = OLD; side < SIDES; side++) {
        json_decref(paired->failures[side]);
        paired->failures[side] = NULL;
    }
}

/* A reply is kept only if it is suspect, or has failed one of the checks that follow a measurement.
 */
static json_t *finding_of(struct paired_case *paired, enum side side)
{
    const struct plan_case *one = paired->cases[side];
    struct request request = case_request(REQUEST_MEASURE, paired->host, one, one->values);
    request.one.timing.max_time = BURST_SECONDS;
    request.one.timing.min_time = 0;
    request.one.timing.energy = false;
    struct test_history history = {0};
    json_t *reply = host_ask(paired->host, &paired->workers[side], one, request, &history);
    test_history_free(&history);
    if (reply_is_suspect(reply) || reply_failed(reply))
        return reply;
    json_decref(reply);
    return NULL;
}

static void look_for_new_finding(struct paired_case *paired)
{
    json_t *now = finding_of(paired, NEW);
    json_t *before = now ? finding_of(paired, OLD) : NULL;
    if (!before || reply_failed(now))
        paired->failures[NEW] = json_incref(now);
    if (reply_failed(now) && reply_failed(before))
        paired->failures[OLD] = json_incref(before);
    json_decref(before);
    json_decref(now);
}

void paired_case_measure(struct paired_case *paired, const struct plan_case *old_case,
                         const struct plan_case *new_case)
{
    forget_failures(paired);
    paired->cannot_share_gpu = false;
    paired->cases[OLD] = old_case;
    paired->cases[NEW] = new_case;
    if (measure_pair(paired, OLD))
        look_for_new_finding(paired);
    if (paired->failures[OLD] || paired->failures[NEW] || paired->pairs.verdict != PAIRS_SLOWER)
        return;
    /* Pairing cancels the machine's moods, but not a process's luck with its memory. So a
     * slowdown must show again in fresh workers, started in the other order. */
    paired_case_free(paired);
    measure_pair(paired, NEW);
}

void paired_case_free(struct paired_case *paired)
{
    forget_failures(paired);
    worker_stop(&paired->workers[OLD]);
    worker_stop(&paired->workers[NEW]);
}
