/* The requests that look into a case, and keep no time of it. */
#include "worker/serve.h"

#include "protocol/warning_codes.h"
#include "util/json.h"
#include "worker/check/fault_injection.h"
#include "worker/check/poison.h"
#include "worker/check/verify.h"
#include "worker/timing/extra_threads.h"
#include "worker/timing/timing_warnings.h"

/* Enough to show a helper thread, and the host's time for a call. */
#define BRIEF_SECONDS 0.005
#define MORE_CALLS_SECONDS 0.1

static bool time_briefly(struct session *session, const struct case_request *request,
                         json_t *figures)
{
    static const struct stopping_rule rule = {.min_time = BRIEF_SECONDS, .max_time = BRIEF_SECONDS};
    struct stopwatch *watch = &session->watch;
    if (!stopwatch_start(watch, &session->monitor, request, 0))
        return false;
    struct samples samples = {0};
    const struct processor_time start = processor_time_now();
    const bool fine = stopwatch_sample(watch, &rule, &samples) &&
                      warn_of_extra_threads(session->problem, processor_time_since(start)) &&
                      monitor_more_calls(&session->monitor, samples.min, MORE_CALLS_SECONDS);
    json_t *seconds = json_object();
    put_number(seconds, "median", samples.interval.median);
    json_object_set_new(figures, "seconds", seconds);
    put_number(figures, "enqueue_seconds", watch->enqueue_seconds);
    samples_free(&samples);
    return fine;
}

static void audit(struct session *session, const struct case_request *request, json_t *figures)
{
    struct problem *problem = session->problem;
    if (problem->c.flops + problem->c.bytes + problem->c.items == 0)
        problem_warn(problem,
                     "the workload declares no flops, bytes or items, so there will be no rates");
    if (!time_briefly(session, request, figures) || !session_verify_again(session))
        return;
    warn_of_changed_mode(problem);
    verify_rejects_small_faults(problem, session->monitor.verdict.coverage);
}

static json_t *close_with(struct session *session, json_t *figures)
{
    json_t *reply = session_close(session);
    json_object_update_new(reply, figures);
    return reply;
}

json_t *serve_audit(struct session *session, const struct request *request)
{
    json_t *figures = json_object();
    if (session_open(session, &request->one))
        audit(session, &request->one, figures);
    return close_with(session, figures);
}

json_t *serve_call(struct session *session, const struct request *request)
{
    session_open(session, &request->one);
    return session_close(session);
}

/* A real call comes first, since a library may load its kernels then. */
static void trace(struct problem *problem, json_t *figures)
{
    /* CUDA cannot capture its default stream. */
    if ((problem->c.variant->flags & PERFLAB_DEFAULT_STREAM) || !poison_outputs(problem) ||
        !problem_run(problem) || !poison_outputs(problem))
        return;
    size_t operations = 0;
    struct kernel_tally kernels = {0};
    const enum trace_result result = problem->device->gpu->trace(
        &(struct timed_work){.call = problem_call, .context = problem}, &operations, &kernels);
    if (kernels.list.is_known)
        kernel_tally_put(&kernels, figures);
    kernel_tally_free(&kernels);
    if (result == TRACE_UNJOINED)
        problem_warn(problem, WARNING_OTHER_STREAM);
    if (result == TRACE_COUNTED)
        put_integer(figures, "operations", (long long)operations);
    else
        problem->result.status = STATUS_ERROR;
}

json_t *serve_trace(struct session *session, const struct request *request)
{
    json_t *figures = json_object();
    if (session_enter(session, &request->one) && session_prepare(session, &request->one, 0)) {
        trace(session->problem, figures);
        warn_of_changed_mode(session->problem);
    }
    return close_with(session, figures);
}
