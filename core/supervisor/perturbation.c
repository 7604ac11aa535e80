/* A case that has been measured and verified goes through these steps, each a request of its own:
 *
 *   1. The perturbation test, at the boldest level that the variant survives. A level that has hung
 *      once is not tried again for that variant.
 *   2. If it has a stage or a collect, or no input changes its answer, the test for untimed work.
 *      If it has a reduction, the test for dropped terms.
 *   3. On a GPU, a trace of one call. If that shows work on another stream, the case is measured
 *      again on the host's clock, and all the steps are repeated.
 *   4. For a KernelBench problem, one call on a second draw of the inputs, with both signs.
 *
 * These steps may harm the worker, so they only add warnings to the measured reply. There are two
 * exceptions: dropped terms or a failure on the second draw fail the case, and a failure of the
 * disk replaces the reply, so that the run stops. Every function here gives false or NULL only when
 * it is interrupted. */
#include "supervisor/perturbation.h"

#include "protocol/warning_codes.h"
#include "results/ceiling.h"
#include "spec/workload_spec.h"
#include "supervisor/isolation.h"
#include "supervisor/machine_failure.h"
#include "supervisor/profiler_results.h"
#include "supervisor/stream_rules.h"
#include "util/clock.h"

#include <inttypes.h>
#include <math.h>

/* Other inputs may keep a loop from ending, so a check is given up far sooner than a case. The
 * worker limits each call's processor time; this end also limits a call that only waits. */
#define LEAST_CALL_SECONDS 1.0
#define CALL_FACTOR 100.0
#define LEAST_PATIENCE_SECONDS 10.0
#define PATIENCE_FACTOR 20.0
#define MOST_TIMEOUTS 4.0

/* An experiment's problems above this size share one test for a loose verify. */
#define LARGE_PROBLEM_BYTES 32e6

enum {
    TERM_TEST_CALLS = 32
};

/* Beside the values of enum perturbation_level. */
enum check {
    CHECK_TRACE = -1,
    CHECK_TERMS = -2,
    CHECK_STAGING = -3
};

struct case_tests {
    struct worker *worker;
    const struct plan_case *one;
    struct request request;
    struct test_history *history;
    double patience;
};

void test_history_free(struct test_history *history)
{
    map_free(&history->failed_checks);
    map_free(&history->storing_plugins);
    map_free(&history->verifications);
}

static char *check_key(const struct plan_case *one, int check)
{
    return format_text("%s\n%s\n%d", one->experiment->plugin->name, one->variant->name, check);
}

static bool has_failed(const struct case_tests *tests, int check)
{
    char *key = check_key(tests->one, check);
    const bool found = map_get(&tests->history->failed_checks, key);
    free(key);
    return found;
}

static void note_failure(const struct case_tests *tests, int check)
{
    char *key = check_key(tests->one, check);
    map_put(&tests->history->failed_checks, key, tests->one);
    free(key);
}

static json_t *ask(const struct case_tests *tests, enum request_kind what)
{
    struct request request = tests->request;
    request.kind = what;
    return worker_ask(tests->worker, tests->one->experiment->plugin, &request, tests->patience);
}

static void adopt_suspicions(json_t *reply, const json_t *result)
{
    struct strings warnings = reply_warnings(result);
    for (size_t i = 0; i < warnings.count; i++)
        if (warning_makes_suspect(warnings.items[i]))
            reply_add_warning(reply, warnings.items[i]);
    strings_free(&warnings);
}

static json_t *ask_to_perturb(const struct case_tests *tests)
{
    json_t *result = ask(tests, REQUEST_PERTURB);
    if (test_taints_worker(result))
        worker_stop(tests->worker);
    return result;
}

