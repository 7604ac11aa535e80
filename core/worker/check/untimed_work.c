/* From outside, a stage that computes before a call that copies looks like a stage that copies
 * before a call that computes. So beside leaving the call out, this looks for the answer itself in
 * the variant's memory, and compares times. */
#include "worker/check/untimed_work.h"

#include "protocol/warning_codes.h"
#include "util/memory.h"
#include "worker/check/other_inputs.h"
#include "worker/check/poison.h"
#include "worker/check/variant_state.h"
#include "worker/check/verify.h"
#include "worker/problem/buffers.h"

#include <malloc.h>
#include <stdlib.h>

/* Moving an element takes under this long, even through a transposition or a conversion; sorting
 * takes longer. The second is for allocating, or for waking a device. */
#define ELEMENT_SECONDS 30e-9
#define FIXED_SECONDS 100e-6

enum {
    PIECES = 8,
    PIECE_BYTES = 32,
    /* A piece with fewer different bytes might be any container's filling. */
    FEWEST_DIFFERENT_BYTES = 6
};

bool staging_takes_too_long(const struct problem *problem, double call_seconds)
{
    double read = 0, written = 0;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        read += is_read(buffer) ? (double)buffer->seen.count : 0;
        written += is_written(buffer) ? (double)buffer->seen.count : 0;
    }
    /* Stage may also clear a container for the answer. */
    const double to_stage = FIXED_SECONDS + ELEMENT_SECONDS * fmax(read, written);
    return problem->instance->stage_seconds > fmax(call_seconds, to_stage) ||
           problem->instance->collect_seconds >
               fmax(call_seconds, FIXED_SECONDS + ELEMENT_SECONDS * written);
}

/* Some bytes of the right answer. */
struct piece {
    unsigned char bytes[PIECE_BYTES];
    bool is_floating;
    size_t before, after; /* how often the variant's memory holds it, around a stage */
};

struct pieces {
    struct piece *items;
    size_t count;
};

static size_t count_in(struct span span, const unsigned char *bytes)
{
    size_t count = 0;
    const char *end = (const char *)span.data + span.bytes;
    for (const char *at = span.data; (at = memmem(at, (size_t)(end - at), bytes, PIECE_BYTES));
         at += PIECE_BYTES)
        count++;
    return count;
}

static bool is_telling(const struct problem *problem, const unsigned char *bytes)
{
    size_t different = 0;
    for (size_t i = 0; i < PIECE_BYTES; i++)
        different += !memchr(bytes, bytes[i], i);
    bool is_new = different >= FEWEST_DIFFERENT_BYTES;
    for (size_t i = 0; is_new && i < problem->buffer_count; i++) {
        const perflab_buffer values = starting_values(&problem->buffers[i]->seen);
        is_new =
            !is_read(problem->buffers[i]) || !memmem(values.host, values.bytes, bytes, PIECE_BYTES);
    }
    return is_new;
}

/* The outputs are on the host. */
static struct pieces pieces_of_answer(const struct problem *problem)
{
    struct pieces pieces = {0};
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const size_t size = type_bytes(buffer->seen.type), length = PIECE_BYTES / size;
        for (size_t p = 0; is_written(buffer) && buffer->answer_count >= length && p < PIECES;
             p++) {
            const uint64_t first = (buffer->answer_count - length) * (2 * p + 1) / PIECES / 2;
            const unsigned char *bytes = (const unsigned char *)buffer->seen.host + first * size;
            if (!is_telling(problem, bytes))
                continue;
            struct piece *piece = APPEND(pieces.items, pieces.count);
            memcpy(piece->bytes, bytes, PIECE_BYTES);
            piece->is_floating = is_floating(buffer->seen.type);
        }
    }
    return pieces;
}

/* On a GPU, that is only the buffers and the scratch. */
static struct spans memory_of_variant(struct problem *problem)
{
    struct spans spans = buffers_spans(problem, true);
    for (size_t i = 0; i < problem->instance->scratch_count; i++)
        *APPEND(spans.items, spans.count) = (struct span){
            guard_data(&problem->instance->scratch[i]), problem->instance->scratch[i].bytes};
    state_follow_staging(problem);
    footprint_resident(&problem->instance->footprint, &spans);
    return spans;
}

