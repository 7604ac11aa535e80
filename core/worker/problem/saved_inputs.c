#include "worker/problem/saved_inputs.h"

#include "util/memory.h"
#include "worker/problem/buffers.h"

#include <stdlib.h>

struct saved_input {
    uint64_t sum;
    void *copy; /* not on a GPU, whose inputs can be uploaded again */
};

static uint64_t checksum_of(struct problem *problem, const struct guarded *side)
{
    uint64_t sum = 0;
    if (!side->device->checksum(guard_data(side), side->bytes, &sum))
        problem_device_failed(problem);
    return sum;
}

struct saved_input *inputs_save(struct problem *problem)
{
    struct saved_input *saved = allocate_zeroed(problem->buffer_count, sizeof *saved);
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct guarded *side = buffer_side(problem, problem->buffers[i]);
        if (problem->buffers[i]->role != PERFLAB_INPUT)
            continue;
        saved[i].sum = checksum_of(problem, side);
        if (!side->device->gpu)
            saved[i].copy = buffers_spare_copy(guard_data(side), side->bytes);
    }
    return saved;
}

void inputs_restore(struct problem *problem, struct saved_input *saved)
{
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const struct guarded *side = buffer_side(problem, buffer);
        if (buffer->role == PERFLAB_INPUT && checksum_of(problem, side) != saved[i].sum) {
            problem->instance->overwritten_input = buffer->name;
            if (side->device->gpu)
                buffers_mirror_input(problem, buffer);
            else if (saved[i].copy)
                side->device->copy(guard_data(side), saved[i].copy, side->bytes);
        }
        if (saved[i].copy)
            side->device->release(saved[i].copy, side->bytes);
    }
    free(saved);
}
