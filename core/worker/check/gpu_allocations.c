#include "worker/check/gpu_allocations.h"

#include "util/memory.h"
#include "worker/problem/buffers.h"

#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <unistd.h>

#define LOWEST_ADDRESS (1ULL << 32)
#define HIGHEST_ADDRESS (1ULL << 57)

enum {
    /* Every allocation starts at a multiple of this, and whoever will free it keeps that start. */
    ALIGNMENT = 256,
    WORDS_AT_ONCE = 8192
};

static struct span whole(const struct guarded *guarded)
{
    return (struct span){guarded->base, guarded->base ? guard_extent(guarded) : 0};
}

struct spans host_memory_beside_buffers(const struct problem *problem)
{
    struct spans memory = {0};
    if (!problem->device->gpu->find_allocation || !footprint_of_process(&memory))
        return memory;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        footprint_remove(&memory, whole(&problem->buffers[i]->host));
        footprint_remove(&memory, whole(&problem->buffers[i]->initial));
    }
    return memory;
}

void host_memory_read(char *to, struct span from)
{
    const ssize_t got = process_vm_readv(getpid(), &(struct iovec){to, from.bytes}, 1,
                                         &(struct iovec){from.data, from.bytes}, 1, 0);
    const size_t filled = got > 0 ? (size_t)got : 0;
    memset(to + filled, 0, from.bytes - filled);
}

static bool is_within(const struct spans *spans, const void *address)
{
    for (size_t i = 0; i < spans->count; i++)
        if (span_holds(spans->items[i], address))
            return true;
    return false;
}

static struct spans allocations_of_core(const struct problem *problem)
{
    struct spans spans = {0};
    for (size_t i = 0; i < problem->buffer_count; i++) {
        *APPEND(spans.items, spans.count) = whole(&problem->buffers[i]->host);
        *APPEND(spans.items, spans.count) = whole(&problem->buffers[i]->initial);
        *APPEND(spans.items, spans.count) = whole(&problem->buffers[i]->mirror);
        *APPEND(spans.items, spans.count) = whole(&problem->buffers[i]->initial_mirror);
    }
    for (size_t i = 0; i < problem->instance->scratch_count; i++)
        *APPEND(spans.items, spans.count) = whole(&problem->instance->scratch[i]);
    return spans;
}

static void add_if_allocated(const struct gpu_extension *gpu, const void *address,
                             struct spans *known)
{
    const uintptr_t number = (uintptr_t)address;
    struct span found = {0};
    if (number % ALIGNMENT == 0 && number >= LOWEST_ADDRESS && number < HIGHEST_ADDRESS &&
        !is_within(known, address) && gpu->find_allocation(address, &found) &&
        !is_within(known, found.data))
        *APPEND(known->items, known->count) = found;
}

void add_gpu_allocations(const struct problem *problem, struct spans *to)
{
    const struct spans host = host_memory_beside_buffers(problem);
    struct spans known = allocations_of_core(problem);
    const size_t first_found = known.count;
    for (const struct span *span = host.items; span < host.items + host.count; span++) {
        const void *words[WORDS_AT_ONCE];
        for (size_t at = -(uintptr_t)span->data % sizeof *words; at < span->bytes;
             at += sizeof words) {
            const size_t bytes = span->bytes - at < sizeof words ? span->bytes - at : sizeof words;
            host_memory_read((char *)words, (struct span){(char *)span->data + at, bytes});
            for (size_t i = 0; i < bytes / sizeof *words; i++)
                add_if_allocated(problem->device->gpu, words[i], &known);
        }
    }
    for (size_t i = first_found; i < known.count; i++)
        *APPEND(to->items, to->count) = known.items[i];
    free(known.items);
    free(host.items);
}
