/* Snapshots of the variant's memory show which words follow the inputs. A sample of those is looked
 * for among the inputs' values. */
#include "worker/check/stage_work.h"

#include "util/memory.h"
#include "util/stats.h"
#include "worker/check/memory_search.h"
#include "worker/check/other_inputs.h"
#include "worker/check/poison.h"
#include "worker/problem/buffers.h"

#include <stdlib.h>

/* A stage may also keep a copy of what it has worked on. */
#define NEW_SHARE 0.4
/* Integers that are packed into narrower ones, or a table of offsets, take fewer words than this
 * for each element. */
#define LEAST_WORDS_PER_INTEGER 0.6
#define SMALLEST_NORMAL_E4M3 0x1p-6
#define NO_KEY UINT64_MAX

enum {
    /* Of a larger span, a snapshot has only this many chunks, evenly spaced. */
    CHUNK_BYTES = 4096,
    MOST_CHUNKS = 256,
    SAMPLED_WORDS = 64,
    SMALLEST_REAL_WORD = 1 << 27, /* 4e-34 in single precision */
    READINGS = 6,
    /* A few narrow numbers would match some input by chance. */
    RUN_BYTES = 32
};

/* The stages are of other inputs than the last one before them. */
enum snapshot {
    BEFORE_STAGE,
    AFTER_STAGE,
    AFTER_SECOND_STAGE,
    AFTER_THIRD_STAGE,
    SNAPSHOTS
};

struct chunk {
    struct span span; /* whole words of 8 bytes */
    size_t stands_for;
};

struct snapshots {
    struct chunk *chunks;
    size_t chunk_count;
    size_t bytes; /* of each */
    char *data;
};

static struct snapshots snapshots_new(struct problem *problem)
{
    struct spans memory = memory_of_variant(problem);
    struct snapshots snapshots = {0};
    for (const struct span *span = memory.items; span < memory.items + memory.count; span++) {
        const size_t skipped = -(uintptr_t)span->data % 8;
        const size_t bytes = span->bytes < skipped ? 0 : (span->bytes - skipped) / 8 * 8;
        const size_t step = bytes / CHUNK_BYTES / MOST_CHUNKS + 1;
        for (size_t at = 0; at < bytes; at += step * CHUNK_BYTES) {
            const size_t length = bytes - at < CHUNK_BYTES ? bytes - at : CHUNK_BYTES;
            *APPEND(snapshots.chunks, snapshots.chunk_count) =
                (struct chunk){{(char *)span->data + skipped + at, length}, step};
            snapshots.bytes += length;
        }
    }
    free(memory.items);
    snapshots.data = snapshots.bytes ? device_cpu()->allocate(SNAPSHOTS * snapshots.bytes) : NULL;
    return snapshots;
}

static void snapshots_free(struct snapshots *snapshots)
{
    if (snapshots->data)
        device_cpu()->release(snapshots->data, SNAPSHOTS * snapshots->bytes);
    free(snapshots->chunks);
}

static void *data_of(const struct snapshots *snapshots, enum snapshot which)
{
    return snapshots->data + which * snapshots->bytes;
}

/* A stage may have unmapped some of it, which then reads as zeros. */
static bool take_snapshot(struct problem *problem, const struct snapshots *snapshots,
                          enum snapshot which)
{
    char *to = data_of(snapshots, which);
    bool fine = true;
    for (size_t i = 0; fine && i < snapshots->chunk_count; to += snapshots->chunks[i++].span.bytes)
        if (problem->device->gpu || is_mapped(snapshots->chunks[i].span))
            fine = memory_read(problem, to, snapshots->chunks[i].span);
    return fine;
}

static bool take_snapshots(struct problem *problem, const struct snapshots *snapshots)
{
    /* The core's own work comes before the first snapshot, since it too uses the heap. */
    bool fine = poison_before_stage(problem, INTEGER_POISON) &&
                take_snapshot(problem, snapshots, BEFORE_STAGE) && problem_stage(problem) &&
                take_snapshot(problem, snapshots, AFTER_STAGE);
    for (enum snapshot i = AFTER_SECOND_STAGE; fine && i < SNAPSHOTS; i++)
        fine = poison_outputs(problem) && take_snapshot(problem, snapshots, i);
    return fine;
}

struct sample {
    size_t offsets[SAMPLED_WORDS]; /* in a snapshot */
    size_t count;
    size_t stands_for; /* that many words of the variant's memory */
};

static bool is_address(const char *snapshot, size_t offset)
{
    struct span target = {.bytes = 1};
    memcpy(&target.data, snapshot + offset / 8 * 8, sizeof target.data);
    return is_mapped(target);
}

