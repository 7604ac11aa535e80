#include "worker/check/fault_injection.h"

#include "util/memory.h"
#include "worker/check/poison.h"
#include "worker/check/verify.h"
#include "worker/engines/workload.h"
#include "worker/problem/buffers.h"
#include "worker/problem/numbers.h"

#include <math.h>
#include <stdlib.h>

enum {
    ROUNDINGS = 4,
    RANDOM_PLACES = 3,
    NEARNESS_SAMPLES = 1021,
    /* Of an output's RMS. Rounding alone is near 1% in the coarse units. */
    FINE_PERCENT = 1,
    GROSS_PERCENT = 10,
    COARSE_UNIT_PERCENT = 100
};

static inline bool is_answer(const struct buffer *buffer, uint64_t index)
{
    return index < buffer->answer_count &&
           (!(buffer->flags & PERFLAB_PARTLY_WRITTEN) || !is_masked(buffer, index));
}

static bool has_mask(const struct buffer *buffer)
{
    return buffer->flags & PERFLAB_PARTLY_WRITTEN;
}

static bool is_masked_in(const void *buffer, uint64_t index)
{
    return is_masked(buffer, index);
}

/* 0 if it has no finite answers. */
static double rms_of(const struct buffer *buffer)
{
    return fmax(0, numbers_rms(&buffer->seen, buffer->answer_count, 1,
                               has_mask(buffer) ? is_masked_in : NULL, buffer));
}

/* An integer moves towards zero, and by a whole step, so that it stays in range and does change. */
static double with_error(double value, double amount, bool is_real)
{
    if (is_real)
        return isfinite(value) ? value + amount : 0;
    return fabs(value) >= ceil(amount) ? value - copysign(ceil(amount), value) : value == 0;
}

static void add_errors(struct buffer *buffer, uint64_t first, uint64_t end, double amount)
{
    const bool is_real = is_floating(buffer->seen.type);
    end = end < buffer->answer_count ? end : buffer->answer_count;
#pragma omp parallel for if (end - first > WORTH_THREADS)
    for (uint64_t at = first; at < end; at += ELEMENT_BLOCK) {
        double values[ELEMENT_BLOCK];
        const size_t length = block_length(at, end);
        elements_to_doubles(&buffer->seen, at, length, values);
        for (size_t i = 0; i < length; i++)
            values[i] = with_error(values[i], amount, is_real);
        if (!has_mask(buffer))
            elements_from_doubles(&buffer->seen, at, length, values);
        for (size_t i = 0; has_mask(buffer) && i < length; i++)
            if (!is_masked(buffer, at + i))
                perflab_set(&buffer->seen, at + i, values[i]);
    }
}

/* Adds an error to the answers in [first, end), asks verify, and puts them back. */
static bool notices(struct problem *problem, struct buffer *buffer, uint64_t first, uint64_t end,
                    double amount)
{
    const size_t size = type_bytes(buffer->seen.type);
    char *part = (char *)buffer->seen.host + first * size;
    void *saved = memory_or_exit(buffers_spare_copy(part, (end - first) * size));
    add_errors(buffer, first, end, amount);
    const bool passed = verify_accepts(problem);
    buffers_take_back(part, saved, (end - first) * size);
    return !passed;
}

/* The nearest answer at or after `index`, going round; `count` if there is none. */
static uint64_t answer_near(const struct buffer *buffer, uint64_t index, bool backwards)
{
    const uint64_t count = buffer->seen.count;
    for (uint64_t step = 0; step < count; step++) {
        const uint64_t at = (backwards ? index + count - step : index + step) % count;
        if (is_answer(buffer, at))
            return at;
    }
    return count;
}

static bool is_coarse(const char *unit)
{
    return unit && (is_narrow_unit(unit) || text_equal(unit, "tf32"));
}

static int percent_for(const struct problem *problem, const struct buffer *buffer, int usual)
{
    return is_coarse(problem->c.unit) || is_narrow_float(buffer->seen.type) ? COARSE_UNIT_PERCENT
                                                                            : usual;
}

static double amount_of(double rms, int percent)
{
    return (rms > 0 ? rms : 1) * percent / 100;
}

double fault_scale(const struct buffer *output)
{
    return amount_of(rms_of(output), 100);
}

