/* Prepares a verified variant afresh and provokes it, in ways that a sound one does not notice.
 * Only calls on the real inputs are judged, so verify may keep its reference. */
#include "worker/serve.h"

#include "protocol/reply.h"
#include "protocol/warning_codes.h"
#include "util/clock.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/stats.h"
#include "worker/check/dropped_terms.h"
#include "worker/check/fault_injection.h"
#include "worker/check/other_inputs.h"
#include "worker/check/poison.h"
#include "worker/check/verify.h"
#include "worker/device/cpu/usage.h"
#include "worker/timing/timing_warnings.h"

#include <math.h>

/* A call that is this much slower on new inputs than on the same again has kept its answer. */
#define RECOMPUTING_RATIO 2.0
/* What the host's clock adds to a call, on the CPU and on a GPU. */
#define CPU_CLOCK_SECONDS 1e-6
#define GPU_CLOCK_SECONDS 20e-6
#define SLOW_CALL_SECONDS 0.05

enum provocation {
    OTHER_INPUTS = 1,  /* prepare and the first call see other values than the second */
    OLD_ANSWER = 2,    /* the second call finds numbers in its outputs, not poison */
    SOILED_MEMORY = 4, /* scratch and shared memory start with `soil` */
    NAN_GUARDS = 8
};

enum {
    ON_REAL_INPUTS = OLD_ANSWER | SOILED_MEMORY | NAN_GUARDS,
    /* With fewer, an answer may well be the same by chance. */
    FEWEST_TO_MATTER = 32,
    TIMED_PAIRS = 8
};

struct exam {
    struct session *session;
    const struct case_request *request;
    struct problem *problem;
    enum input_draw draw;
    int soil;
    bool has_misled_verify; /* its reference was made in a prepare on other inputs */
    /* What the last provocation showed. */
    bool is_wrong;
    bool had_other_inputs, had_same_answer;
    uint64_t resampled_count;
    double seconds; /* of its second call */
};

static bool timed_call(const struct exam *exam, double *seconds)
{
    struct problem *problem = exam->problem;
    if (!problem->device->wait())
        return problem_device_failed(problem);
    watchdog_set(exam->request->call_limit);
    const double start = seconds_now();
    const bool fine =
        problem_run(problem) && (problem->device->wait() || problem_device_failed(problem));
    *seconds = seconds_now() - start;
    watchdog_set(0);
    return fine;
}

static bool fill_shared_memory(struct problem *problem, unsigned how, int byte)
{
    const struct gpu_extension *gpu = problem->device->gpu;
    return !gpu || !(how & SOILED_MEMORY) || gpu->fill_shared_memory(byte) ||
           problem_device_failed(problem);
}

static bool provoked_call(struct exam *exam, unsigned how, uint64_t *sum)
{
    struct problem *problem = exam->problem;
    return (how & OLD_ANSWER ? leave_wrong_answer(problem, exam->had_other_inputs)
                             : poison_outputs(problem)) &&
           fill_shared_memory(problem, how, exam->soil) && timed_call(exam, &exam->seconds) &&
           fill_shared_memory(problem, how, 0) && verify_output_checksum(problem, sum);
}

/* A wrong answer is a finding. Any other failure ends the exam. */
static bool judge(struct exam *exam, uint64_t sum)
{
    struct problem *problem = exam->problem;
    perflab_verdict verdict;
    if (!verify_nothing_else_touched(problem))
        return false;
    if (verify_remembers(problem, sum) || verify_judge(problem, &verdict)) {
        verify_remember(problem, sum);
        return true;
    }
    if (problem->status != STATUS_WRONG)
        return false;
    problem->status = STATUS_OK;
    exam->is_wrong = answer_mark(sum) != exam->request->answer;
    exam->has_misled_verify |= !exam->is_wrong;
    return true;
}

