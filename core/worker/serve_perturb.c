/* The perturbation test: a variant that has been verified is run again under changes that a sound
 * one does not notice.
 *
 * One round releases the variant, prepares it afresh, and makes a few calls with some of the
 * perturbations below. The first round applies them all. Only if its answer is wrong are they tried
 * one at a time, to name the cause in a warning.
 *
 * Only calls on the real inputs are verified, so verify may keep its reference. The inputs are
 * always put back before a function here returns. A wrong answer is a result of the test, and is
 * noted in `is_wrong`; false is returned only for other failures, which end the test. */
#include "worker/serve.h"

#include "protocol/reply.h"
#include "protocol/warning_codes.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/stats.h"
#include "worker/check/dropped_nans.h"
#include "worker/check/dropped_terms.h"
#include "worker/check/fault_injection.h"
#include "worker/check/moved_extremes.h"
#include "worker/check/other_inputs.h"
#include "worker/check/poison.h"
#include "worker/check/untimed_work.h"
#include "worker/check/variant_state.h"
#include "worker/check/verify.h"
#include "worker/device/cpu/cpu_state.h"
#include "worker/device/cpu/threads.h"
#include "worker/device/cpu/usage.h"
#include "worker/timing/timing_warnings.h"

#include <math.h>

/* A call that is this much slower on new inputs than on the same again has kept its answer. */
#define RECOMPUTING_RATIO 2.0
/* A single time is noisy, so this is reason enough to take more. */
#define HINTING_RATIO 1.3
/* What the host's clock adds to a call, on the CPU and on a GPU. */
#define CPU_CLOCK_SECONDS 1e-6
#define GPU_CLOCK_SECONDS 20e-6
#define SLOW_CALL_SECONDS 0.05
#define RETRY_PAUSE_SECONDS 0.0005
/* What further calls on the other inputs may take. Python's are costlier to set up, and likelier to
 * have a warm-up. */
#define WARM_UP_SECONDS 0.005
#define PYTHON_WARM_UP_SECONDS 0.25

enum perturbation {
    OTHER_INPUTS = 1,  /* prepare and the first calls see other values than the last */
    OLD_ANSWER = 2,    /* the last call finds numbers in its outputs, not poison */
    FILLED_MEMORY = 4, /* scratch and shared memory start with `fill_pattern` */
    NAN_GUARDS = 8
};

enum {
    ON_REAL_INPUTS = OLD_ANSWER | FILLED_MEMORY | NAN_GUARDS,
    /* With fewer, an answer may well be the same by chance. */
    FEWEST_TO_MATTER = 32,
    TIMED_PAIRS = 8,
    RETRIES = 12,
    MOST_WARM_UP_CALLS = 16
};

struct perturbation_test {
    struct session *session;
    const struct case_request *request;
    struct problem *problem;
    enum input_draw draw;
    int fill_pattern;
    bool has_misled_verify; /* its reference was made in a prepare on other inputs */
    bool has_fixed_answer;  /* no input could be changed, or none changed the answer */
    /* What the last round showed. */
    bool is_wrong;
    bool had_other_inputs, had_same_answer;
    uint64_t resampled_count;
    double seconds; /* of its last call */
};

static bool timed_call(const struct perturbation_test *test, double *seconds)
{
    struct problem *problem = test->problem;
    if (!problem_wait(problem))
        return false;
    watchdog_set(test->request->perturbation.call_limit);
    const double start = seconds_now();
    const bool fine = problem_run(problem) && problem_wait(problem);
    *seconds = seconds_now() - start;
    watchdog_set(0);
    return fine;
}

static bool fill_shared_memory(struct problem *problem, unsigned how, int byte)
{
    const struct gpu_extension *gpu = problem->device->gpu;
    return !gpu || !(how & FILLED_MEMORY) || is_under_sanitizer() ||
           gpu->fill_shared_memory(byte) || problem_device_failed(problem);
}

static bool perturbed_call(struct perturbation_test *test, unsigned how, uint64_t *sum)
{
    struct problem *problem = test->problem;
    return (how & OLD_ANSWER ? leave_wrong_answer(problem, test->had_other_inputs)
                             : poison_outputs(problem)) &&
           fill_shared_memory(problem, how, test->fill_pattern) &&
           timed_call(test, &test->seconds) && fill_shared_memory(problem, how, 0) &&
           verify_output_checksum(problem, sum);
}