/* A word follows the inputs if the first stage changes it and the second does not. That leaves out
 * counters, and most addresses of containers that are made anew. A stage shows nothing if it still
 * changes as much in its third call, as one that keeps a log does. */
static struct sample sample_written_words(const struct snapshots *snapshots, uint32_t smallest)
{
    const uint32_t *before = data_of(snapshots, BEFORE_STAGE);
    const uint32_t *first = data_of(snapshots, AFTER_STAGE);
    const uint32_t *second = data_of(snapshots, AFTER_SECOND_STAGE);
    const uint32_t *third = data_of(snapshots, AFTER_THIRD_STAGE);
    struct sample sample = {0};
    size_t seen = 0, restless = 0;
    for (size_t c = 0, i = 0; c < snapshots->chunk_count; c++) {
        const struct chunk *chunk = &snapshots->chunks[c];
        for (const size_t end = i + chunk->span.bytes / sizeof *first; i < end; i++) {
            restless += second[i] != third[i];
            if (before[i] == first[i] || first[i] != second[i] || first[i] < smallest)
                continue;
            const size_t place =
                seen < SAMPLED_WORDS ? seen : hash_bytes(0, &i, sizeof i) % (seen + 1);
            seen++;
            sample.stands_for += chunk->stands_for;
            if (place < SAMPLED_WORDS)
                sample.offsets[place] = i * sizeof *first;
        }
    }
    const size_t drawn = restless && seen <= restless + 1 ? 0 : (size_t)fmin(seen, SAMPLED_WORDS);
    for (size_t i = 0; i < drawn; i++)
        if (!is_address((const char *)first, sample.offsets[i]))
            sample.offsets[sample.count++] = sample.offsets[i];
    sample.stands_for = drawn ? sample.stands_for * sample.count / drawn : 0;
    return sample;
}

/* What to look for among an input's values. */
enum target {
    WORD,
    NEXT_WORD,
    BOTH_SIDE_BY_SIDE /* in either order */
};

/* One way to read a word that stage has written, or that and the next, by value_key. */
struct reading {
    uint64_t key;
    size_t word;
};

static int by_key(const void *a, const void *b)
{
    return ORDER(((const struct reading *)a)->key, ((const struct reading *)b)->key);
}

static uint64_t key_at(const perflab_buffer *values, uint64_t index, enum target target)
{
    if (index + (target != WORD) >= values->count)
        return NO_KEY;
    const uint64_t first = value_key(perflab_get(values, index));
    if (target == WORD)
        return first;
    const uint64_t next = value_key(perflab_get(values, index + 1));
    return target == NEXT_WORD ? next : first < next ? first << 32 | next : next << 32 | first;
}

/* Sets a bit for each sampled word whose target the input has. */
static uint64_t words_from(const struct buffer *input, enum target target,
                           const struct snapshots *snapshots, const struct sample *sample)
{
    const perflab_buffer values = starting_values(&input->seen);
    /* A word of 4 bytes may hold an input in its own type, or be part of any usual type. */
    const perflab_type types[READINGS] = {values.type, PERFLAB_F32, PERFLAB_F64,
                                          PERFLAB_I32, PERFLAB_U32, PERFLAB_I64};
    struct reading readings[2 * SAMPLED_WORDS * READINGS];
    size_t count = 0;
    for (size_t i = 0; i < sample->count * READINGS; i++) {
        const size_t size = type_bytes(types[i % READINGS]), word = i / READINGS;
        const perflab_buffer memory = {.host = data_of(snapshots, AFTER_STAGE),
                                       .count = snapshots->bytes / size,
                                       .type = types[i % READINGS]};
        const uint64_t key = key_at(&memory, sample->offsets[word] / size, target);
        /* Small integers, read as a floating type, would match any zero. */
        if (key != NO_KEY && (key || !is_floating(memory.type)))
            readings[count++] = (struct reading){key, word};
        /* An index may be kept from 1, as in Fortran. */
        if (key != NO_KEY && target == WORD && !is_floating(values.type) &&
            !is_floating(memory.type))
            readings[count++] = (struct reading){
                value_key(perflab_get(&memory, sample->offsets[word] / size) - 1), word};
    }
    qsort(readings, count, sizeof *readings, by_key);
    bool is_found[COUNT_OF(readings)] = {0};
    for (uint64_t i = 0; i < values.count; i++) {
        const struct reading wanted = {key_at(&values, i, target == NEXT_WORD ? WORD : target), 0};
        const struct reading *found = bsearch(&wanted, readings, count, sizeof *readings, by_key);
        if (found)
            is_found[found - readings] = true;
    }
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        for (size_t same = 0; is_found[i] && same < count; same++)
            bits |= (uint64_t)(readings[same].key == readings[i].key) << readings[same].word;
    return bits;
}

