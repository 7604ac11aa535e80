#include "worker/check/collect_work.h"

#include "util/memory.h"
#include "worker/check/memory_search.h"
#include "worker/check/other_inputs.h"
#include "worker/check/poison.h"
#include "worker/check/verify.h"
#include "worker/problem/buffers.h"
#include "worker/problem/numbers.h"

#include <stdlib.h>

enum {
    SAMPLED_VALUES = 64,
    /* Of the answer's values: fewer show nothing, and a quarter of them may be there by chance. */
    FEWEST_VALUES = 16,
    SLOT_BITS = 12,
    CHUNK_BYTES = 1 << 20,
    BLOCK_BYTES = ELEMENT_BLOCK * sizeof(uint16_t),
    /* If these bits of a float are 0, it may have been an integer or a narrower type. */
    LOW_BITS = 0xfff,
    /* A smaller one may have been a byte. */
    SMALLEST_INTEGER = 257
};

/* Some values of the answer, by value_key. */
struct wanted_values {
    bool wants_integers, has_integers;
    struct slot {
        uint32_t inverted_key; /* so that a search does not find this table */
        int32_t balance;       /* how often it has been found, less how often it was there before */
    } slots[1 << SLOT_BITS];
    size_t count;
    size_t found;  /* those with a balance above 0 */
    size_t enough; /* a search ends once it has found more */
};

static struct slot *slot_of(struct wanted_values *wanted, uint32_t key)
{
    return &wanted->slots[key * 2654435761U >> (32 - SLOT_BITS)];
}

static bool is_telling(double value, bool is_integer)
{
    return is_integer ? fabs(value) >= SMALLEST_INTEGER
                      : (value_key(value) & LOW_BITS) && isfinite(value) && value != floor(value);
}

/* Makes a call, and samples its answer. */
static bool sample_answer(struct problem *problem, struct wanted_values *wanted)
{
    if (!call_on_poison(problem, INTEGER_POISON) || !verify_fetch_outputs(problem))
        return false;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const bool is_integer = !is_floating(buffer->seen.type);
        wanted->has_integers |= is_written(buffer) && is_integer && wanted->wants_integers;
        if (!is_written(buffer) || (is_integer && !wanted->wants_integers))
            continue;
        for (size_t s = 0; buffer->answer_count && s < SAMPLED_VALUES; s++) {
            const uint64_t index = hash_bytes(0, &s, sizeof s) % buffer->answer_count;
            const double value = perflab_get(&buffer->seen, index);
            struct slot *slot = slot_of(wanted, value_key(value));
            if (!is_telling(value, is_integer) || is_masked(buffer, index) || slot->inverted_key)
                continue;
            slot->inverted_key = ~value_key(value);
            wanted->count++;
        }
    }
    wanted->enough = wanted->count / 4;
    return true;
}

static bool has_found_enough(const struct wanted_values *wanted)
{
    return wanted->found > wanted->enough;
}

static void tally(struct wanted_values *wanted, double value, int step)
{
    const uint32_t key = value_key(value);
    struct slot *slot = slot_of(wanted, key);
    if (slot->inverted_key == ~key && slot->balance <= 0 && slot->balance > INT32_MIN)
        wanted->found += (slot->balance += step) > 0;
}

/* An index may be kept from 1, as in Fortran. */
static void search_block(struct wanted_values *wanted, void *block, int step)
{
    static const perflab_type types[] = {PERFLAB_F32, PERFLAB_F64, PERFLAB_I16, PERFLAB_U16,
                                         PERFLAB_I32, PERFLAB_U32, PERFLAB_I64, PERFLAB_U64};
    double values[ELEMENT_BLOCK];
    for (size_t t = 0; t < COUNT_OF(types) && (wanted->has_integers || is_floating(types[t]));
         t++) {
        const size_t count = BLOCK_BYTES / type_bytes(types[t]);
        elements_to_doubles(&(perflab_buffer){.host = block, .type = types[t]}, 0, count, values);
        for (size_t i = 0; i < count; i++) {
            tally(wanted, values[i], step);
            if (wanted->has_integers)
                tally(wanted, values[i] - 1, step);
        }
    }
}

