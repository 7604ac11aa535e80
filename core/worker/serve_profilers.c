/* The requests that show a case to a profiler. No time is taken in a worker that has served one. */
#include "worker/serve.h"

#include "protocol/reply.h"
#include "worker/check/poison.h"
#include "worker/device/backends.h"
#include "worker/engines/variant_library.h"
#include "worker/profile/cpu_profile.h"

static bool run_profiler(struct problem *problem, bool hot, enum profiler_kind kind,
                         json_t *figures)
{
    const struct timed_work work = {.call = problem_call,
                                    .context = problem,
                                    .evict_count = !hot,
                                    .written_share = buffers_written_share(problem),
                                    .restore = problem_restore,
                                    .source =
                                        loaded_module(problem->loaded, problem->c.variant).source};
    return problem->device->profilers[kind].run(&work, figures) || problem_device_failed(problem);
}

static json_t *close_with(struct session *session, bool fine, json_t *figures)
{
    json_t *reply = session_close(session);
    if (fine)
        json_object_update(reply, figures);
    json_decref(figures);
    return reply;
}

/* The case has been verified where it was timed. A first call lets a library load its kernels. */
static json_t *serve_again(struct session *session, const struct case_request *request,
                           enum profiler_kind kind)
{
    const struct device *device = device_gpu(request->gpu);
    if (!device || !device->profilers[kind].open(request)) {
        json_t *refusal = reply_new(STATUS_SKIPPED, device_error());
        reply_put_lacks_tool(refusal);
        return refusal;
    }
    json_t *figures = json_object();
    const bool fine = session_enter(session, request) && session_prepare(session, request, 0) &&
                      poison_outputs(session->problem) && problem_run(session->problem) &&
                      run_profiler(session->problem, request->hot, kind, figures);
    return close_with(session, fine, figures);
}

json_t *serve_sample(struct session *session, const struct request *request)
{
    libraries_keep_files();
    json_t *figures = json_object();
    const bool fine = session_enter(session, &request->one) &&
                      session_prepare(session, &request->one, 0) &&
                      profile_on_cpu(session->problem, &request->one, figures);
    return close_with(session, fine, figures);
}

json_t *serve_timeline(struct session *session, const struct request *request)
{
    return serve_again(session, &request->one, PROFILER_TIMELINE);
}

json_t *serve_count(struct session *session, const struct request *request)
{
    return serve_again(session, &request->one, PROFILER_COUNTERS);
}

json_t *serve_locate(struct session *session, const struct request *request)
{
    return serve_again(session, &request->one, PROFILER_LINES);
}

json_t *serve_profile(struct session *session, const struct request *request)
{
    libraries_keep_files();
    if (!session_open(session, &request->one))
        return session_close(session);
    if (session->problem->device->gpu)
        run_profiler(session->problem, request->one.hot, PROFILER_EXTERNAL, NULL);
    else
        show_to_perf(session->problem, &request->one, session->first_run_seconds);
    return session_close(session);
}