static bool holds_answers(const struct buffer *buffer)
{
    return is_written(buffer) && answer_near(buffer, 0, false) < buffer->seen.count;
}

static bool is_plain_output(const struct buffer *buffer)
{
    return buffer->role != PERFLAB_GENERATED && holds_answers(buffer);
}

static bool rejects_small_faults_in(struct problem *problem, struct buffer *buffer,
                                    perflab_coverage coverage)
{
    const uint64_t count = buffer->answer_count;
    const int percent = percent_for(problem, buffer, FINE_PERCENT);
    const double amount = amount_of(rms_of(buffer), percent);
    if (!notices(problem, buffer, 0, count, amount))
        return problem_stop(
            problem, STATUS_WRONG,
            "verify still passes with all of %s off by %d%% of its RMS; tighten the tolerance",
            buffer->name, percent);
    uint64_t places[3 + RANDOM_PLACES] = {0, count - 1, count / 2};
    for (size_t i = 3; i < COUNT_OF(places); i++)
        places[i] = (uint64_t)(numbers_random(&problem->c, UINT32_MAX, i) * (double)count);
    for (size_t i = 0; coverage != PERFLAB_SAMPLED && i < COUNT_OF(places); i++) {
        const uint64_t at = answer_near(buffer, places[i], places[i] == count - 1);
        if (!notices(problem, buffer, at, at + 1, amount))
            return problem_stop(
                problem, STATUS_WRONG,
                "verify still passes with %s%s off by %d%% of the RMS; check every element (a "
                "plugin that checks only a sample must report PERFLAB_SAMPLED)",
                buffer->name, element_name(buffer, at).text, percent);
    }
    return true;
}

bool verify_rejects_small_faults(struct problem *problem, perflab_coverage coverage)
{
    bool fine = verify_fetch_outputs(problem);
    for (size_t i = 0; fine && i < problem->buffer_count; i++)
        if (is_plain_output(problem->buffers[i]))
            fine = rejects_small_faults_in(problem, problem->buffers[i], coverage);
    return fine;
}

/* Whether an input has the output's type and size, and differs from it by less than a gross fault.
 * For in-out data that may be the buffer's own start. */
static bool is_nearly_the_answer(const struct buffer *buffer, const struct buffer *input,
                                 double rms, double amount)
{
    if (!is_read(input) || input->seen.type != buffer->seen.type ||
        input->seen.count != buffer->seen.count)
        return false;
    const perflab_buffer values = starting_values(&input->seen);
    double squares = 0, count = 0;
    for (uint64_t i = 0; i < values.count; i += values.count / NEARNESS_SAMPLES + 1) {
        const double distance = perflab_get(&values, i) - perflab_get(&buffer->seen, i);
        if (is_answer(buffer, i) && isfinite(distance)) {
            squares += distance * distance;
            count++;
        }
    }
    /* A transform and its inverse rightly give the input, apart from rounding. */
    const double rounding =
        input == buffer || !is_floating(values.type)
            ? 0
            : ROUNDINGS * rms * type_epsilon(element_type(values.type)->arithmetic);
    return squares <= count * amount * amount && squares >= count * rounding * rounding;
}

/* Puts `values` in place of the answers from `first` on. False if that changes nothing. */
static bool replace_answers(struct buffer *buffer, const char *values, uint64_t first)
{
    const size_t size = type_bytes(buffer->seen.type);
    char *answers = buffer->seen.host;
    bool has_changed = false;
#pragma omp parallel for reduction(|| : has_changed) if (buffer->seen.count > WORTH_THREADS)
    for (uint64_t i = first; i < buffer->answer_count; i++) {
        if (!is_answer(buffer, i) || memcmp(answers + i * size, values + i * size, size) == 0)
            continue;
        memcpy(answers + i * size, values + i * size, size);
        has_changed = true;
    }
    return has_changed;
}

/* As if the kernel had left the second half of a small update undone. */
static bool passes_half_of(struct problem *problem, struct buffer *buffer, const void *input)
{
    void *saved = buffers_spare_copy(buffer->seen.host, buffer->seen.bytes);
    const bool passes = saved &&
                        (replace_answers(buffer, input, buffer->answer_count / 2) ||
                         replace_answers(buffer, input, 0)) &&
                        verify_accepts(problem);
    if (saved)
        buffers_take_back(buffer->seen.host, saved, buffer->seen.bytes);
    return passes;
}

