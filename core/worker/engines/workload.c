#include "worker/engines/workload.h"

#include "protocol/elements.h"
#include "protocol/warning_codes.h"
#include "util/files.h"
#include "util/memory.h"
#include "worker/engines/answers.h"
#include "worker/engines/case_scope.h"
#include "worker/engines/comparison.h"
#include "worker/engines/kernelbench.h"
#include "worker/engines/workload_code.h"
#include "worker/engines/workload_inputs.h"
#include "worker/problem/buffers.h"
#include "worker/problem/numbers.h"

#include <math.h>
#include <stdlib.h>

static perflab_buffer *declare_beside(perflab_case *c, const char *what,
                                      const struct bound_buffer *buffer, perflab_type type)
{
    struct workload *workload = c->problem;
    return perflab_declare(c, arena_format(&workload->scope.arena, "%s %s", what, buffer->name),
                           type, buffer->buffer->count, PERFLAB_SCRATCH | PERFLAB_HOST_ONLY);
}

static void declare_buffers(perflab_case *c, struct workload *workload)
{
    const size_t count = workload->scope.spec->buffers.count;
    for (size_t i = 0; i < count; i++) {
        struct bound_buffer *buffer = workload->bound.data[i].buffer;
        buffer->buffer = perflab_declare(c, buffer->name, buffer->type, shape_count(&buffer->shape),
                                         buffer->declared->role);
        c->bytes += (double)buffer->buffer->bytes * (buffer->role == PERFLAB_IN_OUT ? 2 : 1);
    }
    for (size_t i = 0; i < count; i++) {
        const struct bound_data *data = &workload->bound.data[i];
        const struct bound_buffer *buffer = data->buffer;
        struct buffer *output = (struct buffer *)buffer->buffer;
        if (buffer->role == PERFLAB_INPUT)
            continue;
        output->answer_count = (uint64_t)data->answer_count * lanes_of(buffer->buffer);
        if (!spec_has_answers(workload->scope.spec) || !output->answer_count)
            continue;
        struct answer *answer = APPEND(workload->answers, workload->answer_count);
        *answer = (struct answer){
            data,
            buffer->buffer,
            .expected = declare_beside(c, "the reference for", buffer, buffer->buffer->type),
            .count = output->answer_count,
            .is_left_to_verify = data->tolerance == TOLERANCE_USUAL &&
                                 spec_mentions(workload->scope.spec, KEY_VERIFY, buffer->name),
            .is_read_by_verify = spec_mentions(
                workload->scope.spec, KEY_VERIFY,
                arena_format(&workload->scope.arena, "%s" EXPECTED_SUFFIX, buffer->name))};
        if (buffer->declared->role & PERFLAB_PARTLY_WRITTEN)
            output->mask = answer->mask = declare_beside(c, "the mask of", buffer, PERFLAB_U8);
    }
}

/* Indices that are fewer than the rows of a table cannot reach all of it. */
static bool may_touch_only_part(const struct workload *workload)
{
    const struct bound_data *data = workload->bound.data,
                            *end = data + workload->scope.spec->buffers.count;
    for (const struct bound_data *indices = data; indices < end; indices++) {
        const struct bound_buffer *own = indices->buffer;
        if (own->role != PERFLAB_INPUT || is_floating(own->type) || type_bytes(own->type) < 2 ||
            own->declared->fill != FILL_UNIFORM)
            continue;
        for (const struct bound_data *table = data; table < end; table++) {
            const struct shape *shape = &table->buffer->shape;
            const double rows = (double)shape->sizes[shape->is_column_major ? shape->rank - 1 : 0];
            if (table != indices && indices->fill_values[1] == rows &&
                (double)own->buffer->count < rows)
                return true;
        }
    }
    return false;
}

static perflab_status make_problem(perflab_case *c, struct workload *workload)
{
    case_scope_open(&workload->scope, c, &workload->diagnostics);
    const struct workload_spec *spec = workload->scope.spec;
    struct model_work model = {0};
    if (spec->problem && !problem_of(c)->checks_only_syntax)
        PERFLAB_TRY(kernelbench_declare(&workload->scope, c, &model));
    PERFLAB_TRY(case_scope_status(&workload->scope, c));
    workload->bound = bind_workload(&workload->scope);
    PERFLAB_TRY(case_scope_status(&workload->scope, c));
    declare_buffers(c, workload);
    c->flops = spec->flops ? workload->bound.flops : model.flops;
    c->items = workload->bound.items;
    c->bytes = isnan(workload->bound.bytes) ? c->bytes + model.weight_bytes : workload->bound.bytes;
    if (isnan(workload->bound.bytes) && may_touch_only_part(workload)) {
        perflab_warn(c, WARNING_UNKNOWN_BYTES);
        c->bytes = 0;
    }
    /* Only a request to compile gets no memory, and it should find mistakes here too. */
    if (problem_of(c)->compiles_only)
        PERFLAB_TRY(workload_code_open(c, OPEN_COMPILED));
    PERFLAB_TRY(perflab_allocate(c));
    PERFLAB_TRY(workload_code_open(c, OPEN_LOADED));
    PERFLAB_TRY(workload_fill(c));
    return answers_gather(c);
}

