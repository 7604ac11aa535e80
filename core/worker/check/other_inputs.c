#include "worker/check/other_inputs.h"

#include "util/memory.h"
#include "worker/device/cpu/threads.h"
#include "worker/engines/workload.h"
#include "worker/engines/workload_inputs.h"
#include "worker/problem/buffers.h"
#include "worker/problem/numbers.h"

#include <stdlib.h>

enum {
    /* Fewer integers than this are more likely a shape than data. */
    FEWEST_INTEGERS = 16
};

struct changed_buffer {
    struct buffer *buffer;
    uint64_t least_plus_most; /* of integers, wrapping round */
    char *saved;              /* what it held, if the change cannot be reversed */
    unsigned steps;           /* how often it was changed in place */
    bool is_reversed;
    bool is_sorted; /* integers that rise or fall, and do not do both */
};

static char *values_of(const struct buffer *buffer)
{
    return guard_data(upload_source(buffer));
}

/* Moves each normal number's exponent one step, going round, so that a step back is exact. */
// clang-format off
#define DEFINE_STEP_EXPONENTS(name, word)                                                  \
    static void name(word values[], uint64_t count, int fraction, word largest, bool down) \
    {                                                                                      \
        const word edge = down ? 1 : largest;                                              \
        const word step = (word)(down ? -1 : 1) << fraction;                               \
        _Pragma("omp parallel for simd if (parallel : count > WORTH_THREADS)")             \
        for (uint64_t i = 0; i < count; i++) {                                             \
            const word bits = values[i], exponent = bits >> fraction & (largest + 1);      \
            const word change = exponent == edge ? -step * (largest - 1) : step;           \
            values[i] = (word)(exponent - 1) < largest ? bits + change : bits;             \
        }                                                                                  \
    }
// clang-format on

DEFINE_STEP_EXPONENTS(step_exponents_8, uint8_t)
DEFINE_STEP_EXPONENTS(step_exponents_16, uint16_t)
DEFINE_STEP_EXPONENTS(step_exponents_32, uint32_t)
DEFINE_STEP_EXPONENTS(step_exponents_64, uint64_t)

/* False if they are in order, as offsets and search tables are. */
static bool find_integer_range(struct changed_buffer *changed)
{
    const perflab_buffer *seen = &changed->buffer->seen;
    const char *values = values_of(changed->buffer);
    const size_t size = type_bytes(seen->type);
    const uint64_t sign = sign_bit(seen->type);
    uint64_t least = element_bits(values, size, 0) ^ sign;
    uint64_t most = least;
    bool rises = false;
    bool falls = false;
    // clang-format off
#pragma omp parallel for if (seen->count > WORTH_THREADS) \
    reduction(min : least) reduction(max : most) reduction(|| : rises, falls)
    // clang-format on
    for (uint64_t i = 1; i < seen->count; i++) {
        const uint64_t before = element_bits(values, size, i - 1) ^ sign;
        const uint64_t rank = element_bits(values, size, i) ^ sign;
        least = rank < least ? rank : least;
        most = rank > most ? rank : most;
        rises = rises || rank > before;
        falls = falls || rank < before;
    }
    /* The two sign offsets cancel as they wrap. */
    changed->least_plus_most = least + most;
    changed->is_sorted = rises != falls;
    return rises && falls;
}

/* They keep their order and both their ends, so offsets and indices stay within bounds. */
static void halve_distances_from_first(struct changed_buffer *changed)
{
    perflab_buffer values = starting_values(&changed->buffer->seen);
    const double first = perflab_get(&values, 0);
    changed->saved = buffers_spare_copy(values.host, values.bytes);
    for (uint64_t i = 1; changed->saved && i + 1 < values.count; i++)
        perflab_set(&values, i, first + trunc((perflab_get(&values, i) - first) / 2));
}

static void mirror_integers(const struct changed_buffer *changed)
{
    const perflab_buffer *seen = &changed->buffer->seen;
    const size_t size = type_bytes(seen->type);
    const uint64_t sum = changed->least_plus_most;
    void *values = values_of(changed->buffer);
#pragma omp parallel for if (seen->count > WORTH_THREADS)
    for (uint64_t i = 0; i < seen->count; i++)
        set_element_bits(values, size, i, sum - element_bits(values, size, i));
}

static void change_in_place(const struct changed_buffer *changed, bool forwards)
{
    const perflab_buffer *seen = &changed->buffer->seen;
    const struct element_type *type = element_type(seen->type);
    const unsigned largest = (1U << type->exponent_bits) - 2;
    void *values = values_of(changed->buffer);
    if (!is_floating(seen->type))
        mirror_integers(changed);
    else if (type->bits == 8)
        step_exponents_8(values, seen->count, fraction_bits(seen->type), largest, forwards);
    else if (type->bits == 16)
        step_exponents_16(values, seen->count, fraction_bits(seen->type), largest, forwards);
    else if (type->bits == 32)
        step_exponents_32(values, seen->count, fraction_bits(seen->type), largest, forwards);
    else
        step_exponents_64(values, seen->count, fraction_bits(seen->type), largest, forwards);
}