/* If it is steady in a process that has never seen other inputs, it was those that it kept. */
static void explain_unsteadiness(struct case_tests tests, json_t *result)
{
    if (tests.request.one.perturbation.level == LEVEL_REAL_INPUTS ||
        !reply_warns(result, WARNING_UNSTEADY_ANSWER))
        return;
    tests.request.one.perturbation.level = LEVEL_REAL_INPUTS;
    json_t *again = ask_to_perturb(&tests);
    if (reply_is_ok(again) && !reply_is_suspect(again)) {
        reply_remove_warning(result, WARNING_UNSTEADY_ANSWER);
        reply_add_warning(result, WARNING_STALE_ANSWER);
    }
    json_decref(again);
    /* It now holds the answer to the real inputs, which the next case would not see it store. */
    worker_stop(tests.worker);
}

static json_t *ask_at_boldest_level(struct case_tests *tests)
{
    int *level = &tests->request.one.perturbation.level;
    for (*level = LEVEL_ANY_INPUTS;; ++*level) {
        if (*level < LEVEL_REAL_INPUTS && has_failed(tests, *level))
            continue;
        json_t *result = ask_to_perturb(tests);
        if (!result || reply_is_ok(result) || failed_for_storage(result) ||
            *level == LEVEL_REAL_INPUTS)
            return result;
        if (reply_status(result) == STATUS_TIMEOUT)
            note_failure(tests, *level);
        json_decref(result);
    }
}

/* Whether verify passes injected faults is the same for all the cases of a problem that it verifies
 * in the same way. On a large problem the test costs more than the rest of the tests, so those of
 * one experiment share it until their tolerance has doubled. A file's own verify may overlook a
 * NaN, and so be loose for one answer only. */
static char *verification_key(const struct case_tests *tests, const json_t *reply)
{
    const struct plan_case *one = tests->one;
    const struct work work = work_read(reply);
    const size_t problem = work.bytes > LARGE_PROBLEM_BYTES ? SIZE_MAX : one->problem;
    const struct workload_spec *spec = one->experiment->plugin->spec;
    const uint64_t answer = spec && spec_has_key(spec, KEY_VERIFY) ? reply_answer(reply) : 0;
    return format_text("%s\n%s\n%zu %s %d %" PRIu64, one->experiment->plugin->name,
                       one->experiment->name, problem, work.unit, ilogb(reply_tolerance(reply)),
                       answer);
}

static json_t *ask_with_fault_injection(struct case_tests *tests, const json_t *reply)
{
    char *key = verification_key(tests, reply);
    tests->request.one.perturbation.tests_verify = !map_get(&tests->history->verifications, key);
    json_t *result = ask_at_boldest_level(tests);
    if (reply_is_ok(result) && !reply_is_suspect(result) &&
        tests->request.one.perturbation.level != LEVEL_REAL_INPUTS)
        map_put(&tests->history->verifications, key, tests->one);
    free(key);
    return result;
}

/* Starting a GPU takes a second, so a worker that has one is spared for a CPU variant's test, as
 * long as that finds nothing and has the memory for a second copy of the problem. */
static json_t *ask_in_fresh_worker(struct case_tests *tests, const json_t *reply)
{
    struct worker *own = tests->worker, second = {0};
    if (!tests->one->variant->gpu && isnan(own->renewal_seconds)) {
        tests->worker = &second;
        json_t *result = ask_with_fault_injection(tests, reply);
        worker_stop(&second);
        tests->worker = own;
        if (!result || (reply_is_ok(result) && !reply_is_suspect(result)))
            return result;
        json_decref(result);
    }
    worker_stop(own);
    return ask_with_fault_injection(tests, reply);
}

/* Takes `other` over. */
static void replace_reply(json_t *reply, json_t *other)
{
    json_object_clear(reply);
    json_object_update_new(reply, other);
}

static bool test_terms(struct case_tests tests, json_t *reply)
{
    tests.request.one.perturbation.call_limit *= TERM_TEST_CALLS;
    json_t *tested = ask(&tests, REQUEST_TEST_TERMS);
    const bool finished = tested;
    if (reply_failed(tested) &&
        (reply_status(tested) == STATUS_WRONG || failed_for_storage(tested))) {
        replace_reply(reply, tested);
        return true;
    }
    if (reply_failed(tested))
        note_failure(&tests, CHECK_TERMS);
    json_decref(tested);
    return finished;
}

