#include "supervisor/scrutiny.h"

#include "protocol/warning_codes.h"
#include "results/ceiling.h"
#include "supervisor/findings.h"
#include "supervisor/machine_failure.h"
#include "util/clock.h"

#include <math.h>

#define CHEAP_SECONDS 0.02
#define CHEAP_SHARE 0.05 /* of max-time */

/* Other inputs may keep a loop from ending, so a check is given up far sooner than a case. The
 * worker limits each call's processor time; this end also limits a call that only waits. */
#define LEAST_CALL_SECONDS 1.0
#define CALL_FACTOR 100.0
#define LEAST_PATIENCE_SECONDS 10.0
#define PATIENCE_FACTOR 20.0
#define MOST_TIMEOUTS 4.0

#define LARGE_PROBLEM_BYTES 32e6

/* The stopwatch finds stray work that outlasts the stream by 1% of this. */
#define LONGEST_TRACED_SECONDS 5e-3

/* Generous for what the host needs to enqueue a call, and each launch or copy in it. */
#define HOST_SECONDS_A_CALL 80e-6
#define HOST_SECONDS_AN_OPERATION 20e-6
#define SHORTEST_OPERATION_SECONDS 1.5e-6

enum {
    /* Fewer cannot fill the driver's queue, which blocks behind the gate as waiting does. */
    FEWEST_TO_FILL_QUEUE = 256,
    TERM_TEST_CALLS = 32
};

/* Beside the values of enum perturbation_level. */
enum check {
    CHECK_TRACE = -1,
    CHECK_TERMS = -2
};

struct scrutiny {
    struct worker *worker;
    const struct plan_case *one;
    struct request request;
    struct exam_history *history;
    double patience;
};

void exam_history_free(struct exam_history *history)
{
    map_free(&history->failed_checks);
    map_free(&history->verifications);
}

static char *check_key(const struct plan_case *one, int check)
{
    return format_text("%s\n%s\n%d", one->experiment->plugin->name, one->variant->name, check);
}

static bool has_failed(const struct scrutiny *scrutiny, int check)
{
    char *key = check_key(scrutiny->one, check);
    const bool found = map_get(&scrutiny->history->failed_checks, key);
    free(key);
    return found;
}

static void note_failure(const struct scrutiny *scrutiny, int check)
{
    char *key = check_key(scrutiny->one, check);
    map_put(&scrutiny->history->failed_checks, key, scrutiny->one);
    free(key);
}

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
 * start one for each without cause. */
static bool wants_fresh_worker(const struct scrutiny *scrutiny, const json_t *reply)
{
    return reply_changed_statics(reply) ||
           (scrutiny->request.one.perturbation.is_small_case
                ? scrutiny->one->problem == 0
                : is_cheap_to_renew(scrutiny->worker, scrutiny->one));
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
    if (scrutiny.request.one.perturbation.level == LEVEL_REAL_INPUTS ||
        !reply_warns(exam, WARNING_UNSTEADY_ANSWER))
        return;
    scrutiny.request.one.perturbation.level = LEVEL_REAL_INPUTS;
    json_t *again = ask_exam(&scrutiny);
    if (reply_is_ok(again) && !reply_is_suspect(again)) {
        reply_remove_warning(exam, WARNING_UNSTEADY_ANSWER);
        reply_add_warning(exam, WARNING_STALE_ANSWER);
    }
    json_decref(again);
}

static json_t *ask_boldest_exam(struct scrutiny *scrutiny)
{
    int *reach = &scrutiny->request.one.perturbation.level;
    for (*reach = LEVEL_ANY_INPUTS;; ++*reach) {
        if (*reach < LEVEL_REAL_INPUTS && has_failed(scrutiny, *reach))
            continue;
        json_t *exam = ask_exam(scrutiny);
        if (!exam || reply_is_ok(exam) || failed_for_storage(exam) || *reach == LEVEL_REAL_INPUTS)
            return exam;
        if (reply_status(exam) == STATUS_TIMEOUT)
            note_failure(scrutiny, *reach);
        json_decref(exam);
    }
}

/* Whether verify passes spoiled answers is the same for all the cases of a problem that it verifies
 * in the same way. On a large problem the test costs more than the rest of the exam, so those of
 * one experiment share it until their tolerance has doubled. */
static char *verification_key(const struct scrutiny *scrutiny, const json_t *reply)
{
    const struct plan_case *one = scrutiny->one;
    const struct work work = work_read(reply);
    const size_t problem = work.bytes > LARGE_PROBLEM_BYTES ? SIZE_MAX : one->problem;
    return format_text("%s\n%s\n%zu %s %d", one->experiment->plugin->name, one->experiment->name,
                       problem, work.unit, ilogb(reply_tolerance(reply)));
}

static json_t *ask_exam_and_test_verify(struct scrutiny *scrutiny, const json_t *reply)
{
    char *key = verification_key(scrutiny, reply);
    scrutiny->request.one.perturbation.tests_verify =
        !map_get(&scrutiny->history->verifications, key);
    json_t *exam = ask_boldest_exam(scrutiny);
    if (reply_is_ok(exam) && !reply_is_suspect(exam) &&
        scrutiny->request.one.perturbation.level != LEVEL_REAL_INPUTS)
        map_put(&scrutiny->history->verifications, key, scrutiny->one);
    free(key);
    return exam;
}

/* Starting a GPU takes a second, so a worker that has one is spared for a CPU variant's exam, as
 * long as that finds nothing and has the memory for a second copy of the problem. */