/* A matrix stays symmetric, definite or diagonally dominant, and a second reversal undoes it. */
static void reverse(const struct changed_buffer *changed)
{
    const perflab_buffer *seen = &changed->buffer->seen;
    const size_t size = type_bytes(seen->type);
    const uint64_t lanes = lanes_of(seen);
    char *values = values_of(changed->buffer);
#pragma omp parallel for if (seen->count > WORTH_THREADS)
    for (uint64_t i = 0; i < seen->count / lanes / 2 * lanes; i++) {
        const uint64_t j = (seen->count - 1 - i) ^ (lanes - 1),
                       held = element_bits(values, size, i);
        set_element_bits(values, size, i, element_bits(values, size, j));
        set_element_bits(values, size, j, held);
    }
}

static bool is_in_order(const struct buffer *buffer)
{
    perflab_buffer values = starting_values(&buffer->seen);
    bool rises = false;
    bool falls = false;
    for (uint64_t i = 1; i < values.count && !(rises && falls); i++) {
        rises |= perflab_get(&values, i) > perflab_get(&values, i - 1);
        falls |= perflab_get(&values, i) < perflab_get(&values, i - 1);
    }
    return !(rises && falls);
}

static bool is_as_filled(const struct buffer *buffer)
{
    uint64_t sum = 0;
    return buffer->filled_checksum &&
           device_cpu()->checksum(values_of(buffer), buffer->seen.bytes, &sum) &&
           sum == buffer->filled_checksum;
}

/* `sequence` differs between buffers, so that elements meet other partners. */
static bool resample(const struct problem *problem, struct changed_buffer *changed,
                     uint32_t sequence, uint64_t sources)
{
    const perflab_buffer *seen = &changed->buffer->seen;
    const size_t size = type_bytes(seen->type);
    char *values = values_of(changed->buffer);
    if (!(changed->saved = buffers_spare_copy(values, seen->bytes)))
        return false;
#pragma omp parallel for if (seen->count > WORTH_THREADS)
    for (uint64_t i = 0; i < seen->count; i++) {
        const double place = numbers_random(&problem->c, sequence, i);
        memcpy(values + i * size, changed->saved + (uint64_t)(place * (double)sources) * size,
               size);
    }
    return true;
}

static void halve(const struct changed_buffer *changed)
{
    perflab_buffer values = starting_values(&changed->buffer->seen);
#pragma omp parallel for if (values.count > WORTH_THREADS)
    for (uint64_t i = 0; i < values.count; i++)
        perflab_set(&values, i, perflab_get(&values, i) / 2);
}

/* Returns whether it has resampled the values. */
static bool change(const struct problem *problem, struct changed_buffer *changed,
                   enum input_draw draw, uint32_t sequence, unsigned variation)
{
    const struct buffer *buffer = changed->buffer;
    const uint64_t count = buffer->seen.count;
    const bool is_resampled =
        (draw > DRAW_MOVED || (draw == DRAW_MOVED && is_as_filled(buffer))) &&
        resample(problem, changed, sequence, draw == DRAW_NARROWED && count > 2 ? 2 : count);
    /* In these types ordinary values have the least exponent, which a step takes to the largest. */
    const bool has_short_exponent =
        is_floating(buffer->seen.type) && element_type(buffer->seen.type)->exponent_bits < 8;
    if (has_short_exponent && !is_resampled)
        changed->saved = buffers_spare_copy(values_of(buffer), buffer->seen.bytes);
    changed->is_reversed = draw >= DRAW_MOVED && !is_resampled && !is_in_order(buffer);
    if (changed->is_reversed)
        reverse(changed);
    if (draw > DRAW_MOVED && is_resampled)
        return true;
    changed->steps = is_floating(buffer->seen.type) && !has_short_exponent ? 1 + variation : 1;
    for (unsigned step = 0; step < changed->steps; step++)
        if (has_short_exponent && changed->saved)
            halve(changed);
        else
            change_in_place(changed, true);
    return is_resampled;
}

static void undo(const struct changed_buffer *changed)
{
    if (changed->saved) {
        buffers_take_back(values_of(changed->buffer), changed->saved, changed->buffer->seen.bytes);
        return;
    }
    for (unsigned step = 0; step < changed->steps; step++)
        change_in_place(changed, false);
    if (changed->is_reversed)
        reverse(changed);
}

static bool may_vary(const struct problem *problem, const struct buffer *buffer)
{
    return is_read(buffer) && !(buffer->flags & PERFLAB_RESIDENT) && buffer->seen.count > 0 &&
           buffer_side(problem, buffer)->device == problem->device;
}

static bool has_floating_input(const struct problem *problem)
{
    for (size_t i = 0; i < problem->buffer_count; i++)
        if (problem->buffers[i]->role == PERFLAB_INPUT &&
            is_floating(problem->buffers[i]->seen.type) && may_vary(problem, problem->buffers[i]))
            return true;
    return false;
}