/* Each find adds `step` to a value's balance. Frees the spans' `items`. */
static void search(struct problem *problem, struct spans memory, struct wanted_values *wanted,
                   int step)
{
    /* It is mapped after the spans were listed, so it is not searched itself. */
    char *chunk = memory_or_exit(device_cpu()->allocate(CHUNK_BYTES));
    const bool is_idle = !problem->device->gpu || problem_wait(problem);
    for (size_t i = 0; is_idle && i < memory.count; i++) {
        const struct span span = memory.items[i];
        for (size_t at = -(uintptr_t)span.data % 8; at < span.bytes && !has_found_enough(wanted);
             at += CHUNK_BYTES) {
            const size_t bytes = span.bytes - at < CHUNK_BYTES ? span.bytes - at : CHUNK_BYTES;
            memset(chunk + (bytes - 1) / BLOCK_BYTES * BLOCK_BYTES, 0, BLOCK_BYTES);
            memory_read(problem, chunk, (struct span){(char *)span.data + at, bytes});
            for (size_t block = 0; block < bytes && !has_found_enough(wanted); block += BLOCK_BYTES)
                search_block(wanted, chunk + block, step);
        }
    }
    device_cpu()->release(chunk, CHUNK_BYTES);
    free(memory.items);
}

/* Ends a call whose memory has been searched, and tells whether collect has made the values. */
static bool search_after_collect(struct problem *problem, struct wanted_values *wanted, bool *makes)
{
    const bool were_absent = !has_found_enough(wanted);
    if (!problem_finish_call(problem))
        return false;
    /* With atomics, this call may have rounded in another way than the sampled one. */
    for (size_t i = 0; i < COUNT_OF(wanted->slots); i++)
        wanted->slots[i].balance = 0;
    wanted->found = 0;
    wanted->enough = wanted->count * 3 / 4;
    if (were_absent)
        search(problem, buffers_spans(problem, true), wanted, 1);
    *makes = has_found_enough(wanted);
    return true;
}

/* Makes a call, and searches the variant's memory and then the process. With `counts_only_new`,
 * what the process held before the call does not count, and a call is made for each search. */
static bool search_before_collect(struct problem *problem, struct wanted_values *wanted,
                                  bool counts_only_new, bool *makes)
{
    /* That includes what earlier instances have leaked. */
    if (counts_only_new && problem->device->gpu)
        search(problem, memory_of_variant(problem), wanted, -1);
    if (!call_on_poison(problem, INTEGER_POISON))
        return false;
    search(problem, memory_of_variant(problem), wanted, 1);
    if (counts_only_new && !has_found_enough(wanted)) {
        if (!overwrite_answer(problem) || !poison_outputs(problem))
            return false;
        search(problem, memory_of_process(problem), wanted, -1);
        if (!problem_run(problem))
            return false;
    }
    const struct spans process =
        has_found_enough(wanted) ? (struct spans){0} : memory_of_process(problem);
    search(problem, process, wanted, 1);
    return process.count ? search_after_collect(problem, wanted, makes)
                         : problem_finish_call(problem);
}

/* No earlier test has had this factor, so none has left the answer in memory. */
static void scale(const struct problem *problem, perflab_buffer *values, uint32_t sequence)
{
    const double factor = (1 + numbers_random(&problem->c, sequence, problem->calls)) / 2;
    for (uint64_t i = 0; i < values->count; i++)
        perflab_set(values, i, factor * perflab_get(values, i));
}

bool collect_makes_reals(struct problem *problem, bool *makes)
{
    struct other_inputs other = {0};
    struct wanted_values wanted = {0};
    const bool fine =
        inputs_edit(problem, scale, 0, &other) &&
        (!other.count || sample_answer(problem, &wanted)) &&
        (wanted.count < FEWEST_VALUES || search_before_collect(problem, &wanted, false, makes));
    return inputs_put_back(problem, &other) && fine;
}

bool slow_collect_makes_values(struct problem *problem, bool *makes)
{
    struct wanted_values wanted = {.wants_integers = true};
    return sample_answer(problem, &wanted) &&
           (!wanted.count ||
            (overwrite_answer(problem) && search_before_collect(problem, &wanted, true, makes)));
}