/* A sound variant may crash or hang when its call is left out, which shows nothing. */
static bool test_staging(struct case_tests tests, json_t *reply, bool has_fixed_answer)
{
    const struct variant_spec *spec = tests.one->variant->spec;
    if (!spec || !(has_staging(spec) || (has_fixed_answer && !tests.one->variant->gpu)) ||
        reply_is_suspect(reply) || has_failed(&tests, CHECK_STAGING))
        return true;
    tests.request.one.perturbation.call_seconds = reply_seconds(reply);
    tests.request.one.timing.verified_answer = reply_answer(reply);
    json_t *tested = ask(&tests, REQUEST_TEST_STAGING);
    const bool finished = tested;
    if (tested)
        adopt_suspicions(reply, tested);
    if (tested && reply_status(tested) == STATUS_TIMEOUT)
        note_failure(&tests, CHECK_STAGING);
    json_decref(tested);
    return finished;
}

static bool perturb(struct case_tests *tests, json_t *reply)
{
    const char *plugin = tests->one->experiment->plugin->name;
    const bool has_stored = map_get(&tests->history->storing_plugins, plugin);
    const bool is_small_case = tests->request.one.perturbation.is_small_case;
    json_t *result =
        test_needs_fresh_worker(tests->worker, tests->one, is_small_case, has_stored, reply)
            ? ask_in_fresh_worker(tests, reply)
            : ask_with_fault_injection(tests, reply);
    if (reply_changed_statics(result))
        map_put(&tests->history->storing_plugins, plugin, tests->one);
    if (!result)
        return false;
    if (failed_for_storage(result)) {
        replace_reply(reply, result);
        return true;
    }
    explain_unsteadiness(*tests, result);
    const bool has_cause = reply_is_suspect(reply);
    adopt_suspicions(reply, result);
    if (reply_failed(result) && reply_status(result) != STATUS_TIMEOUT)
        reply_add_warning(reply, WARNING_UNSTEADY_ANSWER);
    if (has_cause)
        reply_remove_warning(reply, WARNING_UNSTEADY_ANSWER);
    if (reply_is_ok(result))
        reply_put_scrutiny(
            reply, tests->request.one.perturbation.level == LEVEL_ANY_INPUTS ? "full" : "part");
    if (tests->request.one.perturbation.level == LEVEL_REAL_INPUTS && !reply_is_suspect(reply))
        reply_add_warning(reply, WARNING_UNEXAMINED);
    const bool has_reduction = reply_has_reduction(result);
    const bool has_fixed_answer = reply_has_fixed_answer(result);
    json_decref(result);
    return test_staging(*tests, reply, has_fixed_answer) &&
           (!has_reduction || reply_is_suspect(reply) || has_failed(tests, CHECK_TERMS) ||
            test_terms(*tests, reply));
}

/* A call that cannot be traced costs a worker, so for its kernels alone that is tried only once. */
static bool wants_kernels(const struct case_tests *tests)
{
    return tests->history->lists_kernels && !tests->request.one.timing.is_repeat &&
           !has_failed(tests, CHECK_TRACE);
}

static bool trace(struct case_tests *tests, json_t *reply, bool is_final)
{
    const bool is_in_doubt = is_final && needs_trace(reply);
    if (!tests->one->variant->gpu || !(is_in_doubt || wants_kernels(tests)) ||
        reply_warns(reply, WARNING_OTHER_STREAM))
        return true;
    if (!backend_info(tests->one->variant->backend)->has_profilers) {
        if (is_in_doubt)
            weigh_host_time(reply, NAN, false);
        return true;
    }
    json_t *traced = ask(tests, REQUEST_TRACE);
    if (!traced)
        return false;
    adopt_kernels(reply, traced);
    if (isnan(reply_operations(traced)))
        note_failure(tests, CHECK_TRACE);
    if (is_in_doubt) {
        tests->request.one.timing.works_off_stream = reply_warns(traced, WARNING_OTHER_STREAM);
        weigh_host_time(reply, reply_operations(traced), is_python(tests->one->variant->spec));
    }
    json_decref(traced);
    return true;
}