static bool count_pieces(struct problem *problem, struct pieces *pieces)
{
    const struct device *device = problem->device, *cpu = device_cpu();
    struct spans spans = memory_of_variant(problem);
    bool fine = true;
    for (size_t p = 0; p < pieces->count; p++) {
        pieces->items[p].before = pieces->items[p].after;
        pieces->items[p].after = 0;
    }
    for (size_t i = 0; fine && pieces->count && i < spans.count; i++) {
        struct span span = spans.items[i];
        if (device->gpu && !(span.data = span.bytes ? cpu->allocate(span.bytes) : NULL))
            continue;
        fine = !device->gpu ||
               (device->copy(span.data, spans.items[i].data, span.bytes) && device->wait());
        for (size_t p = 0; fine && p < pieces->count; p++)
            pieces->items[p].after += count_in(span, pieces->items[p].bytes);
        if (device->gpu)
            cpu->release(span.data, span.bytes);
    }
    free(spans.items);
    return fine || problem_device_failed(problem);
}

/* Stage may rightly start an answer of integers, such as labels that begin as their indices. */
static bool has_appeared(const struct pieces *pieces)
{
    size_t appeared = 0, floating = 0;
    for (const struct piece *piece = pieces->items; piece < pieces->items + pieces->count;
         piece++) {
        appeared += piece->after > piece->before;
        floating += piece->after > piece->before && piece->is_floating;
    }
    return floating >= 2 || (appeared > 0 && appeared == pieces->count);
}

static bool call(struct problem *problem)
{
    problem_restore_threads(problem);
    return poison_outputs(problem) && problem_run(problem);
}

struct test {
    struct problem *problem;
    struct pieces pieces;
    uint64_t real_answer, other_answer; /* checksums */
    bool has_found;
};

/* A call on other inputs overwrites the answer wherever the variant keeps it. */
static bool forget_answer(struct test *test)
{
    struct other_inputs other = {0};
    const bool called = inputs_change(test->problem, DRAW_MOVED, &other) && call(test->problem) &&
                        verify_output_checksum(test->problem, &test->other_answer);
    return inputs_put_back(test->problem, &other) && called;
}

static bool look_after_stage(struct test *test)
{
    struct problem *problem = test->problem;
    const bool fine = forget_answer(test) && count_pieces(problem, &test->pieces) &&
                      poison_outputs(problem) && count_pieces(problem, &test->pieces) &&
                      problem_run(problem) && problem_finish_call(problem);
    test->has_found = fine && has_appeared(&test->pieces);
    return fine;
}

static bool change_inputs_before_collect(struct test *test)
{
    struct problem *problem = test->problem;
    struct other_inputs other = {0};
    const bool collected = call(problem) && problem->device->wait() &&
                           inputs_change(problem, DRAW_MOVED, &other) &&
                           problem_finish_call(problem);
    const bool fine =
        inputs_put_back(problem, &other) && collected && verify_fetch_outputs(problem);
    test->has_found = fine && other.count && !verify_accepts(problem);
    return fine;
}

/* As when one key is sorted. Moving the data then gives the answer by right. */
static bool answer_is_an_input(const struct problem *problem)
{
    bool all = true;
    for (size_t o = 0; all && o < problem->buffer_count; o++) {
        const perflab_buffer *output = &problem->buffers[o]->seen;
        all = !is_written(problem->buffers[o]);
        for (size_t i = 0; !all && i < problem->buffer_count; i++) {
            const perflab_buffer input = starting_values(&problem->buffers[i]->seen);
            all = is_read(problem->buffers[i]) && input.bytes &&
                  memcmp(input.host, output->host,
                         input.bytes < output->bytes ? input.bytes : output->bytes) == 0;
        }
    }
    return all;
}

static void leave_call_out(struct test *test)
{
    struct problem *problem = test->problem;
    if (!poison_outputs(problem))
        return;
    problem->instance->needs_collect = true;
    test->has_found =
        verify_fetch_outputs(problem) && verify_accepts(problem) && !answer_is_an_input(problem);
}

/* Where no input changes the answer, only a new instance lacks it. That might be given the memory
 * of the old one, which the C library can overwrite and a GPU's driver cannot. */
static bool start_without_answer(struct test *test, bool (*prepare_again)(void *), void *context)
{
    if (test->other_answer != test->real_answer)
        return forget_answer(test);
    if (test->problem->device->gpu || !test->pieces.count)
        return false;
    mallopt(M_PERTURB, INTEGER_POISON);
    return prepare_again(context);
}

void untimed_work_test(struct problem *problem, bool (*prepare_again)(void *), void *context)
{
    struct test test = {.problem = problem};
    if (!verify_output_checksum(problem, &test.real_answer) || !verify_fetch_outputs(problem))
        return;
    test.pieces = pieces_of_answer(problem);
    if (look_after_stage(&test) && !test.has_found && change_inputs_before_collect(&test) &&
        !test.has_found && start_without_answer(&test, prepare_again, context))
        leave_call_out(&test);
    mallopt(M_PERTURB, 0);
    if (test.has_found)
        problem_warn(problem, WARNING_UNTIMED_WORK);
    free(test.pieces.items);
}
