/* The requests that look at a case without running it. */
#include "worker/serve.h"

#include "protocol/reply.h"
#include "util/json.h"
#include "worker/engines/engines.h"
#include "worker/problem/buffers.h"
#include "worker/problem/kernels.h"

static struct problem *problem_for(const struct session *session,
                                   const struct case_request *request)
{
    const struct problem_spec spec = problem_spec_of(request);
    struct problem *problem = problem_new(session->loaded, &spec);
    problem->device = device_cpu();
    return problem;
}

/* A value that setup derives from its data is known only if it runs to its end. */
static bool open_guest(struct problem **problem, const struct session *session,
                       const perflab_variant *variant, const struct case_request *request,
                       enum guest_stage stage)
{
    const perflab_gpu gpu = {.capability = request->capability,
                             .multiprocessors = request->multiprocessors};
    for (int attempt = 0;; attempt++) {
        if (!(attempt ? problem_enter(*problem, device_cpu()) : problem_declare(*problem)))
            return false;
        (*problem)->tuning = request->tuning;
        (*problem)->searching = request->searching;
        (*problem)->c.threads = request->threads;
        const bool fine =
            guests_open(*problem, variant, starts_with(variant->name, "gpu/") ? &gpu : NULL, stage);
        (*problem)->has_mistaken_call = guest_has_mistaken_call((*problem)->prepared.guest);
        guest_free((*problem)->prepared.guest);
        (*problem)->prepared.guest = NULL;
        if (fine || attempt || !session->loaded->variant_count ||
            !strstr((*problem)->message, "unknown name"))
            return fine;
        problem_free(*problem);
        *problem = problem_for(session, request);
    }
}

static json_t *describe_buffers(const struct problem *problem)
{
    static const char *const roles[] = {
        [PERFLAB_INPUT] = "input",     [PERFLAB_OUTPUT] = "output",    [PERFLAB_IN_OUT] = "in-out",
        [PERFLAB_SCRATCH] = "scratch", [PERFLAB_GENERATED] = "output", [PERFLAB_ZEROED] = "zeroed"};
    json_t *rows = json_array();
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        if (!has_mirror(buffer))
            continue;
        json_t *row = json_object();
        put_text(row, "name", buffer->name);
        put_text(row, "type", type_name(buffer->seen.type));
        put_text(row, "role", roles[buffer->role]);
        put_number(row, "count", (double)buffer->seen.count);
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *serve_declare(struct session *session, const struct request *request)
{
    struct problem *problem = problem_for(session, &request->one);
    const perflab_variant *variant = loader_variant(session->loaded, request->one.variant);
    const bool is_guest = loader_is_guest(session->loaded, variant);
    const bool fine = is_guest ? open_guest(&problem, session, variant, &request->one, GUEST_NAMED)
                               : problem_declare(problem);
    json_t *reply = problem_reply(problem);
    put_flag(reply, "in_setup", !problem->tuning);
    if (fine)
        json_object_set_new(reply, "buffers", describe_buffers(problem));
    problem_free(problem);
    return reply;
}

static void compile_module(struct problem *problem, const perflab_variant *variant,
                           const struct case_request *request)
{
    struct compiled compiled = {0};
    problem->tuning = request->tuning;
    problem->searching = request->searching;
    kernels_compile(problem, variant, request->capability, &compiled);
    compiled_free(&compiled);
}

/* An experiment's `variants` may leave it out. NULL unless it is in error. */
static json_t *compile_reference(const struct session *session, struct case_request request)
{
    const perflab_variant *reference = session->loaded->reference;
    if (!reference || (starts_with(reference->name, "gpu/") &&
                       (!request.capability || reference->backend == PERFLAB_OPENCL)))
        return NULL;
    request.tuning = NULL;
    request.searching = false;
    struct problem *problem = problem_for(session, &request);
    json_t *reply = NULL;
    if (!open_guest(&problem, session, reference, &request, GUEST_COMPILED) &&
        problem->status == STATUS_ERROR) {
        char *message =
            format_text("the reference, %s, failed: %s", reference->name, problem->message);
        reply = reply_new(STATUS_ERROR, message);
        reply_put_in_setup(reply);
        put_flag(reply, "mistaken_call", problem->has_mistaken_call);
        free(message);
    }
    problem_free(problem);
    return reply;
}

json_t *serve_compile(struct session *session, const struct request *request)
{
    const perflab_variant *variant = loader_variant(session->loaded, request->one.variant);
    const bool needs_device = variant && variant->backend == PERFLAB_OPENCL;
    const perflab_gpu *device = needs_device ? opencl_open(request->one.gpu.index) : NULL;
    /* A device may take one process at a time, and the one that measures can compile too. */
    if (!variant || (needs_device && !device))
        return reply_new(STATUS_OK, "");
    struct problem *problem = problem_for(session, &request->one);
    if (loader_is_guest(session->loaded, variant)) {
        open_guest(&problem, session, variant, &request->one, GUEST_COMPILED);
    } else if (loader_module(session->loaded, variant).source) {
        problem->c.gpu = device;
        compile_module(problem, variant, &request->one);
    }
    json_t *reply = problem->status == STATUS_OK ? compile_reference(session, request->one) : NULL;
    if (!reply) {
        reply = problem_reply(problem);
        put_flag(reply, "mistaken_call", problem->has_mistaken_call);
    }
    put_code_identity(reply);
    problem_free(problem);
    return reply;
}