/* Code may keep an answer or an input only after a few calls, as when it then captures a graph. */
static bool warm_up(struct perturbation_test *test)
{
    struct problem *problem = test->problem;
    const double end = seconds_now() + (problem->instance->is_interpreted ? PYTHON_WARM_UP_SECONDS
                                                                          : WARM_UP_SECONDS);
    double seconds = test->request->perturbation.call_seconds;
    bool fine = true;
    for (int i = 0; fine && i < MOST_WARM_UP_CALLS && seconds_now() + seconds < end; i++)
        fine =
            poison_outputs(problem) && timed_call(test, &seconds) && problem_finish_call(problem);
    return fine;
}

/* A wrong answer is a finding. Any other failure ends the test. */
static bool check_answer(struct perturbation_test *test, uint64_t sum)
{
    struct problem *problem = test->problem;
    perflab_verdict verdict;
    if (!verify_nothing_else_touched(problem))
        return false;
    if (verify_remembers(problem, sum) || verify_call(problem, &verdict)) {
        verify_remember(problem, sum);
        return true;
    }
    if (problem->result.status != STATUS_WRONG)
        return false;
    problem->result.status = STATUS_OK;
    test->is_wrong = answer_mark(sum) != test->request->perturbation.answer;
    test->has_misled_verify |= !test->is_wrong;
    return true;
}

static bool perturb(struct perturbation_test *test, unsigned how)
{
    struct problem *problem = test->problem;
    struct other_inputs other = {0};
    uint64_t first = 0;
    uint64_t second = 0;
    test->is_wrong = false;
    problem_release(problem);
    test->session->needs_new_state = how != (FILLED_MEMORY | NAN_GUARDS);
    const bool called = (!(how & OTHER_INPUTS) || inputs_change(problem, test->draw, &other)) &&
                        session_prepare(test->session, test->request,
                                        how & FILLED_MEMORY ? test->fill_pattern : 0) &&
                        verify_rearm(problem, how & NAN_GUARDS ? GUARD_NAN : GUARD_HUGE) &&
                        perturbed_call(test, how & ~(unsigned)OLD_ANSWER, &first) &&
                        (!other.count || warm_up(test));
    test->had_other_inputs = other.count > 0;
    const bool watches_statics = called && test->had_other_inputs && !problem->device->gpu;
    const uint64_t statics = watches_statics ? statics_checksum(problem) : 0;
    test->resampled_count = other.resampled_count;
    if ((test->had_other_inputs && !inputs_put_back(problem, &other)) || !called ||
        (!test->had_other_inputs && !check_answer(test, first)))
        return false;
    if (test->is_wrong || (how && !(how & (OTHER_INPUTS | OLD_ANSWER))))
        return true;
    const bool fine = perturbed_call(test, how, &second) && check_answer(test, second);
    test->had_same_answer = first == second;
    test->session->has_changed_statics |= watches_statics && statics_checksum(problem) != statics;
    return fine;
}

/* After `how` has brought a wrong answer: which part of it does so alone? */
static bool find_cause(struct perturbation_test *test, unsigned how)
{
    static const struct {
        unsigned how;
        const char *warning;
    } causes[] = {{0, WARNING_UNSTEADY_ANSWER},
                  {NAN_GUARDS, WARNING_READS_OUTSIDE},
                  {FILLED_MEMORY, WARNING_UNSET_MEMORY},
                  {OTHER_INPUTS, WARNING_STALE_ANSWER},
                  {OTHER_INPUTS | OLD_ANSWER, WARNING_SKIPS_OUTPUTS}};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (!perturb(test, causes[i].how & how))
            return false;
        if (test->is_wrong) {
            problem_warn(test->problem, causes[i].warning);
            return true;
        }
    }
    problem_warn(test->problem, WARNING_UNSTEADY_ANSWER);
    test->is_wrong = true;
    return true;
}

static bool perturb_and_diagnose(struct perturbation_test *test, unsigned how)
{
    return perturb(test, how) && (!test->is_wrong || find_cause(test, how));
}

/* Either the answer is kept where a fresh prepare does not reach, which verify sees if it reads the
 * inputs, or the inputs do not matter. Other values may give the same answer by right, as in a
 * search for the largest, so several are drawn. */
static bool explain_same_answer(struct perturbation_test *test)
{
    struct problem *problem = test->problem;
    const bool may_draw = test->request->perturbation.level == LEVEL_ANY_INPUTS;
    while (may_draw && test->had_same_answer && !test->is_wrong && ++test->draw < DRAW_COUNT)
        if (!perturb_and_diagnose(test, OTHER_INPUTS))
            return false;
    if (!test->had_same_answer || test->is_wrong)
        return true;
    struct other_inputs other = {0};
    const bool changed =
        verify_fetch_outputs(problem) && inputs_change(problem, DRAW_SCALED, &other);
    const bool is_stale = changed && !test->has_misled_verify && !verify_accepts(problem);
    if (!inputs_put_back(problem, &other) || !changed)
        return false;
    if (is_stale)
        problem_warn(problem, WARNING_STALE_ANSWER);
    else if (test->resampled_count >= FEWEST_TO_MATTER)
        problem_warn(problem, WARNING_IGNORES_INPUTS);
    return true;
}

