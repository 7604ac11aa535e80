#include "worker/engines/comparison.h"

#include "protocol/elements.h"
#include "util/strbuf.h"
#include "worker/problem/numbers.h"

#include <math.h>
#include <stdlib.h>

/* A running sum of this many terms of one sign can lose more than the tolerance. */
#define LONG_SUM_TERMS 1e5
/* Of an integer output's RMS: more than the digits that a record keeps. */
#define INTEGER_RESOLUTION 1e-7

static bool is_passed_over(const void *answer, uint64_t index)
{
    const perflab_buffer *mask = ((const struct answer *)answer)->mask;
    return mask && ((const unsigned char *)mask->host)[index];
}

struct answer_summary summarise_answer(const struct answer *answer)
{
    const uint64_t count = answer->count;
    const bool may_be_nan = answer->data->buffer->declared->role & PERFLAB_MAY_BE_NAN;
    uint64_t compared = 0, first_nan = UINT64_MAX;
    double largest = 0;
#pragma omp parallel for schedule(static) if (count > WORTH_THREADS) reduction(+ : compared) \
    reduction(min : first_nan) reduction(max : largest)
    for (uint64_t i = 0; i < count; i++) {
        const double value = perflab_get(answer->expected, i);
        if (is_passed_over(answer, i) || (isnan(value) && may_be_nan))
            continue;
        if (isnan(value) && answer->mask)
            ((unsigned char *)answer->mask->host)[i] = MASK_IGNORED;
        else if (isnan(value))
            first_nan = i < first_nan ? i : first_nan;
        compared += !isnan(value);
        largest = isfinite(value) && fabs(value) > largest ? fabs(value) : largest;
    }
    const double rms =
        numbers_rms(answer->expected, count, largest, answer->mask ? is_passed_over : NULL, answer);
    return (struct answer_summary){compared, first_nan, isnan(rms) ? 0 : rms};
}

struct output_fingerprint fingerprint_of(const struct answer *answer, const perflab_buffer *values)
{
    const uint64_t count = answer->count;
    double sums[FINGERPRINT_SUMS] = {0};
#pragma omp parallel for schedule(static) if (count > WORTH_THREADS) reduction(+ : sums)
    for (uint64_t first = 0; first < count; first += ELEMENT_BLOCK) {
        double block[ELEMENT_BLOCK];
        const size_t length = block_length(first, count);
        elements_to_doubles(values, first, length, block);
        for (size_t i = 0; i < length; i++) {
            const double value =
                isfinite(block[i]) && !is_passed_over(answer, first + i) ? block[i] : 0;
            const uint64_t mixed = (first + i + 1) * UINT64_C(0x9e3779b97f4a7c15);
            const uint64_t signs = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
            for (int s = 0; s < FINGERPRINT_SUMS; s++)
                sums[s] += value * (double)((int)(signs >> (63 - s) & 1) * 2 - 1);
        }
    }
    struct output_fingerprint print = {
        .resolution = answer->rms * (is_floating(values->type) ? type_tolerance(values->type)
                                                               : INTEGER_RESOLUTION)};
    for (int s = 0; s < FINGERPRINT_SUMS; s++)
        print.sums[s] = sums[s] / sqrt((double)count);
    return print;
}

/* Exact even where a double cannot hold the two. */
static double distance_of_integers(const struct answer *answer, uint64_t index)
{
    const uint64_t flip = sign_bit(answer->output->type);
    const uint64_t a = ((const uint64_t *)answer->output->host)[index] ^ flip;
    const uint64_t b = ((const uint64_t *)answer->expected->host)[index] ^ flip;
    return (double)(a > b ? a - b : b - a);
}

/* The rest is for a tolerance that the workload gives, and for integers and rearranged inputs,
 * which by default must be exact. */

static double tolerance_of(const struct bound_data *data)
{
    return data->tolerance == TOLERANCE_RMS           ? data->rms
           : data->tolerance != TOLERANCE_ELEMENTWISE ? 0
           : data->relative > 0                       ? data->relative
                                                      : data->absolute;
}