static void teardown(perflab_case *c)
{
    struct workload *workload = c->problem;
    workload_code_free(workload);
    scope_free(&workload->scope);
    for (size_t i = 0; i < workload->answer_count; i++)
        tolerance_free(&workload->answers[i].model);
    free(workload->answers);
}

static perflab_status setup(perflab_case *c)
{
    struct workload *workload = c->problem = perflab_keep(c, sizeof *workload);
    const perflab_status status = make_problem(c, workload);
    if (status != PERFLAB_OK)
        teardown(c);
    return status;
}

static void fit_default_tolerances(struct workload *workload)
{
    const struct workload_spec *spec = workload->scope.spec;
    perflab_buffer *inputs = allocate_zeroed(spec->buffers.count, sizeof *inputs);
    size_t count = 0;
    bool has_floating_input = false;
    workload->can_repeat_reference = spec->reference || spec->command.count;
    for (size_t i = 0; i < spec->buffers.count; i++) {
        const struct bound_buffer *buffer = workload->bound.data[i].buffer;
        workload->can_repeat_reference &=
            buffer->declared->fill != FILL_COMMAND && !buffer->declared->expect;
        if (buffer->role != PERFLAB_INPUT && buffer->role != PERFLAB_IN_OUT)
            continue;
        inputs[count++] = starting_values(buffer->buffer);
        has_floating_input |= is_floating(buffer->type);
    }
    for (struct answer *answer = workload->answers;
         answer < workload->answers + workload->answer_count; answer++) {
        if (answer->data->tolerance != TOLERANCE_USUAL || answer->is_left_to_verify ||
            !is_floating(answer->output->type))
            continue;
        for (size_t i = 0; i < count; i++)
            answer->is_rearrangement |= is_rearrangement_of(answer->expected, &inputs[i]);
        if (answer->is_rearrangement)
            continue;
        answer->model = (struct tolerance_model){
            .expected = answer->expected,
            .mask = answer->mask ? answer->mask->host : NULL,
            .count = answer->count,
            .is_complex = lanes_of(answer->output) > 1,
            .rms = answer->rms,
            .can_measure_sensitivity = workload->can_repeat_reference && has_floating_input};
        tolerance_fit(&answer->model, inputs, count);
    }
    free(inputs);
}

perflab_status workload_accept_answers(perflab_case *c, const char *origin)
{
    struct workload *workload = c->problem;
    for (size_t i = 0; i < workload->answer_count; i++) {
        struct answer *answer = &workload->answers[i];
        const char *name = answer->data->buffer->name;
        const struct answer_summary summary = summarise_answer(answer);
        if (summary.first_nan != UINT64_MAX)
            return perflab_fail(
                c,
                "%s has a NaN at %s%s; if that is right, declare %s "
                "partly-written or may-be-nan",
                origin, name, element_name((struct buffer *)answer->output, summary.first_nan).text,
                name);
        if (!summary.compared)
            return perflab_fail(c, "%s leaves nothing in %s to compare", origin, name);
        answer->rms = summary.rms;
        answer->fingerprint = fingerprint_of(answer, answer->expected);
    }
    fit_default_tolerances(workload);
    workload->has_answers = true;
    return PERFLAB_OK;
}

/* The outputs that the statements mention get their verdict, so that a message can name one. */
static perflab_status run_own_verify(perflab_case *c, perflab_verdict *verdict)
{
    struct workload *workload = c->problem;
    const struct place place = workload->scope.spec->host_code->statements[KEY_VERIFY]->place;
    PERFLAB_TRY(workload_code_verify(c, &verdict->error));
    verdict->tolerance = workload->bound.max_error;
    workload->has_failed_own_verify = !(fabs(verdict->error) <= verdict->tolerance);
    for (size_t i = 0; i < workload->scope.spec->buffers.count; i++) {
        struct buffer *buffer = problem_of(c)->buffers[i];
        if (!is_written(buffer) || !spec_mentions(workload->scope.spec, KEY_VERIFY, buffer->name))
            continue;
        perflab_judge(c, &buffer->seen, verdict->error, verdict->tolerance);
        free(buffer->explanation);
        buffer->explanation =
            format_text("The error comes from verify (%s:%d), and the tolerance from max-error",
                        place.file, place.line);
    }
    return PERFLAB_OK;
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    const struct workload *workload = c->problem;
    verdict->coverage = PERFLAB_FULL;
    if (!workload->has_answers) {
        verdict->error = verdict->tolerance = 0;
        return PERFLAB_OK;
    }
    if (spec_has_key(workload->scope.spec, KEY_VERIFY)) {
        verdict->coverage = PERFLAB_IDENTITY;
        PERFLAB_TRY(run_own_verify(c, verdict));
    }
    for (size_t i = 0; i < workload->answer_count; i++)
        if (!workload->answers[i].is_left_to_verify)
            judge_output(c, &workload->answers[i]);
    return PERFLAB_OK;
}

perflab_plugin workload_plugin(const char *name)
{
    return (perflab_plugin){PERFLAB_PLUGIN_HEADER, .name = name, .setup = setup, .verify = verify,
                            .teardown = teardown};
}