static json_t *ask_exam_afresh(struct scrutiny *scrutiny, const json_t *reply)
{
    struct worker *own = scrutiny->worker, second = {0};
    if (!scrutiny->one->variant->gpu && isnan(own->renewal_seconds)) {
        scrutiny->worker = &second;
        json_t *exam = ask_exam_and_test_verify(scrutiny, reply);
        worker_stop(&second);
        scrutiny->worker = own;
        if (!exam || (reply_is_ok(exam) && !reply_is_suspect(exam)))
            return exam;
        json_decref(exam);
    }
    worker_stop(own);
    return ask_exam_and_test_verify(scrutiny, reply);
}

/* Takes `other` over. */
static void replace_reply(json_t *reply, json_t *other)
{
    json_object_clear(reply);
    json_object_update_new(reply, other);
}

static bool test_terms(struct scrutiny scrutiny, json_t *reply)
{
    scrutiny.request.one.perturbation.call_limit *= TERM_TEST_CALLS;
    json_t *tested = ask(&scrutiny, ASK_TEST_TERMS);
    const bool finished = tested;
    if (reply_failed(tested) &&
        (reply_status(tested) == STATUS_WRONG || failed_for_storage(tested))) {
        replace_reply(reply, tested);
        return true;
    }
    if (reply_failed(tested))
        note_failure(&scrutiny, CHECK_TERMS);
    json_decref(tested);
    return finished;
}

static bool examine(struct scrutiny *scrutiny, json_t *reply)
{
    json_t *exam = wants_fresh_worker(scrutiny, reply) ? ask_exam_afresh(scrutiny, reply)
                                                       : ask_exam_and_test_verify(scrutiny, reply);
    if (!exam)
        return false;
    if (failed_for_storage(exam)) {
        replace_reply(reply, exam);
        return true;
    }
    explain_unsteadiness(*scrutiny, exam);
    const bool has_cause = reply_is_suspect(reply);
    adopt_findings(reply, exam);
    if (reply_failed(exam) && reply_status(exam) != STATUS_TIMEOUT)
        reply_add_warning(reply, WARNING_UNSTEADY_ANSWER);
    if (has_cause)
        reply_remove_warning(reply, WARNING_UNSTEADY_ANSWER);
    if (reply_is_ok(exam))
        reply_put_scrutiny(
            reply, scrutiny->request.one.perturbation.level == LEVEL_ANY_INPUTS ? "full" : "part");
    if (scrutiny->request.one.perturbation.level == LEVEL_REAL_INPUTS && !reply_is_suspect(reply))
        reply_add_warning(reply, WARNING_UNEXAMINED);
    const bool has_reduction = reply_has_reduction(exam);
    json_decref(exam);
    return !has_reduction || reply_is_suspect(reply) || has_failed(scrutiny, CHECK_TERMS) ||
           test_terms(*scrutiny, reply);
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
    return scrutiny->history->lists_kernels && !scrutiny->request.one.timing.is_repeat &&
           !has_failed(scrutiny, CHECK_TRACE);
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
    if (!backend_info(scrutiny->one->variant->backend)->has_profilers) {
        if (is_in_doubt)
            weigh_host_time(reply, NAN);
        return true;
    }
    json_t *traced = ask(scrutiny, ASK_TRACE);
    if (!traced)
        return false;
    adopt_kernels(reply, traced);
    if (isnan(reply_operations(traced)))
        note_failure(scrutiny, CHECK_TRACE);
    if (is_in_doubt) {
        scrutiny->request.one.timing.works_off_stream = reply_warns(traced, WARNING_OTHER_STREAM);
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

static json_t *ask_and_examine(struct scrutiny scrutiny)
{
    const struct request request = scrutiny.request;
    const double timeout = scrutiny.patience = scrutiny.one->experiment->settings.timeout;
    const double start = seconds_now();
    json_t *reply = ask(&scrutiny, request.ask);
    if (!reply_is_ok(reply))
        return reply;
    scrutiny.patience = fmin(LEAST_PATIENCE_SECONDS + PATIENCE_FACTOR * (seconds_now() - start),
                             MOST_TIMEOUTS * timeout);
    struct perturbation_request *exam = &scrutiny.request.one.perturbation;
    exam->call_limit = LEAST_CALL_SECONDS + fmax(CALL_FACTOR * reply_seconds(reply),
                                                 PATIENCE_FACTOR * reply_first_run_seconds(reply));
    exam->call_seconds = is_host_clock_fair(reply) ? reply_seconds(reply) : 0;
    exam->answer = reply_answer(reply);
    exam->is_small_case = request.ask == ASK_AUDIT;
    reply_put_scrutiny(reply, "none");
    /* Outputs that are still being written would fail any provocation, and mislead. */
    const bool finished = (reply_warns(reply, WARNING_UNFINISHED) || examine(&scrutiny, reply)) &&
                          (!reply_is_ok(reply) || trace(&scrutiny, reply, true));
    if (finished &&
        scrutiny.request.one.timing.works_off_stream == request.one.timing.works_off_stream)
        return reply;
    json_decref(reply);
    /* The events missed work on another stream, so the host's clock must time it again. */
    scrutiny.request = request;
    scrutiny.request.one.timing.works_off_stream = true;
    return finished ? ask_and_examine(scrutiny) : NULL;
}

json_t *ask_and_scrutinise(struct worker *worker, const struct plan_case *one,
                           struct request request, struct exam_history *history)
{
    const struct scrutiny scrutiny = {worker, one, request, .history = history};
    return request.one.timing.is_brief && !request.one.timing.is_baseline
               ? ask_trial(scrutiny)
               : ask_and_examine(scrutiny);
}