/* What a distance is divided by, so that it can be held against tolerance_of. */
static double scale_of(const struct answer *answer, uint64_t index)
{
    const struct bound_data *data = answer->data;
    const uint64_t lanes = lanes_of(answer->output);
    if (data->tolerance == TOLERANCE_RMS)
        return answer->rms * sqrt((double)lanes);
    if (data->tolerance != TOLERANCE_ELEMENTWISE || !(data->relative > 0))
        return 1;
    const double other = lanes > 1 ? perflab_get(answer->expected, index ^ 1) : 0;
    return hypot(perflab_get(answer->expected, index), isfinite(other) ? other : 0) +
           data->absolute / data->relative;
}

static double distance_at(const struct answer *answer, uint64_t index)
{
    const double value = perflab_get(answer->output, index);
    const double expected = perflab_get(answer->expected, index);
    return is_passed_over(answer, index) || (isnan(value) && isnan(expected))
               ? 0
               : distance_between(value, expected);
}

static struct miss worst_element(const struct answer *answer)
{
    const uint64_t count = answer->count;
    const bool is_wide = is_wide_integer(answer->output->type);
    const bool is_complex = lanes_of(answer->output) > 1;
    struct miss worst = {0};
#pragma omp parallel for schedule(static) if (count > WORTH_THREADS) reduction(worse : worst)
    for (uint64_t i = 0; i < count; i++) {
        double distance = is_wide ? distance_of_integers(answer, i) : distance_at(answer, i);
        if (distance == 0 || is_passed_over(answer, i))
            continue;
        if (is_complex)
            distance = modulus_at_larger(distance, distance_at(answer, i ^ 1));
        const double error =
            isfinite(distance) && distance > 0 ? distance / scale_of(answer, i) : distance;
        if (is_worse(error, worst.error))
            worst = (struct miss){error, i};
    }
    return worst;
}

static char *explain_given(const struct answer *answer)
{
    const char *name = answer->data->buffer->name;
    if (answer->data->tolerance != TOLERANCE_USUAL)
        return format_text("The tolerance comes from tolerance.%s", name);
    if (answer->is_rearrangement)
        return format_text("The reference only rearranges an input, so the answer must match "
                           "exactly, unless tolerance.%s says otherwise",
                           name);
    return format_text("Integers must match exactly, unless tolerance.%s says otherwise. If ties "
                       "allow several right answers, break them alike in every variant, or output "
                       "a value instead of its index",
                       name);
}

static char *explain_default(const struct answer *answer, const struct tolerance_result *result)
{
    struct strbuf text = {0};
    const char *measure = answer->model.base.host ? "update" : "value";
    if (result->rule == RULE_BIAS)
        strbuf_format(&text,
                      "Each element is within the default tolerance, but the errors are "
                      "systematic: a bias of %+.2g%% of the %s",
                      100 * result->bias, measure);
    else if (result->rule == RULE_RMS)
        strbuf_format(&text, "Each element is within the default tolerance, but the RMS error is "
                             "more than rounding explains, as with a lower precision");
    else
        strbuf_format(&text, "The default tolerance is relative to each element's %s", measure);
    if (result->terms > LONG_SUM_TERMS &&
        result->share < 1 / type_tolerance(answer->output->type) / 8)
        strbuf_add(&text, ". A long running sum can lose this much accuracy, so add in blocks or "
                          "in a wider type");
    strbuf_format(&text, ". To set another rule, add 'tolerance.%s = ...' to the workload",
                  answer->data->buffer->name);
    return strbuf_take(&text);
}

void judge_output(perflab_case *c, const struct answer *answer)
{
    const bool is_default = answer->model.expected;
    const struct tolerance_result result =
        is_default ? tolerance_judge(&answer->model, answer->output) : (struct tolerance_result){0};
    const double tolerance =
        is_default ? type_tolerance(answer->output->type) : tolerance_of(answer->data);
    const struct miss worst =
        is_default ? (struct miss){result.share * tolerance, result.index} : worst_element(answer);
    perflab_note_worst(c, answer->output, worst.index, perflab_get(answer->expected, worst.index),
                       worst.error);
    perflab_judge(c, answer->output, worst.error, tolerance);
    if (worst.error <= tolerance)
        return;
    struct buffer *output = (struct buffer *)answer->output;
    free(output->explanation);
    output->explanation = is_default ? explain_default(answer, &result) : explain_given(answer);
}
