/* The requests that show a case to a tool. No time is taken in a worker that has served one. */
#include "worker/serve.h"

#include "protocol/reply.h"
#include "worker/check/poison.h"

typedef bool tool(const struct gpu_extension *gpu, const struct timed_work *work, json_t *figures);

static bool call(void *problem)
{
    return problem_run(problem);
}

static bool restore(void *problem)
{
    return buffers_restore(problem);
}

static bool use_tool(struct problem *problem, bool hot, tool *use, json_t *figures)
{
    const struct timed_work work = {.call = call,
                                    .context = problem,
                                    .evict_count = !hot,
                                    .written_share = buffers_written_share(problem),
                                    .restore = restore};
    return use(problem->device->gpu, &work, figures) || problem_device_failed(problem);
}

/* The case has been verified where it was timed. A first call lets a library load its kernels. */
static json_t *serve_again(struct session *session, const struct case_request *request, tool *use)
{
    json_t *figures = json_object();
    const bool fine = session_enter(session, request) && session_prepare(session, request, 0) &&
                      poison_outputs(session->problem) && problem_run(session->problem) &&
                      use_tool(session->problem, request->hot, use, figures);
    json_t *reply = session_close(session);
    if (fine)
        json_object_update(reply, figures);
    json_decref(figures);
    return reply;
}

static json_t *refuse(void)
{
    json_t *reply = reply_new(STATUS_SKIPPED, device_error());
    reply_put_lacks_tool(reply);
    return reply;
}

static bool take_timeline(const struct gpu_extension *gpu, const struct timed_work *work,
                          json_t *figures)
{
    struct kernel_tally kernels = {0};
    const bool fine = gpu->timeline(work, &kernels);
    if (fine)
        kernel_tally_put(&kernels, figures);
    kernel_tally_free(&kernels);
    return fine;
}

json_t *serve_timeline(struct session *session, const struct request *request)
{
    const struct device *device = device_gpu(request->one.gpu);
    return device && device->gpu->open_timeline()
               ? serve_again(session, &request->one, take_timeline)
               : refuse();
}

static bool count(const struct gpu_extension *gpu, const struct timed_work *work, json_t *figures)
{
    return gpu->count(work, figures);
}

json_t *serve_count(struct session *session, const struct request *request)
{
    const struct device *device = device_gpu(request->one.gpu);
    return device && device->gpu->open_counters(request->one.may_patch)
               ? serve_again(session, &request->one, count)
               : refuse();
}

static bool profile(const struct gpu_extension *gpu, const struct timed_work *work, json_t *figures)
{
    (void)figures;
    return gpu->profile(work);
}

json_t *serve_profile(struct session *session, const struct request *request)
{
    if (session_open(session, &request->one))
        use_tool(session->problem, request->one.hot, profile, NULL);
    return session_close(session);
}
