/* The requests that look at a case without running it. */
#include "worker/serve.h"

#include "protocol/reply.h"
#include "util/json.h"
#include "util/strbuf.h"
#include "worker/compile/command.h"
#include "worker/device/backends.h"
#include "worker/engines/engines.h"
#include "worker/problem/buffers.h"

#include <inttypes.h>

static struct problem *problem_for(const struct session *session,
                                   const struct case_request *request)
{
    const struct problem_spec spec = problem_spec_of(request);
    struct problem *problem = problem_new(session->loaded, &spec);
    problem->device = device_cpu();
    return problem;
}

/* Gives a new problem, with the outcome in its result. Setup runs only as far as the buffers'
 * declaration, unless the variant names a value that a plugin may derive from its data. */
static struct problem *open_variant(const struct session *session, const perflab_variant *variant,
                                    const struct case_request *request, enum open_depth depth,
                                    const perflab_gpu *open_device)
{
    const struct variant_choice choice = variant_choice_of(session->loaded, variant, request);
    const perflab_gpu chip = {.capability = request->capability,
                              .multiprocessors = request->multiprocessors};
    const perflab_gpu *gpu = variant && starts_with(variant->name, "gpu/") ? &chip : NULL;
    struct problem *problem = problem_for(session, request);
    /* A plugin's prelude is told of the device, and needs no setup. */
    const bool skips_setup = choice.engine->is_in_plugin && depth == OPEN_COMPILED;
    problem->compiles_only = depth == OPEN_COMPILED;
    const struct variant_spec *own = variant && !choice.engine->is_in_plugin ? variant->data : NULL;
    problem->checks_only_syntax = own && is_python(own) &&
                                  !(request->compiles_ahead && own->is_gpu &&
                                    text_equal(own->arrays, "torch") && !own->model);
    problem->c.gpu = skips_setup ? open_device : NULL;
    if (!(skips_setup || problem_declare(problem)) || !variant ||
        problem_open(problem, &choice, gpu, depth) || !problem->result.has_unknown_name ||
        !session->loaded->variant_count)
        return problem;
    problem_free(problem);
    problem = problem_for(session, request);
    /* Workers compile side by side, and each must see what memory the others have left. */
    const int lock = shared_lock_take("setup");
    const bool is_set_up = problem_enter(problem, device_cpu());
    shared_lock_release(lock);
    if (is_set_up)
        problem_open(problem, &choice, gpu, depth);
    return problem;
}

static void put_shape(json_t *row, const struct buffer *buffer)
{
    const uint64_t lanes = lanes_of(&buffer->seen);
    struct strbuf text = {0};
    if (buffer->rank < 2 && lanes == 1)
        return;
    strbuf_format(&text, "%s[%" PRIu64,
                  type_name(lanes > 1 ? complex_type(buffer->seen.type) : buffer->seen.type),
                  buffer->rank ? buffer->sizes[0] : buffer->seen.count / lanes);
    for (uint32_t i = 1; i < buffer->rank; i++)
        strbuf_format(&text, ", %" PRIu64, buffer->sizes[i]);
    strbuf_add(&text, buffer->flags & PERFLAB_COLUMN_MAJOR ? "] column-major" : "]");
    put_text(row, "shape", strbuf_text(&text));
    strbuf_free(&text);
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
        put_shape(row, buffer);
        json_array_append_new(rows, row);
    }
    return rows;
}

json_t *serve_declare(struct session *session, const struct request *request)
{
    const perflab_variant *variant = loaded_variant(session->loaded, request->one.variant);
    struct problem *problem = open_variant(session, variant, &request->one, OPEN_NAMES, NULL);
    json_t *reply = problem_reply(problem);
    put_flag(reply, "in_setup", !problem->variant.choice.engine);
    if (problem->result.status == STATUS_OK)
        json_object_set_new(reply, "buffers", describe_buffers(problem));
    problem_free(problem);
    return reply;
}

/* An experiment's `variants` may leave it out. NULL unless it is in error. */
static json_t *compile_reference(const struct session *session, struct case_request request)
{
    const perflab_variant *reference = session->loaded->reference;
    if (!reference ||
        (starts_with(reference->name, "gpu/") &&
         (!request.capability || backend_info(reference->backend)->compiles_in_driver)))
        return NULL;
    request.tuning = NULL;
    request.searching = request.compiles_ahead = false;
    struct problem *problem = open_variant(session, reference, &request, OPEN_COMPILED, NULL);
    json_t *reply = NULL;
    if (problem->result.status == STATUS_ERROR) {
        char *message =
            format_text("the reference, %s, failed: %s", reference->name, problem->result.message);
        reply = reply_new(STATUS_ERROR, message);
        reply_put_in_setup(reply);
        put_flag(reply, "mistaken_call", problem->result.has_mistaken_call);
        put_flag(reply, "faulty_statements", problem->result.has_faulty_statements);
        free(message);
    }
    problem_free(problem);
    return reply;
}

json_t *serve_compile(struct session *session, const struct request *request)
{
    const perflab_variant *variant = loaded_variant(session->loaded, request->one.variant);
    const bool needs_device = variant && backend_info(variant->backend)->compiles_in_driver;
    const perflab_gpu *device =
        needs_device && backends[variant->backend].open_to_compile
            ? backends[variant->backend].open_to_compile(request->one.gpu.index)
            : NULL;
    /* A device may take one process at a time, and the one that measures can compile too. */
    if (!variant || (needs_device && !device))
        return reply_new(STATUS_OK, "");
    struct problem *problem = open_variant(session, variant, &request->one, OPEN_COMPILED, device);
    json_t *reply =
        problem->result.status == STATUS_OK ? compile_reference(session, request->one) : NULL;
    if (!reply) {
        reply = problem_reply(problem);
        put_flag(reply, "mistaken_call", problem->result.has_mistaken_call);
        put_flag(reply, "faulty_statements", problem->result.has_faulty_statements);
    }
    put_code_identity(reply);
    problem_free(problem);
    return reply;
}