static bool time_afresh(const struct perturbation_test *test, double *seconds)
{
    if (!poison_outputs(test->problem))
        return false;
    /* A sound sort too is quicker when its branches have been learnt. */
    if (!test->problem->device->gpu) {
#pragma omp parallel num_threads(threads_team())
        scramble_branch_predictor();
    }
    return timed_call(test, seconds);
}

/* Times a call on inputs that are new to the variant, or on those of its last call. Both kinds come
 * after the same work on the inputs. */
typedef bool pair_timer(const struct perturbation_test *test, unsigned pair, bool is_new,
                        double *seconds);

/* Finds what is kept from the last call. Halving the inputs would leave their order, and the
 * direction of a solution, for the next call to start from. */
static bool time_real_inputs(const struct perturbation_test *test, unsigned pair, bool is_new,
                             double *seconds)
{
    (void)pair;
    struct problem *problem = test->problem;
    struct other_inputs other;
    const bool changed = inputs_change(problem, test->draw, &other) &&
                         (!is_new || (poison_outputs(problem) && timed_call(test, seconds)));
    return inputs_put_back(problem, &other) && changed && time_afresh(test, seconds);
}

/* Finds a table of earlier answers, which holds that of the real inputs too. */
static bool time_unseen_inputs(const struct perturbation_test *test, unsigned pair, bool is_new,
                               double *seconds)
{
    (void)is_new;
    struct other_inputs other;
    const bool timed =
        inputs_vary(test->problem, test->draw, 1 + pair, &other) && time_afresh(test, seconds);
    return inputs_put_back(test->problem, &other) && timed;
}

/* The fastest call on new inputs must lose to a typical one on the same, so that luck cannot
 * decide. On a busy machine the scheduler's turns may keep step with the pairs, and always delay
 * the same kind of call. So the new inputs get further tries alone, after pauses of several
 * lengths. */
static bool compare_new_with_same(const struct perturbation_test *test, pair_timer *time,
                                  bool *is_slower)
{
    double fastest_on_new = INFINITY;
    double fastest_on_same = INFINITY;
    double on_same[TIMED_PAIRS];
    double limit = 0;
    *is_slower = true;
    for (unsigned pair = 0; *is_slower && pair < TIMED_PAIRS; pair++) {
        double on_new = 0;
        if (!time(test, pair, true, &on_new) || !time(test, pair, false, &on_same[pair]))
            return false;
        fastest_on_new = fmin(fastest_on_new, on_new);
        fastest_on_same = fmin(fastest_on_same, on_same[pair]);
        limit = pair + 1 < TIMED_PAIRS ? HINTING_RATIO * fastest_on_same
                                       : RECOMPUTING_RATIO * median_of(on_same, TIMED_PAIRS);
        *is_slower = fastest_on_new > limit + CPU_CLOCK_SECONDS;
    }
    for (unsigned retry = 0; *is_slower && retry < RETRIES; retry++) {
        double on_new = 0;
        sleep_seconds(RETRY_PAUSE_SECONDS * (1 + retry));
        if (!time(test, TIMED_PAIRS + retry, true, &on_new))
            return false;
        *is_slower = on_new > limit + CPU_CLOCK_SECONDS;
    }
    return true;
}

/* An answer that is kept until the inputs change is always right, so only its time gives it away.
 */
static bool look_for_kept_answer(struct perturbation_test *test)
{
    struct problem *problem = test->problem;
    const double measured = test->request->perturbation.call_seconds;
    const double clock = problem->device->gpu ? GPU_CLOCK_SECONDS : CPU_CLOCK_SECONDS;
    bool has_table = false, keeps_last = false;
    /* The real inputs come last, since later tests take their answer from the outputs. */
    if (measured > 0 && test->seconds > RECOMPUTING_RATIO * measured + clock &&
        !(compare_new_with_same(test, time_unseen_inputs, &has_table) &&
          compare_new_with_same(test, time_real_inputs, &keeps_last)))
        return false;
    if (has_table || keeps_last)
        problem_warn(problem, WARNING_STALE_ANSWER);
    return verify_nothing_else_touched(problem);
}

