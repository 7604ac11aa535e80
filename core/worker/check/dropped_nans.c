/* The processor's flag tells that verify has met a NaN. That is harmless if it comes from the 0/0
 * or inf - inf of an exact answer, or if it has nothing to do with the answer, as in LAPACK's test
 * of the arithmetic. */
#include "worker/check/dropped_nans.h"

#include "util/memory.h"
#include "worker/check/fault_injection.h"
#include "worker/check/verify.h"
#include "worker/engines/workload.h"
#include "worker/problem/buffers.h"

#include <math.h>

/* Of an output's RMS. The first is enough to move a zero, and seldom enough to change a sign. */
#define SLIGHT_SHARE 1e-4
#define GROSS_SHARE 1e3

enum {
    SAMPLED_ELEMENTS = 16
};

/* An integer stays in range. */
static void add_slight_errors(struct buffer *output)
{
    const double amount = SLIGHT_SHARE * fault_scale(output);
    for (uint64_t i = 0; i < output->answer_count; i++) {
        const double value = perflab_get(&output->seen, i);
        perflab_set(&output->seen, i,
                    !is_floating(output->seen.type) ? value + (value > 0 ? -1 : 1)
                    : isinf(value)                  ? -value
                                                    : value + amount);
    }
}

/* The outputs from `first` on get slight errors; or, if `constant` is given, the floating-point
 * ones get that. */
static bool makes_nan_after_change(struct problem *problem, size_t first, const double *constant)
{
    if (first == problem->buffer_count) {
        verify_accepts(problem);
        return workload_of(problem)->verify_made_nan;
    }
    struct buffer *buffer = problem->buffers[first];
    if (!is_written(buffer) || (constant && !is_floating(buffer->seen.type)))
        return makes_nan_after_change(problem, first + 1, constant);
    void *saved = memory_or_exit(buffers_spare_copy(buffer->seen.host, buffer->seen.bytes));
    if (!constant)
        add_slight_errors(buffer);
    for (uint64_t i = 0; constant && i < buffer->answer_count; i++)
        perflab_set(&buffer->seen, i, *constant);
    const bool makes = makes_nan_after_change(problem, first + 1, constant);
    buffers_take_back(buffer->seen.host, saved, buffer->seen.bytes);
    return makes;
}

static bool depends_on_answer(struct problem *problem)
{
    /* One of them lies in the domain of most logarithms and roots. */
    static const double constants[] = {0.5, 256, -256};
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (!makes_nan_after_change(problem, 0, &constants[i]))
            return true;
    return false;
}

static bool passes_a_spoiled_element(struct problem *problem, struct buffer *output)
{
    const size_t size = type_bytes(output->seen.type);
    const double spoiled = GROSS_SHARE * fault_scale(output);
    bool passes = false;
    for (size_t s = 0; !passes && s < SAMPLED_ELEMENTS; s++) {
        const uint64_t index = hash_bytes(0, &s, sizeof s) % output->answer_count;
        const uint64_t bits = element_bits(output->seen.host, size, index);
        perflab_set(&output->seen, index, spoiled);
        passes = verify_accepts(problem);
        set_element_bits(output->seen.host, size, index, bits);
    }
    return passes;
}

bool verify_drops_nans(struct problem *problem)
{
    const struct workload *workload = workload_of(problem);
    bool may = workload && spec_has_key(problem->loaded->spec, KEY_VERIFY);
    for (size_t i = 0; may && i < problem->buffer_count; i++)
        may = !(problem->buffers[i]->flags & (PERFLAB_MAY_BE_NAN | PERFLAB_PARTLY_WRITTEN));
    if (!may || !verify_accepts(problem) || !workload->verify_made_nan ||
        !makes_nan_after_change(problem, 0, NULL))
        return false;
    bool drops = depends_on_answer(problem);
    for (size_t i = 0; !drops && i < problem->buffer_count; i++) {
        struct buffer *buffer = problem->buffers[i];
        drops = is_written(buffer) && buffer->answer_count && is_floating(buffer->seen.type) &&
                passes_a_spoiled_element(problem, buffer);
    }
    return drops;
}
