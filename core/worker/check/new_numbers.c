#include "worker/check/new_numbers.h"

#include "util/memory.h"
#include "worker/check/memory_search.h"
#include "worker/check/poison.h"
#include "worker/problem/buffers.h"

#include <float.h>
#include <stdlib.h>

/* A stage may also keep a copy of what it has worked on. */
#define NEW_SHARE 0.4

enum {
    /* Of a larger span, a snapshot has only this many chunks, evenly spaced. */
    CHUNK_BYTES = 4096,
    MOST_CHUNKS = 256,
    SAMPLED_WORDS = 64,
    SNAPSHOTS = 4,
    SMALLEST_REAL_WORD = 1 << 27, /* 4e-34 in single precision */
    ADDRESS_BITS = 48,
    READINGS = 6,
    /* Of the answer's values: fewer show nothing, and a quarter of them may be there by chance. */
    FEWEST_VALUES = 16,
    SLOTS = 4096,
    /* If these bits of a float are 0, it may have been an integer or a narrower type. */
    LOW_BITS = 0xfff
};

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
            fine = memory_read(problem, to, chunks->items[i]);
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

/* Some values of the answer, as the bits of floats without their sign. They are kept inverted, so
 * that the search does not find this table. */
struct wanted_values {
    uint32_t slots[SLOTS];
    size_t count, found, enough;
};

static uint32_t bits_of(double value)
{
    const float size = fabs(value) <= FLT_MAX ? (float)fabs(value) : 0;
    uint32_t bits = 0;
    memcpy(&bits, &size, sizeof bits);
    return bits;
}

static void sample_answer(const struct problem *problem, struct wanted_values *wanted)
{
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        if (!is_written(buffer) || !is_floating(buffer->seen.type) || !buffer->answer_count)
            continue;
        for (size_t s = 0; s < SAMPLED_WORDS; s++) {
            const double value =
                perflab_get(&buffer->seen, hash_bytes(0, &s, sizeof s) % buffer->answer_count);
            const uint32_t bits = bits_of(value);
            if (!(bits & LOW_BITS) || value == floor(value) || wanted->slots[bits % SLOTS])
                continue;
            wanted->slots[bits % SLOTS] = ~bits;
            wanted->count++;
        }
    }
}

static bool has_found_enough(const struct wanted_values *wanted)
{
    return wanted->found > wanted->enough;
}

static void cross_off(struct wanted_values *wanted, uint32_t bits)
{
    if (wanted->slots[bits % SLOTS] == ~bits) {
        wanted->slots[bits % SLOTS] = 0;
        wanted->found++;
    }
}

/* Frees the spans' `items`. */
static void search_for_values(struct problem *problem, struct spans memory,
                              struct wanted_values *wanted)
{
    for (const struct span *span = memory.items; span < memory.items + memory.count; span++) {
        for (size_t at = -(uintptr_t)span->data % 8; at < span->bytes && !has_found_enough(wanted);
             at += CHUNK_BYTES) {
            union {
                uint32_t words[CHUNK_BYTES / sizeof(uint32_t)];
                double doubles[CHUNK_BYTES / sizeof(double)];
            } chunk = {0};
            const size_t left = span->bytes - at;
            memory_read(
                problem, (char *)&chunk,
                (struct span){(char *)span->data + at, left < CHUNK_BYTES ? left : CHUNK_BYTES});
            for (size_t i = 0; i < COUNT_OF(chunk.words); i++)
                cross_off(wanted, chunk.words[i] & INT32_MAX);
            for (size_t i = 0; i < COUNT_OF(chunk.doubles); i++)
                cross_off(wanted, bits_of(chunk.doubles[i]));
        }
    }
    free(memory.items);
}

/* A container may lie in a pool that is older than the variant, so the whole process comes next. */
bool collect_writes_new_numbers(struct problem *problem, bool *writes)
{
    struct wanted_values wanted = {0};
    struct spans process = {0};
    if (!poison_outputs(problem) || !problem_run(problem) || !problem_finish_call(problem))
        return false;
    sample_answer(problem, &wanted);
    if (wanted.count < FEWEST_VALUES)
        return true;
    wanted.enough = wanted.count / 4;
    if (!poison_outputs(problem) || !problem_run(problem))
        return false;
    search_for_values(problem, memory_of_variant(problem), &wanted);
    if (has_found_enough(&wanted) || !footprint_of_process(&process))
        return problem_finish_call(problem);
    search_for_values(problem, process, &wanted);
    const bool was_there = has_found_enough(&wanted);
    if (!problem_finish_call(problem))
        return false;
    /* With atomics, this call may have rounded in another way than the first. */
    wanted.enough = wanted.count * 3 / 4;
    search_for_values(problem, buffers_spans(problem, true), &wanted);
    *writes = !was_there && has_found_enough(&wanted);
    return true;
}
