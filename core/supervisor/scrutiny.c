#include "supervisor/scrutiny.h"

#include "protocol/warning_codes.h"
#include "supervisor/findings.h"
#include "util/clock.h"

#include <math.h>

#define CHEAP_SECONDS 0.02
#define CHEAP_SHARE 0.05 /* of max-time */
/* What a fresh worker may cost before a thorough exam. */
#define BEARABLE_SECONDS 0.25

/* Other inputs may keep a loop from ending, so a check is given up far sooner than a case. */
#define LEAST_PATIENCE_SECONDS 10.0
#define PATIENCE_FACTOR 20.0
#define MOST_TIMEOUTS 4.0

/* The stopwatch finds stray work that outlasts the stream by 1% of this. */
#define LONGEST_TRACED_SECONDS 5e-3

/* Generous for what the host needs to enqueue a call, and each launch or copy in it. */
#define HOST_SECONDS_A_CALL 80e-6
#define HOST_SECONDS_AN_OPERATION 20e-6
#define SHORTEST_OPERATION_SECONDS 1.5e-6

enum {
    /* Fewer cannot fill the driver's queue, which blocks behind the gate as waiting does. */
    FEWEST_TO_FILL_QUEUE = 256
};

struct scrutiny {
    struct worker *worker;
    const struct plan_case *one;
    struct request request;
    struct exam_rota *rota;
    enum exam_duty duty;
    double patience;
};

bool is_cheap_to_renew(const struct worker *worker, const struct plan_case *one)
{
    return worker->renewal_seconds <
           fmax(CHEAP_SECONDS, CHEAP_SHARE * one->experiment->settings.max_time);
}

/* On a shared GPU the host waits for other processes' turns, which would pass for hidden work. */
static bool is_host_clock_fair(const json_t *reply)
{
    return !reply_warns(reply, WARNING_SHARED_GPU);
}

static json_t *ask(const struct scrutiny *scrutiny, enum ask what)
{
    struct request request = scrutiny->request;
    request.ask = what;
    return worker_ask(scrutiny->worker, scrutiny->one->experiment->plugin, &request,
                      scrutiny->patience);
}

static void adopt_findings(json_t *reply, const json_t *exam)
{
    struct names warnings = reply_warnings(exam);
    for (size_t i = 0; i < warnings.count; i++)
        if (warning_makes_suspect(warnings.items[i]))
            reply_add_warning(reply, warnings.items[i]);
    names_free(&warnings);
}

/* In a fresh process, not even a static variable holds the answer. A check has too many cases to
 * start one for each. */
static bool wants_fresh_worker(const struct scrutiny *scrutiny)
{
    if (scrutiny->request.one.checking)
        return scrutiny->one->problem == 0;
    return scrutiny->duty == EXAM_AFRESH ||
           (scrutiny->duty == EXAM_THOROUGH &&
            scrutiny->worker->renewal_seconds < BEARABLE_SECONDS) ||
           is_cheap_to_renew(scrutiny->worker, scrutiny->one);
}

/* A variant that has failed its exam may keep an answer to the other inputs for good. */
static json_t *ask_exam(const struct scrutiny *scrutiny)
{
    json_t *exam = ask(scrutiny, ASK_EXAMINE);
    if (reply_is_suspect(exam) && !reply_warns(exam, WARNING_LOOSE_VERIFY))
        worker_stop(scrutiny->worker);
    return exam;
}

/* If it is steady in a process that has never seen other inputs, it was those that it kept. */
static void explain_unsteadiness(struct scrutiny scrutiny, json_t *exam)
{
    if (scrutiny.request.one.reach == REACH_REAL_INPUTS ||
        !reply_warns(exam, WARNING_UNSTEADY_ANSWER))
        return;
    scrutiny.request.one.reach = REACH_REAL_INPUTS;
    json_t *again = ask_exam(&scrutiny);
    if (reply_is_ok(again) && !reply_is_suspect(again)) {
        reply_remove_warning(exam, WARNING_UNSTEADY_ANSWER);
        reply_add_warning(exam, WARNING_STALE_ANSWER);
    }
    json_decref(again);
}

static json_t *ask_boldest_exam(struct scrutiny *scrutiny)
{
    int *reach = &scrutiny->request.one.reach;
    for (*reach = rota_reach(scrutiny->rota, scrutiny->one);; ++*reach) {
        json_t *exam = ask_exam(scrutiny);
        if (!exam || reply_is_ok(exam) || *reach == REACH_REAL_INPUTS)
            return exam;
        if (reply_status(exam) == STATUS_TIMEOUT)
            rota_note_hang(scrutiny->rota, scrutiny->one, *reach);
        json_decref(exam);
    }
}

static bool examine(struct scrutiny *scrutiny, json_t *reply)
{
    if (wants_fresh_worker(scrutiny))
        worker_stop(scrutiny->worker);
    json_t *exam = ask_boldest_exam(scrutiny);
    if (!exam)
        return false;
    explain_unsteadiness(*scrutiny, exam);
    const bool has_cause = reply_is_suspect(reply);
    adopt_findings(reply, exam);
    if (reply_failed(exam) && reply_status(exam) != STATUS_TIMEOUT)
        reply_add_warning(reply, WARNING_UNSTEADY_ANSWER);
    if (has_cause)
        reply_remove_warning(reply, WARNING_UNSTEADY_ANSWER);
    if (reply_is_ok(exam))
        reply_put_scrutiny(reply,
                           scrutiny->request.one.reach == REACH_ANY_INPUTS ? "full" : "part");
    if (scrutiny->request.one.reach == REACH_REAL_INPUTS && !reply_is_suspect(reply))
        reply_add_warning(reply, WARNING_UNEXAMINED);
    json_decref(exam);
    return true;
}

