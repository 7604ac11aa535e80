/* Which side of a buffer a variant works on, and moving data between the sides. */
#include "worker/problem/buffers.h"

#include "util/memory.h"
#include "worker/problem/pinning.h"

#include <math.h>

static bool runs_on_mirror(const struct problem *problem, const struct buffer *buffer)
{
    return problem->device->gpu && has_mirror(buffer);
}

const struct guarded *buffer_side(const struct problem *problem, const struct buffer *buffer)
{
    return runs_on_mirror(problem, buffer) ? &buffer->mirror : &buffer->host;
}

static bool copy_whole(struct problem *problem, const struct guarded *to,
                       const struct guarded *from)
{
    const struct device *device = to->device->gpu ? to->device : from->device;
    return device->copy(guard_data(to), guard_data(from), to->bytes) ||
           problem_device_failed(problem);
}

bool buffers_copy_to_symbols(struct problem *problem, bool of_inputs)
{
    for (size_t i = 0; i < problem->instance->symbol_count; i++) {
        const struct symbol_copy *copy = &problem->instance->symbols[i];
        const struct guarded *side = buffer_side(problem, copy->from);
        if ((copy->from->role == PERFLAB_INPUT) == of_inputs &&
            !problem->device->copy(copy->to, guard_data(side), side->bytes))
            return problem_device_failed(problem);
    }
    return true;
}

static bool refill(const struct device *device, const struct refill *scratch)
{
    return scratch->from ? device->copy(scratch->to.data, scratch->from, scratch->to.bytes)
                         : device->fill(scratch->to.data, 0, scratch->to.bytes);
}

bool buffers_reset(struct problem *problem)
{
    bool fine = problem_collect(problem);
    for (size_t i = 0; fine && i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const struct guarded *side = buffer_side(problem, buffer);
        if (is_zeroed(buffer))
            fine = side->device->fill(guard_data(side), 0, side->bytes);
        else if (buffer->role == PERFLAB_IN_OUT)
            fine = copy_whole(problem, side,
                              runs_on_mirror(problem, buffer) ? &buffer->initial_mirror
                                                              : &buffer->initial);
    }
    for (size_t i = 0; fine && i < problem->instance->refill_count; i++)
        fine = refill(problem->device, &problem->instance->refills[i]);
    return (fine || problem_device_failed(problem)) && buffers_copy_to_symbols(problem, false);
}

bool buffers_restore(struct problem *problem)
{
    return buffers_reset(problem) && problem_stage(problem);
}

bool problem_restore(void *problem)
{
    return buffers_restore(problem);
}

bool crosses_bus(const struct problem *problem, const struct buffer *buffer)
{
    return runs_on_mirror(problem, buffer) && !(buffer->flags & PERFLAB_RESIDENT) &&
           buffer->role != PERFLAB_GENERATED;
}

bool buffers_upload(struct problem *problem)
{
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const void *from = buffer->staging.to_upload ? buffer->staging.to_upload
                                                     : guard_data(upload_source(buffer));
        if (is_read(buffer) && crosses_bus(problem, buffer) &&
            !problem->device->copy(guard_data(&buffer->mirror), from, buffer->seen.bytes))
            return problem_device_failed(problem);
    }
    return true;
}

bool buffers_mirror_input(struct problem *problem, const struct buffer *buffer)
{
    pinning_renew_staging(buffer);
    return copy_whole(problem,
                      buffer->role == PERFLAB_IN_OUT ? &buffer->initial_mirror : &buffer->mirror,
                      upload_source(buffer));
}

bool buffers_download(struct problem *problem, bool timed)
{
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const bool wanted = timed ? crosses_bus(problem, buffer) : runs_on_mirror(problem, buffer);
        void *to = timed && buffer->staging.downloaded ? buffer->staging.downloaded
                                                       : guard_data(&buffer->host);
        if (is_written(buffer) && wanted &&
            !problem->device->copy(to, guard_data(&buffer->mirror), buffer->seen.bytes))
            return problem_device_failed(problem);
    }
    return true;
}

uint64_t buffers_transfer_bytes(const struct problem *problem)
{
    uint64_t total = 0;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        if (crosses_bus(problem, buffer))
            total += buffer->seen.bytes * (is_read(buffer) + is_written(buffer));
    }
    return total;
}

double buffers_copy_share(const struct problem *problem)
{
    double inputs = 0;
    double outputs = 0;
    double total = 0;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const double bytes =
            has_mirror(buffer) || !problem->device->gpu ? (double)buffer->seen.bytes : 0;
        inputs += buffer->role == PERFLAB_INPUT ? bytes : 0;
        outputs += is_output(buffer) ? bytes : 0;
        total += bytes * (is_read(buffer) + is_written(buffer));
    }
    return 2 * fmin(inputs, outputs) / total;
}

double buffers_written_share(const struct problem *problem)
{
    double written = 0;
    double touched = 0;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        if (buffer_side(problem, buffer)->device != problem->device)
            continue;
        written += is_written(buffer) ? (double)buffer->seen.bytes : 0;
        touched += is_written(buffer) || is_read(buffer) ? (double)buffer->seen.bytes : 0;
    }
    /* A problem may declare inputs that this call does not read. */
    if (problem->c.bytes > 0)
        touched = fmin(touched, problem->c.bytes);
    return written < touched ? written / touched : 1;
}

bool buffers_need_restoring(const struct problem *problem)
{
    for (size_t i = 0; i < problem->buffer_count; i++)
        if (problem->buffers[i]->role == PERFLAB_IN_OUT || is_zeroed(problem->buffers[i]))
            return true;
    return problem->instance->refill_count > 0 || is_staged(problem);
}

struct spans buffers_spans(const struct problem *problem, bool written_only)
{
    struct spans spans = {0};
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const struct guarded *side = buffer_side(problem, buffer);
        const bool is_reference = buffer->role == PERFLAB_SCRATCH && !has_mirror(buffer);
        if (side->device == problem->device && (written_only ? is_written(buffer) : !is_reference))
            *APPEND(spans.items, spans.count) = (struct span){guard_data(side), side->bytes};
    }
    for (size_t i = 0; !written_only && i < problem->instance->scratch_count; i++)
        *APPEND(spans.items, spans.count) = (struct span){
            guard_data(&problem->instance->scratch[i]), problem->instance->scratch[i].bytes};
    return spans;
}
