#include "worker/check/memory_search.h"

#include "util/memory.h"
#include "worker/check/poison.h"
#include "worker/problem/buffers.h"

#include <float.h>
#include <stdlib.h>

/* A stage may also keep a copy of what it has worked on. */
#define NEW_SHARE 0.4

enum {
    PIECES = 8,
    /* A piece with fewer different bytes might be any container's filling. */
    FEWEST_DIFFERENT_BYTES = 6,
    SHORTEST_PIECE = 4,
    /* Of a larger span, a snapshot has only this many chunks, evenly spaced. */
    CHUNK_BYTES = 4096,
    MOST_CHUNKS = 256,
    SAMPLED_WORDS = 64,
    SNAPSHOTS = 4,
    SMALLEST_REAL_WORD = 1 << 27, /* 4e-34 in single precision */
    ADDRESS_BITS = 48,
    READINGS = 6
};

struct spans memory_of_variant(struct problem *problem)
{
    struct instance *instance = problem->instance;
    struct spans spans = buffers_spans(problem, true);
    for (size_t i = 0; i < instance->scratch_count; i++)
        *APPEND(spans.items, spans.count) =
            (struct span){guard_data(&instance->scratch[i]), instance->scratch[i].bytes};
    if (problem->device->gpu)
        return spans;
    /* The instance's footprint may also have what earlier cases allocated, which is now the core's.
     */
    struct spans own = {0};
    instance->choice.engine->add_footprint(&problem->c, &own);
    footprint_add(&own, &(struct spans){&instance->stack, 1});
    if (instance->mark.heap_top)
        footprint_update(&instance->mark, &own);
    for (size_t i = 0; i < spans.count; i++)
        footprint_remove(&own, spans.items[i]);
    footprint_remove_unreadable(&own);
    footprint_resident(&own, &spans);
    free(own.items);
    return spans;
}