/* Whether neighbours among the values give these numbers of a narrow type, at any scale and however
 * rounded. The largest number gives the scale. */
static bool is_narrowed_from(const perflab_buffer *run, const double *values, size_t count)
{
    const double slack = 2 * type_epsilon(run->type);
    const double smallest = run->type == PERFLAB_E4M3 ? SMALLEST_NORMAL_E4M3 : 0;
    double held[RUN_BYTES];
    elements_to_doubles(run, 0, run->count, held);
    size_t top = 0;
    for (size_t i = 0; i < run->count; i++) {
        if (!isfinite(held[i]))
            return false;
        top = fabs(held[i]) > fabs(held[top]) ? i : top;
    }
    for (const double *at = values; at + run->count <= values + count; at++)
        for (size_t i = 0; fabs(held[i] * at[top] - held[top] * at[i]) <
                           slack * fabs(at[top]) * (fabs(held[i]) + smallest + DBL_EPSILON);)
            if (++i == run->count)
                return true;
    return false;
}

/* Adds to `bits` those of the sampled words at which the input lies in a narrow floating type. */
static uint64_t words_narrowed_from(const struct buffer *input, const struct snapshots *snapshots,
                                    const struct sample *sample, uint64_t bits)
{
    const perflab_buffer values = starting_values(&input->seen);
    for (uint64_t first = 0; first < values.count; first += ELEMENT_BLOCK) {
        double block[ELEMENT_BLOCK];
        const size_t length = block_length(first, values.count);
        elements_to_doubles(&values, first, length, block);
        for (perflab_type type = PERFLAB_F32; type <= (perflab_type)LAST_TYPE; type++)
            for (size_t w = 0; is_narrow_float(type) && w < sample->count; w++) {
                /* It may end in the next snapshot. */
                const perflab_buffer run = {.host = (char *)data_of(snapshots, AFTER_STAGE) +
                                                    sample->offsets[w],
                                            .count = RUN_BYTES / type_bytes(type),
                                            .type = type};
                bits |= (uint64_t)(bits >> w & 1 || is_narrowed_from(&run, block, length)) << w;
            }
    }
    return bits;
}

static double share_of(uint64_t bits, const struct sample *sample)
{
    return __builtin_popcountll(bits) / (double)sample->count;
}

/* Beside floating-point inputs, small words are taken for sizes and indices. */
static bool shows_work(const struct problem *problem, const struct snapshots *snapshots,
                       bool is_rearrangement)
{
    bool has_reals = false;
    double most_elements = 0;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        has_reals |= is_read(buffer) && is_floating(buffer->seen.type);
        most_elements = fmax(most_elements, is_read(buffer) ? (double)buffer->seen.count : 0);
    }
    const struct sample sample =
        sample_written_words(snapshots, has_reals ? SMALLEST_REAL_WORD : 1);
    if (!sample.count)
        return false;
    uint64_t copied = 0, among_others = 0, in_order = 0;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *input = problem->buffers[i];
        const uint64_t words = is_read(input) ? words_from(input, WORD, snapshots, &sample) : 0;
        copied |= words;
        if (words && is_rearrangement) {
            among_others |= words & words_from(input, NEXT_WORD, snapshots, &sample);
            in_order |= words_from(input, BOTH_SIDE_BY_SIDE, snapshots, &sample);
        }
    }
    for (size_t i = 0; i < problem->buffer_count && 1 - share_of(copied, &sample) > NEW_SHARE; i++)
        if (is_read(problem->buffers[i]) && is_floating(problem->buffers[i]->seen.type))
            copied = words_narrowed_from(problem->buffers[i], snapshots, &sample, copied);
    const double new_share = 1 - share_of(copied, &sample);
    const double new_words = new_share * (double)sample.stands_for;
    return share_of(among_others & ~in_order, &sample) > NEW_SHARE ||
           (new_share > NEW_SHARE &&
            (has_reals || new_words > LEAST_WORDS_PER_INTEGER * most_elements));
}

bool stage_does_work(struct problem *problem, bool is_rearrangement, bool *works)
{
    /* The first stage after a call also clears what that has left. */
    for (int i = 0; i < 2; i++)
        if (!poison_outputs(problem))
            return false;
    struct other_inputs other = {0};
    bool fine = inputs_change(problem, DRAW_MOVED, &other);
    struct snapshots snapshots =
        fine && other.count ? snapshots_new(problem) : (struct snapshots){0};
    if (snapshots.data) {
        fine = take_snapshots(problem, &snapshots);
        *works = fine && shows_work(problem, &snapshots, is_rearrangement);
    }
    snapshots_free(&snapshots);
    return inputs_put_back(problem, &other) && fine;
}
