#include "worker/session.h"

#include "protocol/reply.h"
#include "util/clock.h"
#include "util/json.h"
#include "worker/device/compiler.h"
#include "worker/device/threads.h"
#include "worker/services.h"
#include "worker/verify.h"

struct problem_spec problem_spec_of(const struct case_request *request)
{
    return (struct problem_spec){
        .params = request->params, .seed = request->seed, .max_memory = request->max_memory};
}

/* True if an earlier case has loaded what this variant needs. */
static bool note_use(struct session *session, const perflab_variant *variant)
{
    const char *used = variant->library ? variant->library : variant->name;
    const bool before = names_find(&session->warmed, used) >= 0;
    if (!before)
        names_add(&session->warmed, used);
    return before;
}

static bool make_first_call(struct session *session)
{
    struct problem *problem = session->problem;
    const struct device *device = problem->device;
    if (!device->gpu)
        threads_settle();
    if (!device->wait())
        return problem_device_failed(problem);
    const double prepare_start = seconds_now();
    const bool prepared = problem_prepare(problem) && device->wait();
    const double prepare_seconds = seconds_now() - prepare_start;
    /* Only now, because a planner may have used the outputs. */
    if (!prepared || !verify_poison(problem))
        return problem_device_failed(problem);
    const double run_start = seconds_now();
    const bool ran = problem->searching ? problem_run(problem) && device->wait()
                                        : run_with_transfers(problem, true);
    session->first_run_seconds = seconds_now() - run_start;
    session->first_call_seconds = prepare_seconds + session->first_run_seconds;
    session->warm_start =
        note_use(session, problem->c.variant) || problem->c.warm_start || problem->searching;
    return ran || problem_device_failed(problem);
}

void session_drop_other_problem(struct session *session, const struct case_request *request)
{
    const struct problem_spec wanted = problem_spec_of(request);
    if (!problem_matches(session->problem, &wanted)) {
        problem_free(session->problem);
        session->problem = NULL;
    }
}

bool session_open(struct session *session, const struct case_request *request)
{
    session_drop_other_problem(session, request);
    if (!session->problem) {
        const struct problem_spec wanted = problem_spec_of(request);
        session->problem = problem_new(session->loaded, &wanted);
    }
    struct problem *problem = session->problem;
    session->verdict = (perflab_verdict){0};
    const struct variant_spec spec = {.variant = loader_variant(session->loaded, request->variant),
                                      .tuning = request->tuning,
                                      .threads = request->threads,
                                      .searching = request->searching};
    problem_clear_status(problem);
    if (!spec.variant)
        return problem_stop(problem, STATUS_ERROR, "the plugin no longer has this variant");
    const struct device *device =
        starts_with(spec.variant->name, "gpu/") ? device_gpu(request->gpu_index) : device_cpu();
    /* The supervisor asks only for a GPU that it has seen work. */
    if (!device)
        return problem_device_failed(problem);
    if (!problem_enter(problem, device) || !verify_rearm(problem, 0))
        return false;
    problem_choose(problem, &spec);
    return make_first_call(session) && verify_judge(problem, &session->verdict);
}

bool session_verify_again(struct session *session)
{
    struct problem *problem = session->problem;
    return verify_rearm(problem, 1) && verify_poison(problem) && problem_run(problem) &&
           session_judge_again(session);
}

bool session_judge_again(struct session *session)
{
    struct problem *problem = session->problem;
    perflab_verdict again;
    const bool right = verify_judge(problem, &again);
    if (again.coverage && !(again.error <= session->verdict.error))
        session->verdict = again;
    if (problem->status == STATUS_WRONG) {
        char *message = format_text("right on its first call, but later: %s", problem->message);
        free(problem->message);
        problem->message = message;
    }
    return right;
}

json_t *problem_reply(const struct problem *problem)
{
    json_t *reply = reply_new(problem->status, problem->message);
    json_object_set_new(reply, "warnings", json_deep_copy(problem->warnings));
    return reply;
}

json_t *session_close(struct session *session)
{
    static const char *const coverages[] = {
        [PERFLAB_FULL] = "full", [PERFLAB_IDENTITY] = "identity", [PERFLAB_SAMPLED] = "sampled"};
    struct problem *problem = session->problem;
    stopwatch_free(&session->watch);
    const bool in_setup = !problem->c.variant;
    /* After a failure this worker is about to be ended, and its state cannot be trusted. */
    if (problem->status == STATUS_OK || problem->status == STATUS_SKIPPED)
        problem_release(problem);
    json_t *reply = problem_reply(problem);
    put_flag(reply, "in_setup", in_setup);
    const perflab_coverage coverage = session->verdict.coverage;
    if (coverage >= PERFLAB_FULL && coverage <= PERFLAB_SAMPLED) {
        put_number(reply, "error", session->verdict.error);
        put_number(reply, "tolerance", session->verdict.tolerance);
        put_text(reply, "coverage", coverages[coverage]);
    }
    if (compiler_version())
        put_text(services_libraries(), "NVRTC", compiler_version());
    json_object_set(reply, "libraries", services_libraries());
    return reply;
}