/* The memory holds AddressSanitizer's red zones, so neither memcpy nor memmem may read it. */
__attribute__((no_sanitize_address)) static bool read_memory(struct problem *problem, char *to,
                                                             struct span from)
{
    if (problem->device->gpu)
        return (problem->device->copy(to, from.data, from.bytes) && problem->device->wait()) ||
               problem_device_failed(problem);
    for (size_t i = 0; i < from.bytes / sizeof(uint32_t); i++)
        ((uint32_t *)to)[i] = ((const volatile uint32_t *)from.data)[i];
    return true;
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
        for (size_t p = 0; is_written(buffer) && p < PIECES; p++) {
            const uint64_t first = (buffer->answer_count - count) * (2 * p + 1) / PIECES / 2;
            const unsigned char *bytes = (const unsigned char *)buffer->seen.host + first * size;
            if (!is_telling(problem, bytes, count * size))
                continue;
            struct piece *piece = APPEND(pieces.items, pieces.count);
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

bool pieces_search(struct problem *problem, struct spans memory, struct pieces *pieces)
{
    const struct device *cpu = device_cpu();
    bool fine = true;
    for (size_t p = 0; p < pieces->count; p++) {
        pieces->items[p].before = pieces->items[p].after;
        pieces->items[p].after = 0;
    }
    for (size_t i = 0; fine && pieces->count && i < memory.count; i++) {
        const size_t bytes = memory.items[i].bytes;
        char *copy = bytes ? cpu->allocate(bytes) : NULL;
        if (!copy)
            continue;
        fine = read_memory(problem, copy, memory.items[i]);
        for (size_t p = 0; fine && p < pieces->count; p++)
            pieces->items[p].after += count_in(copy, bytes, &pieces->items[p]);
        cpu->release(copy, bytes);
    }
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

/* Whole words of 8 bytes. Frees the spans' `items`. */
static struct spans chunks_of(struct spans memory, size_t *total)
{
    struct spans chunks = {0};
    for (size_t i = 0; i < memory.count; i++) {
        const size_t skipped = -(uintptr_t)memory.items[i].data % 8;
        const size_t bytes =
            memory.items[i].bytes < skipped ? 0 : (memory.items[i].bytes - skipped) / 8 * 8;
        const size_t step = (bytes / CHUNK_BYTES / MOST_CHUNKS + 1) * CHUNK_BYTES;
        for (size_t at = 0; at < bytes; at += step) {
            const size_t length = bytes - at < CHUNK_BYTES ? bytes - at : CHUNK_BYTES;
            *APPEND(chunks.items, chunks.count) =
                (struct span){(char *)memory.items[i].data + skipped + at, length};
            *total += length;
        }
    }
    free(memory.items);
    return chunks;
}

/* A stage may have unmapped some of it, which then reads as zeros. */
static bool take_snapshot(struct problem *problem, const struct spans *chunks, char *to)
{
    bool fine = true;
    for (size_t i = 0; fine && i < chunks->count; to += chunks->items[i++].bytes)
        if (problem->device->gpu || is_mapped(chunks->items[i]))
            fine = read_memory(problem, to, chunks->items[i]);
    return fine;
}

/* One way to read a word that stage has written. */
struct reading {
    float size;
    size_t word;
};

static int by_size(const void *a, const void *b)
{
    const float first = ((const struct reading *)a)->size,
                second = ((const struct reading *)b)->size;
    return (first > second) - (first < second);
}

/* A word of 4 bytes may hold an input in its own type, or be part of any usual type. */
static size_t add_readings(struct reading *readings, size_t word, char *snapshot, size_t offset,
                           perflab_type own)
{
    const perflab_type types[READINGS] = {own,         PERFLAB_F32, PERFLAB_F64,
                                          PERFLAB_I32, PERFLAB_U32, PERFLAB_I64};
    size_t count = 0;
    for (size_t i = 0; i < READINGS; i++) {
        const double size = fabs(perflab_get(&(perflab_buffer){.host = snapshot, .type = types[i]},
                                             offset / type_bytes(types[i])));
        if (size <= FLT_MAX)
            readings[count++] = (struct reading){(float)size, word};
    }
    return count;
}

/* Sets a bit for each of those words that holds one of the input's values, to single precision and
 * with either sign. */
static uint64_t words_from(const struct buffer *input, char *snapshot, const size_t *offsets,
                           size_t words)
{
    const perflab_buffer values = starting_values(&input->seen);
    struct reading readings[SAMPLED_WORDS * READINGS];
    size_t count = 0;
    for (size_t w = 0; w < words; w++)
        count += add_readings(readings + count, w, snapshot, offsets[w], values.type);
    qsort(readings, count, sizeof *readings, by_size);
    bool is_found[COUNT_OF(readings)] = {0};
    for (uint64_t i = 0; i < values.count; i++) {
        const struct reading wanted = {(float)fmin(FLT_MAX, fabs(perflab_get(&values, i))), 0};
        const struct reading *found = bsearch(&wanted, readings, count, sizeof *readings, by_size);
        if (found)
            is_found[found - readings] = true;
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t same = 0; is_found[i] && same < count; same++)
            bits |= (uint64_t)(readings[same].size == readings[i].size) << readings[same].word;
    return bits;
}

/* As against an address, a size, an index or a zero. `word` is in an array of whole doubles. */
static bool may_be_real(const uint32_t *words, size_t word)
{
    uint64_t both = 0;
    memcpy(&both, words + word / 2 * 2, sizeof both);
    return words[word] >= SMALLEST_REAL_WORD && (both >> 32 == 0 || both >> ADDRESS_BITS != 0);
}

/* A word follows the inputs if the first stage changes it and the second does not. That leaves out
 * counters, and the addresses of containers that are made anew. A stage shows
 * nothing if it still changes as much in its third call, as one that keeps a log does. */
static size_t sample_written_words(const uint32_t *snapshots, size_t words, size_t *offsets)
{
    const uint32_t *before = snapshots, *first = before + words;
    const uint32_t *second = first + words, *third = second + words;
    size_t seen = 0, restless = 0;
    for (size_t i = 0; i < words; i++) {
        restless += second[i] != third[i];
        if (before[i] == first[i] || first[i] != second[i] || !may_be_real(first, i))
            continue;
        const size_t place = seen < SAMPLED_WORDS ? seen : hash_bytes(0, &i, sizeof i) % (seen + 1);
        seen++;
        if (place < SAMPLED_WORDS)
            offsets[place] = i * sizeof *first;
    }
    return restless && seen <= restless + 1 ? 0 : seen < SAMPLED_WORDS ? seen : SAMPLED_WORDS;
}

bool stage_writes_new_numbers(struct problem *problem, bool *writes)
{
    size_t bytes = 0, offsets[SAMPLED_WORDS];
    struct spans chunks = chunks_of(memory_of_variant(problem), &bytes);
    char *snapshots = bytes ? device_cpu()->allocate(SNAPSHOTS * bytes) : NULL;
    /* The core's own work comes before the first snapshot, since it too uses the heap. */
    problem->instance->is_prepared = false;
    bool fine = poison_outputs(problem);
    problem->instance->is_prepared = true;
    for (size_t i = 0; fine && snapshots && i < SNAPSHOTS; i++)
        fine = (i == 0 || (i == 1 ? problem_stage : poison_outputs)(problem)) &&
               take_snapshot(problem, &chunks, snapshots + i * bytes);
    const size_t words = fine && snapshots ? sample_written_words((uint32_t *)snapshots,
                                                                  bytes / sizeof(uint32_t), offsets)
                                           : 0;
    uint64_t moved = 0;
    for (size_t i = 0; words && i < problem->buffer_count; i++)
        if (is_read(problem->buffers[i]))
            moved |= words_from(problem->buffers[i], snapshots + bytes, offsets, words);
    *writes = (double)(words - (size_t)__builtin_popcountll(moved)) > NEW_SHARE * (double)words;
    if (snapshots)
        device_cpu()->release(snapshots, SNAPSHOTS * bytes);
    free(chunks.items);
    return fine;
}
