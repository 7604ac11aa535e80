#include "worker/check/memory_search.h"

#include "util/memory.h"
#include "worker/check/gpu_allocations.h"
#include "worker/check/other_inputs.h"
#include "worker/check/poison.h"
#include "worker/problem/buffers.h"

#include <stdlib.h>

enum {
    PIECES = 8,
    /* A piece with fewer different bytes might be any container's filling. */
    FEWEST_DIFFERENT_BYTES = 6,
    SHORTEST_PIECE = 4
};

/* The instance's footprint may also have what earlier cases allocated, which is now the core's. */
struct spans own_footprint(struct problem *problem)
{
    struct instance *instance = problem->instance;
    struct spans own = {0};
    instance->choice.engine->add_footprint(&problem->c, &own);
    footprint_add(&own, &(struct spans){&instance->stack, 1});
    if (instance->mark.heap_top)
        footprint_update(&instance->mark, &own);
    footprint_remove_unreadable(&own);
    return own;
}

struct spans memory_of_variant(struct problem *problem)
{
    struct instance *instance = problem->instance;
    struct spans spans = buffers_spans(problem, true);
    for (size_t i = 0; i < instance->scratch_count; i++)
        *APPEND(spans.items, spans.count) =
            (struct span){guard_data(&instance->scratch[i]), instance->scratch[i].bytes};
    if (problem->device->gpu) {
        add_gpu_allocations(problem, &spans);
        return spans;
    }
    struct spans own = own_footprint(problem);
    for (size_t i = 0; i < spans.count; i++)
        footprint_remove(&own, spans.items[i]);
    footprint_resident(&own, &spans);
    free(own.items);
    return spans;
}

struct spans memory_of_process(const struct problem *problem)
{
    if (problem->device->gpu) {
        struct spans memory = host_memory_beside_buffers(problem);
        add_gpu_allocations(problem, &memory);
        return memory;
    }
    struct spans resident = {0};
    if (!footprint_of_process(&resident))
        resident.count = 0;
    return resident;
}

static bool is_on_gpu(const struct gpu_extension *gpu, struct span span)
{
    struct span allocation = {0};
    return !gpu->find_allocation || (gpu->find_allocation(span.data, &allocation) &&
                                     span_holds(allocation, (char *)span.data + span.bytes - 1));
}

/* The memory holds AddressSanitizer's red zones, so neither memcpy nor memmem may read it. */
__attribute__((no_sanitize_address)) bool memory_read(struct problem *problem, char *to,
                                                      struct span from)
{
    const struct device *device = problem->device;
    if (device->gpu && is_on_gpu(device->gpu, from))
        return (device->copy(to, from.data, from.bytes) && device->wait()) ||
               problem_device_failed(problem);
    if (device->gpu) {
        host_memory_read(to, from);
        return true;
    }
    for (size_t i = 0; i < from.bytes / sizeof(uint32_t); i++)
        ((uint32_t *)to)[i] = ((const volatile uint32_t *)from.data)[i];
    return true;
}

bool overwrite_answer(struct problem *problem)
{
    struct other_inputs other = {0};
    bool called = inputs_change(problem, DRAW_MOVED, &other);
    for (int i = 0; called && i < 2; i++)
        called = call_on_poison(problem, INTEGER_POISON) && problem_finish_call(problem);
    return inputs_put_back(problem, &other) && called;
}

static bool is_telling(const struct problem *problem, const unsigned char *bytes, size_t length)
{
    size_t different = 0;
    for (size_t i = 0; i < length; i++)
        different += !memchr(bytes, bytes[i], i);
    bool is_new =
        length >= SHORTEST_PIECE && (different >= FEWEST_DIFFERENT_BYTES || different == length);
    for (size_t i = 0; is_new && i < problem->buffer_count; i++) {
        const perflab_buffer values = starting_values(&problem->buffers[i]->seen);
        is_new = !is_read(problem->buffers[i]) || !memmem(values.host, values.bytes, bytes, length);
    }
    return is_new;
}

struct pieces pieces_of_answer(const struct problem *problem)
{
    struct pieces pieces = {0};
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const size_t size = type_bytes(buffer->seen.type);
        const uint64_t count =
            (uint64_t)fmin((double)buffer->answer_count, PIECE_BYTES / (double)size);
        for (size_t p = 0; is_written(buffer) && p < PIECES && pieces.count < MOST_PIECES; p++) {
            const uint64_t first = (buffer->answer_count - count) * (2 * p + 1) / PIECES / 2;
            const unsigned char *bytes = (const unsigned char *)buffer->seen.host + first * size;
            if (!is_telling(problem, bytes, count * size))
                continue;
            struct piece *piece = &pieces.items[pieces.count++];
            memcpy(piece->bytes, bytes, piece->length = count * size);
            piece->is_floating = is_floating(buffer->seen.type);
        }
    }
    return pieces;
}

static size_t count_in(const char *memory, size_t bytes, const struct piece *piece)
{
    size_t count = 0;
    for (const char *at = memory;
         (at = memmem(at, (size_t)(memory + bytes - at), piece->bytes, piece->length));
         at += piece->length)
        count++;
    return count;
}

/* Shows `visit` a copy of each span. */
static bool visit_copies(struct problem *problem, struct spans memory,
                         void (*visit)(struct span copy, void *context), void *context)
{
    const struct device *cpu = device_cpu();
    bool fine = true;
    for (size_t i = 0; fine && i < memory.count; i++) {
        const size_t bytes = memory.items[i].bytes;
        char *copy = bytes ? cpu->allocate(bytes) : NULL;
        if (!copy)
            continue;
        if ((fine = memory_read(problem, copy, memory.items[i])))
            visit((struct span){copy, bytes}, context);
        cpu->release(copy, bytes);
    }
    return fine;
}

static void add_checksum(struct span copy, void *total)
{
    uint64_t sum = 0;
    device_cpu()->checksum(copy.data, copy.bytes, &sum);
    *(uint64_t *)total += sum;
}

bool memory_checksum(struct problem *problem, struct spans memory, uint64_t *sum)
{
    *sum = 0;
    const bool fine = visit_copies(problem, memory, add_checksum, sum);
    free(memory.items);
    return fine;
}

static void count_pieces(struct span copy, void *context)
{
    struct pieces *pieces = context;
    for (size_t p = 0; p < pieces->count; p++)
        pieces->items[p].after += count_in(copy.data, copy.bytes, &pieces->items[p]);
}

bool pieces_search(struct problem *problem, struct spans memory, struct pieces *pieces)
{
    for (size_t p = 0; p < pieces->count; p++) {
        pieces->items[p].before = pieces->items[p].after;
        pieces->items[p].after = 0;
    }
    const bool fine = !pieces->count || visit_copies(problem, memory, count_pieces, pieces);
    free(memory.items);
    return fine;
}

/* Stage may rightly start an answer of integers, such as labels that begin as their indices. */
bool pieces_have_appeared(const struct pieces *pieces)
{
    size_t appeared = 0, floating = 0;
    for (const struct piece *piece = pieces->items; piece < pieces->items + pieces->count;
         piece++) {
        appeared += piece->after > piece->before;
        floating += piece->after > piece->before && piece->is_floating;
    }
    return floating >= 2 || (appeared > 0 && appeared == pieces->count);
}
