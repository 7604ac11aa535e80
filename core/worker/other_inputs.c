#include "worker/other_inputs.h"

#include "util/memory.h"
#include "worker/buffers.h"
#include "worker/device/threads.h"
#include "worker/numbers.h"

#include <stdlib.h>

enum {
    /* Fewer integers than this are more likely a shape than data. */
    FEWEST_INTEGERS = 16
};

struct changed_buffer {
    struct buffer *buffer;
    uint64_t least_plus_most; /* of integers, wrapping round */
    char *saved;              /* what it held, if it was resampled */
};

static char *values_of(const struct buffer *buffer)
{
    return guard_data(upload_source(buffer));
}

/* Moves each normal number's exponent one step, going round, so that a step back is exact. */
#define DEFINE_STEP_EXPONENTS(name, word, mantissa_bits, largest)                                  \
    static void name(void *values, uint64_t count, bool down)                                      \
    {                                                                                              \
        const word edge = down ? 1 : (largest);                                                    \
        const word step = (word)(down ? -1 : 1) << (mantissa_bits);                                \
        _Pragma(                                                                                   \
            "omp parallel for simd if (parallel : count > WORTH_THREADS)") for (uint64_t i = 0;    \
                                                                                i < count; i++)    \
        {                                                                                          \
            const word bits = ((word *)values)[i];                                                 \
            const word exponent = bits >> (mantissa_bits) & ((largest) + 1);                       \
            const word change = exponent == edge ? -step * ((largest)-1) : step;                   \
            ((word *)values)[i] = exponent - 1 < (largest) ? bits + change : bits;                 \
        }                                                                                          \
    }

DEFINE_STEP_EXPONENTS(step_f32_exponents, uint32_t, 23, 254)
DEFINE_STEP_EXPONENTS(step_f64_exponents, uint64_t, 52, 2046)

/* As an unsigned number in the same order. */
static inline uint64_t rank_at(const char *values, perflab_type type, uint64_t index)
{
    switch (type) {
    case PERFLAB_U8:
        return ((const uint8_t *)values)[index];
    case PERFLAB_U16:
        return ((const uint16_t *)values)[index];
    case PERFLAB_U32:
        return ((const uint32_t *)values)[index];
    case PERFLAB_I32:
        return ((const uint32_t *)values)[index] ^ UINT32_C(1) << 31;
    case PERFLAB_I64:
        return ((const uint64_t *)values)[index] ^ UINT64_C(1) << 63;
    default:
        return ((const uint64_t *)values)[index];
    }
}

/* False if they are in order, as offsets and search tables are. */
static bool survey_integers(struct changed_buffer *changed)
{
    const perflab_buffer *seen = &changed->buffer->seen;
    const char *values = values_of(changed->buffer);
    uint64_t least = rank_at(values, seen->type, 0);
    uint64_t most = least;
    bool rises = false;
    bool falls = false;
#pragma omp parallel for if (seen->count > WORTH_THREADS) reduction(min                            \
                                                                    : least) reduction(max         \
                                                                                       : most)     \
    reduction(||                                                                                   \
              : rises, falls)
    for (uint64_t i = 1; i < seen->count; i++) {
        const uint64_t before = rank_at(values, seen->type, i - 1);
        const uint64_t rank = rank_at(values, seen->type, i);
        least = rank < least ? rank : least;
        most = rank > most ? rank : most;
        rises = rises || rank > before;
        falls = falls || rank < before;
    }
    /* The two sign offsets cancel as they wrap. */
    changed->least_plus_most = least + most;
    return rises && falls;
}

static void mirror_integers(const struct changed_buffer *changed)
{
    const perflab_buffer *seen = &changed->buffer->seen;
    const size_t size = type_bytes(seen->type);
    const uint64_t sum = changed->least_plus_most;
    void *values = values_of(changed->buffer);
#pragma omp parallel for if (seen->count > WORTH_THREADS)
    for (uint64_t i = 0; i < seen->count; i++) {
        if (size == 1)
            ((uint8_t *)values)[i] = (uint8_t)(sum - ((uint8_t *)values)[i]);
        else if (size == 2)
            ((uint16_t *)values)[i] = (uint16_t)(sum - ((uint16_t *)values)[i]);
        else if (size == 4)
            ((uint32_t *)values)[i] = (uint32_t)(sum - ((uint32_t *)values)[i]);
        else
            ((uint64_t *)values)[i] = sum - ((uint64_t *)values)[i];
    }
}

static void change_in_place(const struct changed_buffer *changed, bool forwards)
{
    const perflab_buffer *seen = &changed->buffer->seen;
    if (seen->type == PERFLAB_F32)
        step_f32_exponents(values_of(changed->buffer), seen->count, forwards);
    else if (seen->type == PERFLAB_F64)
        step_f64_exponents(values_of(changed->buffer), seen->count, forwards);
    else
        mirror_integers(changed);
}

static bool resample(const struct problem *problem, struct changed_buffer *changed, unsigned draw)
{
    const perflab_buffer *seen = &changed->buffer->seen;
    const size_t size = type_bytes(seen->type);
    char *values = values_of(changed->buffer);
    if (!(changed->saved = buffers_spare_copy(values, seen->bytes)))
        return false;
#pragma omp parallel for if (seen->count > WORTH_THREADS)
    for (uint64_t i = 0; i < seen->count; i++) {
        const double place = numbers_random(&problem->c, UINT32_MAX - draw, i);
        memcpy(values + i * size, changed->saved + (uint64_t)(place * (double)seen->count) * size,
               size);
    }
    return true;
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
           survey_integers(changed);
}

/* Also gives the variant its threads back. */
static bool publish(struct problem *problem, const struct other_inputs *other)
{
    bool fine = true;
    for (size_t i = 0; fine && problem->device->gpu && i < other->count; i++)
        fine = buffers_mirror_input(problem, other->items[i].buffer);
    if (problem->c.variant)
        problem_restore_threads(problem);
    return (fine && problem->device->wait()) || problem_device_failed(problem);
}

bool inputs_change(struct problem *problem, unsigned draw, struct other_inputs *other)
{
    *other = (struct other_inputs){0};
    threads_use(threads_all());
    for (size_t i = 0; i < problem->buffer_count; i++) {
        struct changed_buffer changed = {.buffer = problem->buffers[i]};
        if (!is_worth_changing(problem, &changed))
            continue;
        const bool is_data = is_plain_data(changed.buffer);
        if (draw == 0 || !is_data || !resample(problem, &changed, draw))
            change_in_place(&changed, true);
        other->resampled_count += changed.saved ? changed.buffer->seen.count : 0;
        *APPEND(other->items, other->count) = changed;
    }
    return publish(problem, other);
}

bool inputs_put_back(struct problem *problem, struct other_inputs *other)
{
    threads_use(threads_all());
    for (size_t i = 0; i < other->count; i++) {
        const struct changed_buffer *changed = &other->items[i];
        if (changed->saved)
            buffers_take_back(values_of(changed->buffer), changed->saved,
                              changed->buffer->seen.bytes);
        else
            change_in_place(changed, false);
    }
    const bool fine = publish(problem, other);
    free(other->items);
    other->items = NULL;
    return fine;
}
