#include "worker/check/collect_work.h"

#include "util/memory.h"
#include "worker/check/memory_search.h"
#include "worker/check/other_inputs.h"
#include "worker/check/poison.h"
#include "worker/problem/buffers.h"
#include "worker/problem/numbers.h"

#include <stdlib.h>

enum {
    SAMPLED_VALUES = 64,
    /* Of the answer's values: fewer show nothing, and a quarter of them may be there by chance. */
    FEWEST_VALUES = 16,
    SLOT_BITS = 12,
    /* If these bits of a float are 0, it may have been an integer or a narrower type. */
    LOW_BITS = 0xfff,
    /* A smaller one may have been a byte. */
    SMALLEST_INTEGER = 257
};

/* Some values of the answer, by value_key. They are kept inverted, so that the search does not find
 * this table. */
struct wanted_values {
    bool is_for_slow_collect;
    bool has_integers;
    uint32_t slots[1 << SLOT_BITS];
    size_t count, found, enough;
};

static uint32_t *slot_of(struct wanted_values *wanted, uint32_t key)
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
    if (!call_on_poison(problem, INTEGER_POISON) || !problem_finish_call(problem))
        return false;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *buffer = problem->buffers[i];
        const bool is_integer = !is_floating(buffer->seen.type);
        wanted->has_integers |= is_written(buffer) && is_integer && wanted->is_for_slow_collect;
        if (!is_written(buffer) || (is_integer && !wanted->is_for_slow_collect))
            continue;
        for (size_t s = 0; buffer->answer_count && s < SAMPLED_VALUES; s++) {
            const uint64_t index = hash_bytes(0, &s, sizeof s) % buffer->answer_count;
            const double value = perflab_get(&buffer->seen, index);
            uint32_t *slot = slot_of(wanted, value_key(value));
            if (!is_telling(value, is_integer) || is_masked(buffer, index) || *slot)
                continue;
            *slot = ~value_key(value);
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

static void cross_off(struct wanted_values *wanted, double value)
{
    const uint32_t key = value_key(value);
    if (*slot_of(wanted, key) == ~key) {
        *slot_of(wanted, key) = 0;
        wanted->found++;
    }
}

/* An index may be kept from 1, as in Fortran. */
static void search_block(struct wanted_values *wanted, void *block, size_t bytes)
{
    static const perflab_type types[] = {PERFLAB_F32, PERFLAB_F64, PERFLAB_I16, PERFLAB_U16,
                                         PERFLAB_I32, PERFLAB_U32, PERFLAB_I64, PERFLAB_U64};
    double values[ELEMENT_BLOCK];
    for (size_t t = 0; t < COUNT_OF(types) && (wanted->has_integers || is_floating(types[t]));
         t++) {
        const size_t count = bytes / type_bytes(types[t]);
        elements_to_doubles(&(perflab_buffer){.host = block, .type = types[t]}, 0, count, values);
        for (size_t i = 0; i < count; i++) {
            cross_off(wanted, values[i]);
            if (wanted->has_integers)
                cross_off(wanted, values[i] - 1);
        }
    }
}

/* Frees the spans' `items`. */
static void search(struct problem *problem, struct spans memory, struct wanted_values *wanted)
{
    for (const struct span *span = memory.items; span < memory.items + memory.count; span++) {
        _Alignas(double) char block[ELEMENT_BLOCK * sizeof(uint16_t)];
        for (size_t at = -(uintptr_t)span->data % 8; at < span->bytes && !has_found_enough(wanted);
             at += sizeof block) {
            const size_t bytes = span->bytes - at < sizeof block ? span->bytes - at : sizeof block;
            memset(block, 0, sizeof block);
            memory_read(problem, block, (struct span){(char *)span->data + at, bytes});
            search_block(wanted, block, sizeof block);
        }
    }
    free(memory.items);
}

/* A container may lie in a pool that is older than the variant, so for real numbers the whole
 * process comes next. */
static bool search_before_collect(struct problem *problem, struct wanted_values *wanted,
                                  bool *is_absent)
{
    struct spans process = {0};
    if (!call_on_poison(problem, INTEGER_POISON))
        return false;
    search(problem, memory_of_variant(problem), wanted);
    const bool can_tell = !has_found_enough(wanted) &&
                          (wanted->is_for_slow_collect || footprint_of_process(&process));
    search(problem, process, wanted);
    const bool was_absent = can_tell && !has_found_enough(wanted);
    if (!problem_finish_call(problem))
        return false;
    /* With atomics, this call may have rounded in another way than the sampled one. */
    wanted->enough = wanted->count * 3 / 4;
    search(problem, buffers_spans(problem, true), wanted);
    *is_absent = was_absent && has_found_enough(wanted);
    return true;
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
        (wanted.count < FEWEST_VALUES || search_before_collect(problem, &wanted, makes));
    return inputs_put_back(problem, &other) && fine;
}

bool slow_collect_makes_values(struct problem *problem, bool *makes)
{
    struct wanted_values wanted = {.is_for_slow_collect = true};
    return sample_answer(problem, &wanted) &&
           (!wanted.count ||
            (overwrite_answer(problem) && search_before_collect(problem, &wanted, makes)));
}