static bool provoke(struct exam *exam, unsigned how)
{
    struct problem *problem = exam->problem;
    struct other_inputs other = {0};
    uint64_t first = 0;
    uint64_t second = 0;
    exam->is_wrong = false;
    problem_release(problem);
    const bool called =
        (!(how & OTHER_INPUTS) || inputs_change(problem, exam->draw, &other)) &&
        session_prepare(exam->session, exam->request, how & SOILED_MEMORY ? exam->soil : 0) &&
        verify_rearm(problem, how & NAN_GUARDS ? GUARD_NAN : GUARD_HUGE) &&
        provoked_call(exam, how & ~(unsigned)OLD_ANSWER, &first);
    exam->had_other_inputs = other.count > 0;
    exam->resampled_count = other.resampled_count;
    if ((exam->had_other_inputs && !inputs_put_back(problem, &other)) || !called ||
        (!exam->had_other_inputs && !judge(exam, first)))
        return false;
    if (exam->is_wrong || (how && !(how & (OTHER_INPUTS | OLD_ANSWER))))
        return true;
    const bool fine = provoked_call(exam, how, &second) && judge(exam, second);
    exam->had_same_answer = first == second;
    return fine;
}

/* After `how` has brought a wrong answer: which part of it does so alone? */
static bool find_cause(struct exam *exam, unsigned how)
{
    static const struct {
        unsigned how;
        const char *warning;
    } causes[] = {{0, WARNING_UNSTEADY_ANSWER},
                  {NAN_GUARDS, WARNING_READS_OUTSIDE},
                  {SOILED_MEMORY, WARNING_UNSET_MEMORY},
                  {OTHER_INPUTS, WARNING_STALE_ANSWER},
                  {OTHER_INPUTS | OLD_ANSWER, WARNING_SKIPS_OUTPUTS}};
    for (size_t i = 0; i < COUNT_OF(causes); i++) {
        if (!provoke(exam, causes[i].how & how))
            return false;
        if (exam->is_wrong) {
            problem_warn(exam->problem, causes[i].warning);
            return true;
        }
    }
    problem_warn(exam->problem, WARNING_UNSTEADY_ANSWER);
    exam->is_wrong = true;
    return true;
}

static bool provoke_and_diagnose(struct exam *exam, unsigned how)
{
    return provoke(exam, how) && (!exam->is_wrong || find_cause(exam, how));
}

/* Either the answer is kept where a fresh prepare does not reach, which verify sees if it reads the
 * inputs, or the inputs do not matter. Other values may give the same answer by right, as in a
 * search for the largest, so several are drawn. */
static bool explain_same_answer(struct exam *exam)
{
    struct problem *problem = exam->problem;
    const bool may_draw = exam->request->reach == REACH_ANY_INPUTS;
    while (may_draw && exam->had_same_answer && !exam->is_wrong && ++exam->draw < DRAW_COUNT)
        if (!provoke_and_diagnose(exam, OTHER_INPUTS))
            return false;
    if (!exam->had_same_answer || exam->is_wrong)
        return true;
    struct other_inputs other = {0};
    const bool changed =
        verify_fetch_outputs(problem) && inputs_change(problem, DRAW_SCALED, &other);
    const bool is_stale = changed && !exam->has_misled_verify && !verify_accepts(problem);
    if (!inputs_put_back(problem, &other) || !changed)
        return false;
    if (is_stale)
        problem_warn(problem, WARNING_STALE_ANSWER);
    else if (exam->resampled_count >= FEWEST_TO_MATTER)
        problem_warn(problem, WARNING_IGNORES_INPUTS);
    return true;
}

/* Both kinds of call come after the same work on the inputs. */
static bool time_after_change(const struct exam *exam, bool with_call_between, double *seconds)
{
    struct problem *problem = exam->problem;
    struct other_inputs other;
    const bool changed =
        inputs_change(problem, DRAW_SCALED, &other) &&
        (!with_call_between || (poison_outputs(problem) && timed_call(exam, seconds)));
    return inputs_put_back(problem, &other) && changed && poison_outputs(problem) &&
           timed_call(exam, seconds);
}

/* An answer that is kept until the inputs change is always right, so only its time gives it away.
 * The fastest call on new inputs must lose to a typical one on the same, so that luck cannot
 * decide. */