/* An integer output of one element may be this output's length, as after a filter. */
static uint64_t used_count(const struct problem *problem, const struct buffer *buffer)
{
    double count = (double)buffer->answer_count;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *other = problem->buffers[i];
        if (is_written(other) && other->seen.count == 1 && !is_floating(other->seen.type) &&
            perflab_get(&other->seen, 0) > 1)
            count = fmin(count, perflab_get(&other->seen, 0));
    }
    return (uint64_t)count;
}

/* A few lines of a file's may keep only the first error or the last, or let errors cancel. */
static bool passes_fault_in_halves(struct problem *problem, struct buffer *buffer, double amount)
{
    const uint64_t half = used_count(problem, buffer) / 2;
    if (!half)
        return false;
    if (!notices(problem, buffer, 0, half, amount) ||
        !notices(problem, buffer, half, buffer->answer_count, amount))
        return true;
    if (!is_floating(buffer->seen.type))
        return false;
    const size_t bytes = half * type_bytes(buffer->seen.type);
    void *saved = memory_or_exit(buffers_spare_copy(buffer->seen.host, bytes));
    add_errors(buffer, 0, half, -amount);
    const bool cancel = !notices(problem, buffer, half, 2 * half, amount);
    buffers_take_back(buffer->seen.host, saved, bytes);
    return cancel;
}

/* fabs takes a complex number, and drops its imaginary part. */
static bool passes_fault_in_one_part(struct problem *problem, struct buffer *buffer, double amount)
{
    const uint64_t lanes = lanes_of(&buffer->seen);
    bool passes = false;
    for (uint64_t lane = 0; lanes > 1 && lane < lanes && !passes; lane++) {
        void *saved = memory_or_exit(buffers_spare_copy(buffer->seen.host, buffer->seen.bytes));
        for (uint64_t i = lane; i < buffer->answer_count; i += lanes)
            perflab_set(&buffer->seen, i, with_error(perflab_get(&buffer->seen, i), amount, true));
        passes = verify_accepts(problem);
        buffers_take_back(buffer->seen.host, saved, buffer->seen.bytes);
    }
    return passes;
}

/* Zeros too, since a verify that forgets its fabs sees only what is too large. */
static bool passes_gross_fault_in(struct problem *problem, struct buffer *buffer)
{
    const double rms = rms_of(buffer);
    const double amount = amount_of(rms, percent_for(problem, buffer, GROSS_PERCENT));
    for (size_t i = 0; i < problem->buffer_count; i++) {
        const struct buffer *input = problem->buffers[i];
        if (is_nearly_the_answer(buffer, input, rms, amount) &&
            passes_half_of(problem, buffer, guard_data(upload_source(input))))
            return true;
    }
    if (workload_of(problem) && spec_has_key(problem->loaded->spec, KEY_VERIFY) &&
        !has_mask(buffer) &&
        (passes_fault_in_halves(problem, buffer, amount) ||
         passes_fault_in_one_part(problem, buffer, amount)))
        return true;
    add_errors(buffer, 0, buffer->seen.count, amount);
    if (verify_accepts(problem))
        return true;
    device_cpu()->fill(buffer->seen.host, 0, buffer->seen.bytes);
    return rms > 0 && verify_accepts(problem);
}

bool passes_gross_fault(struct problem *problem)
{
    size_t plain = 0;
    size_t all = 0;
    for (size_t i = 0; i < problem->buffer_count; i++) {
        plain += is_plain_output(problem->buffers[i]);
        all += holds_answers(problem->buffers[i]);
    }
    /* What is generated may be a mere by-product, unless there is no other output. */
    size_t left = plain ? plain : all;
    bool passes = false;
    for (size_t i = 0; left && !passes && i < problem->buffer_count; i++) {
        struct buffer *buffer = problem->buffers[i];
        if (!(plain ? is_plain_output(buffer) : holds_answers(buffer)))
            continue;
        /* Each gets its fault alone, so all but the last must be put back. */
        void *saved = --left ? buffers_spare_copy(buffer->seen.host, buffer->seen.bytes) : NULL;
        passes = (saved || !left) && passes_gross_fault_in(problem, buffer);
        if (saved)
            buffers_take_back(buffer->seen.host, saved, buffer->seen.bytes);
    }
    return passes;
}