/* The public problems draw only positive numbers, for which doing nothing passes as a ReLU. */
static bool verify_signed_draw(struct case_tests tests, json_t *reply)
{
    const struct workload_spec *spec = tests.one->experiment->plugin->spec;
    if (!spec || !spec->problem)
        return true;
    tests.request.one.is_signed_draw = true;
    tests.request.one.timing.verified_answer = 0;
    tests.request.one.transfer_memory = TRANSFER_NONE;
    tests.patience = tests.one->experiment->settings.timeout;
    json_t *called = ask(&tests, REQUEST_CALL);
    if (!called)
        return false;
    const bool is_at_fault = reply_failed(called) && !reply_ended_in_setup(called);
    char *message =
        format_text("%s on a second set of inputs, which has negative values too: %s",
                    is_at_fault ? "it fails" : "it could not be verified", reply_message(called));
    if (failed_for_storage(called))
        replace_reply(reply, json_incref(called));
    else if (is_at_fault)
        replace_reply(reply, reply_new(reply_status(called), message));
    else if (!reply_is_ok(called))
        reply_add_warning(reply, message);
    free(message);
    json_decref(called);
    return true;
}

/* A trial is judged only if it wins. */
static json_t *ask_trial(struct case_tests tests)
{
    tests.patience = tests.one->experiment->settings.timeout;
    json_t *reply = ask(&tests, tests.request.kind);
    if (!reply_is_ok(reply) || trace(&tests, reply, false))
        return reply;
    json_decref(reply);
    return NULL;
}

static json_t *ask_in_full(struct case_tests tests)
{
    const struct request request = tests.request;
    const double timeout = tests.patience = tests.one->experiment->settings.timeout;
    const double start = seconds_now();
    json_t *reply = ask(&tests, request.kind);
    if (!reply_is_ok(reply))
        return reply;
    tests.patience = fmin(LEAST_PATIENCE_SECONDS + PATIENCE_FACTOR * (seconds_now() - start),
                          MOST_TIMEOUTS * timeout);
    struct perturbation_request *wanted = &tests.request.one.perturbation;
    wanted->call_limit =
        LEAST_CALL_SECONDS +
        fmax(CALL_FACTOR * reply_seconds(reply), PATIENCE_FACTOR * reply_first_run_seconds(reply));
    wanted->call_seconds = is_host_clock_fair(reply) ? reply_seconds(reply) : 0;
    wanted->answer = reply_answer(reply);
    wanted->is_small_case = request.kind == REQUEST_AUDIT;
    reply_put_scrutiny(reply, "none");
    /* Outputs that are still being written would fail any perturbation, and mislead. */
    const bool finished = (reply_warns(reply, WARNING_UNFINISHED) || perturb(&tests, reply)) &&
                          (!reply_is_ok(reply) || trace(&tests, reply, true));
    const bool has_missed_work =
        tests.request.one.timing.works_off_stream != request.one.timing.works_off_stream;
    if (finished && !has_missed_work && (!reply_is_ok(reply) || verify_signed_draw(tests, reply)))
        return reply;
    json_decref(reply);
    /* The events missed work on another stream, so the host's clock must time it again. */
    tests.request = request;
    tests.request.one.timing.works_off_stream = true;
    return finished && has_missed_work ? ask_in_full(tests) : NULL;
}

json_t *ask_and_test(struct worker *worker, const struct plan_case *one, struct request request,
                     struct test_history *history)
{
    const struct case_tests tests = {worker, one, request, .history = history};
    return request.one.timing.is_brief && !request.one.timing.is_baseline ? ask_trial(tests)
                                                                          : ask_in_full(tests);
}