static bool is_worth_changing(const struct problem *problem, struct changed_buffer *changed)
{
    const struct buffer *buffer = changed->buffer;
    if (!may_vary(problem, buffer))
        return false;
    if (is_floating(buffer->seen.type))
        return true;
    const bool may_be_indices = type_bytes(buffer->seen.type) > 2 && has_floating_input(problem);
    return (buffer->is_random || (buffer->seen.count >= FEWEST_INTEGERS && !may_be_indices)) &&
           find_integer_range(changed);
}

/* Also gives the variant its threads back. */
static bool publish(struct problem *problem, const struct other_inputs *other)
{
    bool fine = true;
    for (size_t i = 0; fine && problem->device->gpu && i < other->count; i++)
        fine = buffers_mirror_input(problem, other->items[i].buffer);
    fine = fine && buffers_copy_to_symbols(problem, true);
    if (problem->c.variant)
        problem_restore_threads(problem);
    return (fine && problem->device->wait()) || problem_device_failed(problem);
}

static bool differs(const struct changed_buffer *changed)
{
    return memcmp(changed->saved, values_of(changed->buffer), changed->buffer->seen.bytes) != 0;
}

/* Only a workload's init knows what its inputs must be like, so it makes them again from another
 * seed. That is taken back if it changes a resident input, which the others may have to match. */
static bool reseed(struct problem *problem, unsigned number, struct other_inputs *other)
{
    struct other_inputs all = {0};
    bool has_copies = true, is_kept = true;
    /* Outputs too, since init may write those. */
    for (size_t i = 0; has_copies && i < problem->loaded->spec->buffers.count; i++) {
        struct buffer *buffer = problem->buffers[i];
        char *saved = buffers_spare_copy(values_of(buffer), buffer->seen.bytes);
        if ((has_copies = saved))
            *APPEND(all.items, all.count) = (struct changed_buffer){buffer, .saved = saved};
    }
    const bool fine = !has_copies || workload_refill(problem, problem->c.seed + 1 + number);
    for (size_t i = 0; i < all.count; i++)
        is_kept &= !is_read(all.items[i].buffer) || may_vary(problem, all.items[i].buffer) ||
                   !differs(&all.items[i]);
    for (size_t i = 0; i < all.count; i++) {
        if (!is_kept || !is_read(all.items[i].buffer) || !differs(&all.items[i])) {
            undo(&all.items[i]);
            continue;
        }
        *APPEND(other->items, other->count) = all.items[i];
        other->resampled_count += all.items[i].buffer->seen.count;
    }
    free(all.items);
    return fine;
}

static bool is_among(const struct other_inputs *other, const struct buffer *buffer)
{
    for (size_t i = 0; i < other->count; i++)
        if (other->items[i].buffer == buffer)
            return true;
    return false;
}

bool inputs_change(struct problem *problem, enum input_draw draw, struct other_inputs *other)
{
    return inputs_vary(problem, draw, 0, other);
}

bool inputs_vary(struct problem *problem, enum input_draw draw, unsigned variation,
                 struct other_inputs *other)
{
    *other = (struct other_inputs){0};
    threads_use(threads_all());
    if (workload_has_init(problem) && !reseed(problem, draw + DRAW_COUNT * variation, other))
        return false;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        struct changed_buffer changed = {.buffer = problem->buffers[i]};
        if (is_among(other, changed.buffer))
            continue;
        if (is_worth_changing(problem, &changed)) {
            if (change(problem, &changed, changed.buffer->is_structured ? DRAW_SCALED : draw,
                       UINT32_MAX -
                           (uint32_t)(DRAW_COUNT * (i + variation * problem->buffer_count) + draw),
                       variation))
                other->resampled_count += changed.buffer->seen.count;
            *APPEND(other->items, other->count) = changed;
        } else if (changed.is_sorted && draw >= DRAW_MOVED && workload_of(problem)) {
            halve_distances_from_first(&changed);
            if (changed.saved)
                *APPEND(other->items, other->count) = changed;
        }
    }
    return publish(problem, other);
}

bool inputs_edit(struct problem *problem, input_editor *edit, uint32_t number,
                 struct other_inputs *other)
{
    *other = (struct other_inputs){0};
    threads_use(threads_all());
    for (size_t i = 0; i < problem->buffer_count; i++) {
        struct buffer *buffer = problem->buffers[i];
        perflab_buffer values = starting_values(&buffer->seen);
        if (!is_read(buffer) || !is_floating(values.type))
            continue;
        char *saved = buffers_spare_copy(values.host, values.bytes);
        if (!saved)
            return problem_stop(problem, STATUS_SKIPPED, "no memory for a copy of %s",
                                buffer->name);
        *APPEND(other->items, other->count) = (struct changed_buffer){buffer, .saved = saved};
        edit(problem, &values, (uint32_t)(number * problem->buffer_count + i) + (1U << 31));
    }
    return publish(problem, other);
}

bool inputs_put_back(struct problem *problem, struct other_inputs *other)
{
    threads_use(threads_all());
    for (size_t i = 0; i < other->count; i++)
        undo(&other->items[i]);
    const bool fine = publish(problem, other);
    free(other->items);
    other->items = NULL;
    return fine;
}
