#include "worker/check/poison.h"

#include "worker/problem/buffers.h"

#include <string.h>

enum {
    MISPLACED_RUNS = 8
};

static bool poison(struct problem *problem, const struct buffer *buffer, int integer_poison)
{
    const struct guarded *side = buffer_side(problem, buffer);
    const int byte =
        is_floating(buffer->seen.type) ? element_type(buffer->seen.type)->poison : integer_poison;
    return side->device->fill(guard_data(side), byte, side->bytes);
}

bool poison_before_stage(struct problem *problem, int integer_poison)
{
    if (!problem_collect(problem))
        return false;
    for (size_t i = 0; i < problem->buffer_count; i++)
        if (is_poisoned(problem->buffers[i]) &&
            !poison(problem, problem->buffers[i], integer_poison))
            return problem_device_failed(problem);
    return buffers_reset(problem) && problem_wait(problem);
}

/* On the host's side. Unwritten elements stay unwritten, and answers stay answers. */
static void copy_unmasked(const struct buffer *buffer, uint64_t to, uint64_t from, uint64_t length)
{
    const uint64_t count = buffer->seen.count;
    const size_t size = type_bytes(buffer->seen.type);
    char *answers = buffer->seen.host;
    for (uint64_t step = 0; length > 0 && step < count; step++) {
        const bool lacks_target = holds_poison(buffer, to);
        const bool lacks_source = holds_poison(buffer, from);
        if (!lacks_target && !lacks_source) {
            memmove(answers + to * size, answers + from * size, size);
            length--;
        }
        /* Where only one is at an unwritten element, the other waits. */
        to = lacks_target || !lacks_source ? (to + 1) % count : to;
        from = lacks_source || !lacks_target ? (from + 1) % count : from;
    }
}

/* Spares the ends and the middle, where a variant would look to see whether it is done. */
static bool misplace(const struct guarded *side, const struct buffer *buffer)
{
    const uint64_t count = buffer->seen.count;
    const uint64_t length = count / 64 + 1;
    const size_t size = type_bytes(buffer->seen.type);
    const struct device *device = side->device;
    const bool has_mask = buffer->flags & PERFLAB_PARTLY_WRITTEN;
    const bool travels = has_mask && device->gpu;
    char *answers = guard_data(side);
    bool fine =
        !travels || (device->copy(buffer->seen.host, answers, side->bytes) && device->wait());
    for (uint64_t run = 0; fine && count > 2 && run < MISPLACED_RUNS; run++) {
        const uint64_t to = (count - 2) * (2 * run + 1) / MISPLACED_RUNS / 2 + 1;
        const uint64_t from = to < count / 2 ? to + count / 3 : to - count / 3;
        if (has_mask)
            copy_unmasked(buffer, to, from, length);
        else
            fine = device->copy(answers + to * size, answers + from * size, length * size);
    }
    return fine && (!travels || device->copy(answers, buffer->seen.host, side->bytes));
}

bool leave_wrong_answer(struct problem *problem, bool is_of_other_inputs)
{
    if (!problem_collect(problem))
        return false;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        if (!is_poisoned(buffer))
            continue;
        /* Other inputs may leave other elements unwritten. */
        const bool fine = is_of_other_inputs ? !(buffer->flags & PERFLAB_PARTLY_WRITTEN) ||
                                                   poison(problem, buffer, INTEGER_POISON)
                                             : misplace(buffer_side(problem, buffer), buffer);
        if (!fine)
            return problem_device_failed(problem);
    }
    return buffers_restore(problem) && problem_wait(problem);
}

bool poison_outputs(struct problem *problem)
{
    return poison_before_stage(problem, INTEGER_POISON) && problem_stage(problem);
}

bool call_on_poison(struct problem *problem, int integer_poison)
{
    problem_restore_threads(problem);
    return poison_before_stage(problem, integer_poison) && problem_stage(problem) &&
           problem_run(problem);
}

bool holds_byte(const struct buffer *buffer, uint64_t index, int byte)
{
    const size_t size = type_bytes(buffer->seen.type);
    const unsigned char *element = (const unsigned char *)buffer->seen.host + index * size;
    for (size_t i = 0; i < size; i++)
        if (element[i] != byte)
            return false;
    return true;
}

bool holds_poison(const struct buffer *buffer, uint64_t index)
{
    return is_poisoned(buffer) &&
           holds_byte(buffer, index, element_type(buffer->seen.type)->poison);
}

bool is_masked(const struct buffer *buffer, uint64_t index)
{
    return holds_poison(buffer, index) ||
           (buffer->mask && ((const unsigned char *)buffer->mask->host)[index]);
}