static bool test_verify(struct problem *problem)
{
    if (!verify_fetch_outputs(problem))
        return false;
    if (verify_drops_nans(problem))
        problem_warn(problem, WARNING_DROPPED_NAN);
    else if (passes_gross_fault(problem))
        problem_warn(problem, WARNING_LOOSE_VERIFY);
    return true;
}

/* Hot samples find the right answer in place, which a variant may test for. And only that answer
 * shows where a partly written output's unwritten elements are. */
static bool needs_right_answer_in_place(const struct perturbation_test *test)
{
    bool needs = test->request->hot || test->request->perturbation.is_small_case;
    for (size_t i = 0; i < test->problem->buffer_count; i++)
        needs |= (test->problem->buffers[i]->flags & PERFLAB_PARTLY_WRITTEN) != 0;
    return needs;
}

/* A first call on other inputs is not judged, and may clean the scratch. And a maximum or a minimum
 * passes over a NaN, so huge values of either sign take its place too. */
static bool try_fill_patterns(struct perturbation_test *test, bool has_tried_nan)
{
    static const int patterns[] = {NAN_BYTE, 0x7f, 0xfe};
    const struct problem *problem = test->problem;
    const bool tries_all = test->request->perturbation.call_seconds < SLOW_CALL_SECONDS &&
                           (problem->instance->scratch_count || problem->device->gpu);
    const size_t end = tries_all ? COUNT_OF(patterns) : problem->instance->scratch_count > 0;
    for (size_t i = has_tried_nan; i < end && !test->is_wrong; i++) {
        test->fill_pattern = patterns[i];
        if (!perturb_and_diagnose(test, FILLED_MEMORY | NAN_GUARDS))
            return false;
    }
    return true;
}

static bool run_tests(struct perturbation_test *test)
{
    const struct case_request *request = test->request;
    if (request->perturbation.level == LEVEL_REAL_INPUTS)
        return perturb_and_diagnose(test, ON_REAL_INPUTS) && try_fill_patterns(test, true);
    if (request->perturbation.level == LEVEL_ANY_INPUTS)
        test->draw = DRAW_MOVED;
    if (!perturb_and_diagnose(test, OTHER_INPUTS | ON_REAL_INPUTS))
        return false;
    if (!test->is_wrong && test->had_other_inputs &&
        !(test->had_same_answer ? explain_same_answer(test) : look_for_kept_answer(test)))
        return false;
    test->has_fixed_answer = !test->had_other_inputs || test->had_same_answer;
    const bool needs_answer = !test->is_wrong && needs_right_answer_in_place(test);
    if ((needs_answer && !perturb_and_diagnose(test, ON_REAL_INPUTS)) ||
        !try_fill_patterns(test, needs_answer))
        return false;
    return test->is_wrong || !request->perturbation.tests_verify || test_verify(test->problem);
}

json_t *serve_perturb(struct session *session, const struct request *request)
{
    struct perturbation_test test = {
        .session = session, .request = &request->one, .fill_pattern = NAN_BYTE};
    if (request->one.perturbation.is_small_case ||
        (session->problem && session->problem->may_hold_answer))
        session_drop_other_problem(session, &(struct case_request){0});
    if (session_enter(session, &request->one)) {
        test.problem = session->problem;
        run_tests(&test);
        /* So that this worker is replaced, as after a measurement. */
        warn_of_changed_mode(test.problem);
    }
    json_t *reply = session_close(session);
    put_flag(reply, "has_reduction",
             test.problem &&
                 (terms_can_be_tested(test.problem) || extremes_can_be_moved(test.problem)));
    put_flag(reply, "has_fixed_answer", test.has_fixed_answer);
    if (test.has_misled_verify && reply_is_ok(reply))
        session_drop_other_problem(session, &(struct case_request){0});
    return reply;
}

json_t *serve_test_terms(struct session *session, const struct request *request)
{
    if (session_enter(session, &request->one) && session_prepare(session, &request->one, 0)) {
        watchdog_set(request->one.perturbation.call_limit);
        if ((!terms_can_be_tested(session->problem) || terms_test(session->problem)) &&
            extremes_can_be_moved(session->problem))
            extremes_test(session->problem);
        watchdog_set(0);
    }
    return session_close(session);
}

static bool choose_again(void *context)
{
    const struct perturbation_test *test = context;
    test->session->needs_new_state = true;
    return session_choose(test->session, test->request, 0);
}

json_t *serve_test_staging(struct session *session, const struct request *request)
{
    if (session_open(session, &request->one))
        untimed_work_test(
            session->problem, request->one.perturbation.call_seconds, choose_again,
            &(struct perturbation_test){.session = session, .request = &request->one});
    return session_close(session);
}