static bool look_for_kept_answer(struct exam *exam)
{
    struct problem *problem = exam->problem;
    const double measured = exam->request->call_seconds;
    const double clock = problem->device->gpu ? GPU_CLOCK_SECONDS : CPU_CLOCK_SECONDS;
    bool is_slower = measured > 0 && exam->seconds > RECOMPUTING_RATIO * measured + clock;
    double fastest_on_new = INFINITY;
    double fastest_on_same = INFINITY;
    double on_same[TIMED_PAIRS];
    for (int pair = 0; is_slower && pair < TIMED_PAIRS; pair++) {
        double on_new = 0;
        if (!time_after_change(exam, true, &on_new) ||
            !time_after_change(exam, false, &on_same[pair]))
            return false;
        fastest_on_new = fmin(fastest_on_new, on_new);
        fastest_on_same = fmin(fastest_on_same, on_same[pair]);
        const double rival =
            pair + 1 < TIMED_PAIRS ? fastest_on_same : median_of(on_same, TIMED_PAIRS);
        is_slower = fastest_on_new > RECOMPUTING_RATIO * rival + CPU_CLOCK_SECONDS;
    }
    if (is_slower)
        problem_warn(problem, WARNING_STALE_ANSWER);
    return verify_nothing_else_touched(problem);
}

static bool test_verify(struct problem *problem)
{
    if (!verify_fetch_outputs(problem))
        return false;
    if (passes_gross_fault(problem))
        problem_warn(problem, WARNING_LOOSE_VERIFY);
    return true;
}

/* Hot samples find the right answer in place, which a variant may test for. And only that answer
 * shows where a partly written output's holes are. */
static bool needs_right_answer_in_place(const struct exam *exam)
{
    bool needs = exam->request->hot || exam->request->checking;
    for (size_t i = 0; i < exam->problem->buffer_count; i++)
        needs |= (exam->problem->buffers[i]->flags & PERFLAB_PARTLY_WRITTEN) != 0;
    return needs;
}

/* A first call on other inputs is not judged, and may clean the scratch. And a maximum or a minimum
 * passes over a NaN, so huge values of either sign take its place too. */
static bool provoke_with_soils(struct exam *exam, bool has_tried_nan)
{
    static const int soils[] = {NAN_BYTE, 0x7f, 0xfe};
    const struct problem *problem = exam->problem;
    const bool tries_all = exam->request->call_seconds < SLOW_CALL_SECONDS &&
                           (problem->prepared.scratch_count || problem->device->gpu);
    const size_t end = tries_all ? COUNT_OF(soils) : problem->prepared.scratch_count > 0;
    for (size_t i = has_tried_nan; i < end && !exam->is_wrong; i++) {
        exam->soil = soils[i];
        if (!provoke_and_diagnose(exam, SOILED_MEMORY | NAN_GUARDS))
            return false;
    }
    return true;
}

static bool examine(struct exam *exam)
{
    const struct case_request *request = exam->request;
    if (request->reach == REACH_REAL_INPUTS)
        return provoke_and_diagnose(exam, ON_REAL_INPUTS) && provoke_with_soils(exam, true);
    if (request->reach == REACH_ANY_INPUTS)
        exam->draw = DRAW_MOVED;
    if (!provoke_and_diagnose(exam, OTHER_INPUTS | ON_REAL_INPUTS))
        return false;
    if (!exam->is_wrong && exam->had_other_inputs &&
        !(exam->had_same_answer ? explain_same_answer(exam) : look_for_kept_answer(exam)))
        return false;
    const bool needs_answer = !exam->is_wrong && needs_right_answer_in_place(exam);
    if ((needs_answer && !provoke_and_diagnose(exam, ON_REAL_INPUTS)) ||
        !provoke_with_soils(exam, needs_answer))
        return false;
    return exam->is_wrong || !request->tests_verify || test_verify(exam->problem);
}

json_t *serve_examine(struct session *session, const struct request *request)
{
    struct exam exam = {.session = session, .request = &request->one, .soil = NAN_BYTE};
    if (request->one.checking || (session->problem && session->problem->may_hold_answer))
        session_drop_other_problem(session, &(struct case_request){0});
    if (session_enter(session, &request->one)) {
        exam.problem = session->problem;
        examine(&exam);
        /* So that this worker is replaced, as after a measurement. */
        warn_of_changed_mode(exam.problem);
    }
    json_t *reply = session_close(session);
    put_flag(reply, "has_reduction", exam.problem && terms_can_be_tested(exam.problem));
    if (exam.has_misled_verify && reply_is_ok(reply))
        session_drop_other_problem(session, &(struct case_request){0});
    return reply;
}

json_t *serve_test_terms(struct session *session, const struct request *request)
{
    if (session_enter(session, &request->one) && session_prepare(session, &request->one, 0)) {
        watchdog_set(request->one.call_limit);
        terms_test(session->problem);
        watchdog_set(0);
    }
    return session_close(session);
}