static void weigh_host_time(json_t *reply, double operations)
{
    const double seconds = reply_seconds(reply);
    const double most_operations =
        isnan(operations) ? seconds / SHORTEST_OPERATION_SECONDS : operations;
    if (is_host_clock_fair(reply) &&
        reply_enqueue_seconds(reply) >
            fmax(seconds, HOST_SECONDS_A_CALL + HOST_SECONDS_AN_OPERATION * most_operations))
        reply_add_warning(reply, WARNING_HOST_WORK);
    if (operations >= FEWEST_TO_FILL_QUEUE)
        reply_remove_warning(reply, WARNING_SYNCHRONISES);
}

/* A call that cannot be traced costs a worker, so for its kernels alone that is tried only once. */
static bool wants_kernels(const struct scrutiny *scrutiny)
{
    return scrutiny->rota->plan && !scrutiny->request.one.is_rematch &&
           !rota_is_untraceable(scrutiny->rota, scrutiny->one);
}

static bool trace(struct scrutiny *scrutiny, json_t *reply, bool judges)
{
    const double seconds = reply_seconds(reply);
    const bool is_in_doubt =
        judges && (seconds < LONGEST_TRACED_SECONDS || reply_enqueue_seconds(reply) > seconds ||
                   reply_warns(reply, WARNING_SYNCHRONISES));
    if (!scrutiny->one->variant->gpu || !(is_in_doubt || wants_kernels(scrutiny)) ||
        reply_warns(reply, WARNING_OTHER_STREAM))
        return true;
    /* OpenCL cannot capture a call. */
    if (scrutiny->one->variant->backend == PERFLAB_OPENCL) {
        if (is_in_doubt)
            weigh_host_time(reply, NAN);
        return true;
    }
    json_t *traced = ask(scrutiny, ASK_TRACE);
    if (!traced)
        return false;
    adopt_kernels(reply, traced);
    if (isnan(reply_operations(traced)))
        rota_note_untraceable(scrutiny->rota, scrutiny->one);
    if (is_in_doubt) {
        scrutiny->request.one.strays = reply_warns(traced, WARNING_OTHER_STREAM);
        weigh_host_time(reply, reply_operations(traced));
    }
    json_decref(traced);
    return true;
}

/* A trial is judged only if it wins. */
static json_t *ask_trial(struct scrutiny scrutiny)
{
    scrutiny.patience = scrutiny.one->experiment->settings.timeout;
    json_t *reply = ask(&scrutiny, scrutiny.request.ask);
    if (!reply_is_ok(reply) || trace(&scrutiny, reply, false))
        return reply;
    json_decref(reply);
    return NULL;
}

static json_t *ask_with_duty(struct scrutiny scrutiny)
{
    struct exam_rota *rota = scrutiny.rota;
    const enum exam_duty duty = scrutiny.duty;
    const struct request request = scrutiny.request;
    const double timeout = scrutiny.patience = scrutiny.one->experiment->settings.timeout;
    const double start = seconds_now();
    json_t *reply = ask(&scrutiny, request.ask);
    const double measured = seconds_now();
    rota->measuring_seconds += measured - start;
    if (!reply_is_ok(reply))
        return reply;
    scrutiny.patience = fmin(LEAST_PATIENCE_SECONDS + PATIENCE_FACTOR * (measured - start),
                             MOST_TIMEOUTS * timeout);
    scrutiny.request.one.call_seconds = is_host_clock_fair(reply) ? reply_seconds(reply) : 0;
    scrutiny.request.one.answer = reply_answer(reply);
    scrutiny.request.one.checking = request.ask == ASK_AUDIT;
    reply_put_scrutiny(reply, "none");
    /* Outputs that are still being written would fail any provocation, and mislead. */
    const bool is_examined = duty != EXAM_NONE && !reply_warns(reply, WARNING_UNFINISHED);
    bool finished = !is_examined || examine(&scrutiny, reply);
    if (is_examined)
        rota->last_exam_seconds = seconds_now() - measured;
    if (duty == EXAM_IN_SPARE_TIME)
        rota->spare_exam_seconds += rota->last_exam_seconds;
    finished = finished && trace(&scrutiny, reply, true);
    if (finished && scrutiny.request.one.strays == request.one.strays)
        return reply;
    json_decref(reply);
    /* The events missed work on another stream, so the host's clock must time it again. */
    scrutiny.request = request;
    scrutiny.request.one.strays = true;
    return finished ? ask_with_duty(scrutiny) : NULL;
}

json_t *ask_and_scrutinise(struct worker *worker, const struct plan_case *one,
                           struct request request, struct exam_rota *rota)
{
    if (request.one.searching && !request.one.is_baseline)
        return ask_trial((struct scrutiny){worker, one, request, rota, EXAM_NONE, 0});
    const enum exam_duty duty = rota_next(rota, one, &request.one);
    request.one.thoroughly = duty >= EXAM_THOROUGH;
    return ask_with_duty((struct scrutiny){worker, one, request, rota, duty, 0});
}
