/* An element's error is set against the kernel's contribution to it: the reference's value, less
 * the input that it updates, if there is one. A contribution that happens to be near zero is the
 * difference of larger terms, so the median of its neighbours stands in for it.
 *
 * Three rules must hold. Each element must be near its reference, which finds skipped work. The RMS
 * of the errors must be much smaller, which finds a lower precision. And their mean must be smaller
 * still, or within chance, which finds a bias below the rounding of a 16-bit type.
 *
 * Where terms cancel, the rounding of a sound kernel follows the size of the terms, which the
 * answer does not show. The sensitivity does. It only ever widens what is allowed, so it need not
 * be measured for an output that passes without it. */
#include "worker/engines/default_tolerance.h"

#include "protocol/elements.h"
#include "util/memory.h"
#include "util/stats.h"
#include "worker/device/element_loops.h"
#include "worker/problem/numbers.h"

#include <float.h>
#include <stdlib.h>

/* Shares of a type's tolerance. The second is for terms that cancel against a constant, as in
 * 1 - cos(x), which neither the answer nor the sensitivity shows. */
#define MEAN_SHARE (1.0 / 8)
#define FLOOR_SHARE (1.0 / 16)
#define SENSITIVITY_SHARE (1.0 / 32)

/* An output nearly copies an input if their typical difference is under this share of it. */
#define NEAR_COPY 0.25
/* In units of the last place of an updated value: the rounding of a few operations, and of many
 * steps. The second is allowed only up to a share of the update, and a smaller one for a bias. */
#define FEW_ROUNDINGS 4.0
#define MANY_ROUNDINGS 128.0
#define MANY_ROUNDINGS_SHARE (1.0 / 16)
#define MANY_ROUNDINGS_BIAS_SHARE 0.01
/* A rounded constant biases every element alike, by up to this many units. That may explain at most
 * this share of the contribution. */
#define CONSTANT_ROUNDINGS 2.0
#define CONSTANT_ROUNDINGS_SHARE 0.25
#define STANDARD_ERRORS 6.0

enum {
    BLOCK = 256,
    END_LENGTH = 16,
    BLOCK_SAMPLES = 15,
    BUFFER_SAMPLES = 1023,
    FEWEST_FOR_MEANS = 64
};

static double arithmetic_epsilon(perflab_type type)
{
    return type_epsilon(element_type(type)->arithmetic);
}

/* The smallest denormal number. */
static double smallest_step(perflab_type type)
{
    return ldexp(type_epsilon(type), 2 - (1 << (element_type(type)->exponent_bits - 1)));
}

static inline double larger(double a, double b)
{
    return a > b ? a : b;
}

static inline double smaller(double a, double b)
{
    return a < b ? a : b;
}

static uint64_t block_count(uint64_t count)
{
    return (count + BLOCK - 1) / BLOCK;
}

static size_t length_of_block(uint64_t block, uint64_t count)
{
    return count - block * BLOCK < BLOCK ? count - block * BLOCK : BLOCK;
}

struct quantiles {
    double median, high; /* the second is the 90th percentile; both are 0 for no values */
};

/* Of the sizes that are finite and not 0, estimated from at most `most`. Overwrites `values`. */
static struct quantiles quantiles_of(double *values, size_t count, size_t most)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        values[kept] = fabs(values[i]);
        kept += values[kept] > 0 && values[kept] <= DBL_MAX;
    }
    const size_t taken = kept < most ? kept : most;
    for (size_t i = 0; i < taken; i++) {
        const double value = values[i * kept / taken];
        size_t at = i;
        for (; at > 0 && values[at - 1] > value; at--)
            values[at] = values[at - 1];
        values[at] = value;
    }
    return taken ? (struct quantiles){values[taken / 2], values[taken * 9 / 10]}
                 : (struct quantiles){0};
}

/* Spread by the golden ratio, so that no row length puts them all in one column. */
static uint64_t sample_index(size_t sample, uint64_t count)
{
    return (uint64_t)(fmod((double)sample * 0.6180339887498949, 1) * (double)count);
}

static struct quantiles sampled_quantiles(const perflab_buffer *buffer, uint64_t count)
{
    double values[BUFFER_SAMPLES];
    for (size_t i = 0; count && i < BUFFER_SAMPLES; i++)
        values[i] = perflab_get(buffer, sample_index(i, count));
    return quantiles_of(values, count ? BUFFER_SAMPLES : 0, BUFFER_SAMPLES);
}

static double median_distance(const struct tolerance_model *model, const perflab_buffer *input)
{
    double distances[BUFFER_SAMPLES];
    size_t taken = 0;
    for (size_t i = 0; i < BUFFER_SAMPLES; i++) {
        const uint64_t at = sample_index(i, model->count);
        distances[taken] = fabs(perflab_get(model->expected, at) - perflab_get(input, at));
        taken += !isnan(distances[taken]) && !(model->mask && model->mask[at]);
    }
    return median_of(distances, taken);
}

/* Gives the reference's values and the contributions. Both are NaN where they are passed over. */
static size_t load_block(const struct tolerance_model *model, uint64_t block, double *expected,
                         double *contributions)
{
    const size_t length = length_of_block(block, model->count);
    elements_to_doubles(model->expected, block * BLOCK, length, expected);
    for (size_t i = 0; model->mask && i < length; i++)
        expected[i] = model->mask[block * BLOCK + i] ? NAN : expected[i];
    if (!model->base.host) {
        memcpy(contributions, expected, length * sizeof *expected);
        return length;
    }
    elements_to_doubles(&model->base, block * BLOCK, length, contributions);
    for (size_t i = 0; i < length; i++)
        contributions[i] = expected[i] - (isfinite(contributions[i]) ? contributions[i] : 0);
    return length;
}

/* Fills `typical` with each block's own median, and gives the quantiles of the whole output. */
static struct quantiles contribution_quantiles(struct tolerance_model *model)
{
    const uint64_t blocks = block_count(model->count);
    double *medians = allocate_zeroed(blocks, sizeof *medians);
    double *highs = allocate_zeroed(blocks, sizeof *highs);
#pragma omp parallel for schedule(static) if (model->count > WORTH_THREADS)
    for (uint64_t block = 0; block < blocks; block++) {
        double expected[BLOCK], contributions[BLOCK];
        const size_t length = load_block(model, block, expected, contributions);
        const struct quantiles own = quantiles_of(contributions, length, BLOCK_SAMPLES);
        model->typical[block] = medians[block] = own.median;
        highs[block] = own.high;
    }
    const struct quantiles of_medians = quantiles_of(medians, blocks, BUFFER_SAMPLES);
    const struct quantiles of_highs = quantiles_of(highs, blocks, BUFFER_SAMPLES);
    free(medians);
    free(highs);
    return (struct quantiles){of_medians.median, fmax(of_medians.high, of_highs.median)};
}

static double typical_at_end(const struct tolerance_model *model, bool is_last)
{
    const uint64_t first = is_last && model->count > END_LENGTH ? model->count - END_LENGTH : 0;
    double sizes[END_LENGTH] = {0};
    for (uint64_t i = first; i < model->count && i < first + END_LENGTH; i++)
        if (!(model->mask && model->mask[i]))
            sizes[i - first] = perflab_get(model->expected, i) -
                               (model->base.host ? perflab_get(&model->base, i) : 0);
    const double own = quantiles_of(sizes, END_LENGTH, END_LENGTH).median;
    return model->can_measure_sensitivity && own > 0 ? own : INFINITY;
}

static double typical_at(const struct tolerance_model *model, uint64_t index)
{
    const double typical = model->typical[index / BLOCK];
    return index < END_LENGTH                   ? smaller(typical, model->at_ends[0])
           : index + END_LENGTH >= model->count ? smaller(typical, model->at_ends[1])
                                                : typical;
}

void tolerance_fit(struct tolerance_model *model, const perflab_buffer *inputs, size_t input_count)
{
    const perflab_type type = model->expected->type;
    const double size = sampled_quantiles(model->expected, model->count).median;
    double nearest = NEAR_COPY * size, input_size = 0;
    int input_bits = 0;
    for (const perflab_buffer *input = inputs; input < inputs + input_count; input++) {
        model->input_count += (double)input->count;
        input_size = fmax(input_size, sampled_quantiles(input, input->count).high);
        input_bits = (int)fmax(input_bits, fraction_bits(input->type));
        /* A few numbers may be near the answer by chance. */
        const bool may_be_base = is_floating(input->type) &&
                                 input->count == model->expected->count &&
                                 (input->initial || input->count >= FEWEST_FOR_MEANS);
        const double distance = may_be_base ? median_distance(model, input) : NAN;
        if (distance < nearest) {
            nearest = distance;
            model->base = *input;
        }
    }
    model->is_wider_than_inputs = input_bits > 0 && input_bits < fraction_bits(type);
    model->typical = allocate_zeroed(block_count(model->count), sizeof *model->typical);
    struct quantiles whole = contribution_quantiles(model);
    /* A difference that is only rounding, as after a transform and its inverse, is no update. */
    if (model->base.host && whole.median <= FEW_ROUNDINGS * arithmetic_epsilon(type) * size) {
        model->base = (perflab_buffer){0};
        whole = contribution_quantiles(model);
    }
    /* An output that is only near an input may be worked out in any way, so its small elements have
     * the rounding of typical ones. */
    model->least_size = model->base.initial ? 0 : size;
    /* With no sensitivity to tell, most of a transform may be terms that cancel. */
    const double terms_size = model->can_measure_sensitivity || model->base.host
                                  ? 0
                                  : fmin(model->rms, input_size * sqrt(model->input_count));
    model->floor =
        FLOOR_SHARE * type_tolerance(type) * fmax(fmin(whole.high, input_size), terms_size) +
        FEW_ROUNDINGS * smallest_step(type);
    /* The stricter of the two medians may reject a sound kernel, which the sensitivity mends. */
    for (uint64_t block = 0; block < block_count(model->count); block++) {
        const double own = model->typical[block];
        const bool takes_own =
            model->can_measure_sensitivity ? own > 0 && own < whole.median : own > whole.median;
        model->typical[block] = takes_own ? own : whole.median;
    }
    model->at_ends[0] = typical_at_end(model, false);
    model->at_ends[1] = typical_at_end(model, true);
}

void tolerance_free(struct tolerance_model *model)
{
    free(model->typical);
    free(model->sensitivity);
}

void smooth_sensitivity(double *sensitivity, uint64_t count)
{
#pragma omp parallel for schedule(static) if (count > WORTH_THREADS)
    for (uint64_t block = 0; block < block_count(count); block++) {
        double values[BLOCK], *own = sensitivity + block * BLOCK;
        const size_t length = length_of_block(block, count);
        memcpy(values, own, length * sizeof *own);
        const double median = quantiles_of(values, length, BLOCK_SAMPLES).median;
        for (size_t i = 0; i < length; i++)
            own[i] = fmax(own[i], median);
    }
}

/* What is allowed, as shares of the contribution, of the value and of the sensitivity. */
struct limits {
    double element, mean;
    double few_roundings, many_roundings, constant_roundings;
    double steps_share; /* of the many roundings that may lean one way: at most one for each term */
    double sensitivity, mean_sensitivity;
};

static struct limits limits_for(const struct tolerance_model *model, double terms)
{
    const perflab_type type = model->expected->type;
    const double tolerance = type_tolerance(type), epsilon = arithmetic_epsilon(type);
    const double stored_epsilon = type_epsilon(type);
    /* About seven standard deviations of the rounding error of a running sum. */
    const double long_sum = epsilon * sqrt(terms);
    /* Tensor cores truncate as they add, and narrow inputs leave no lower precision to find. */
    const double mean = model->is_wider_than_inputs ? tolerance : MEAN_SHARE * tolerance;
    /* A 16-bit kernel may also round what it has worked out so far, but that gives no bias. No
     * kernel does so in 8 bits. */
    const double cancelling =
        fmax(SENSITIVITY_SHARE * type_tolerance(element_type(type)->arithmetic), 2 * long_sum);
    return (struct limits){
        .element = fmax(tolerance, long_sum),
        .mean = fmax(mean, long_sum),
        .few_roundings = fmax(FEW_ROUNDINGS * epsilon, stored_epsilon),
        .many_roundings = MANY_ROUNDINGS * epsilon,
        .steps_share = fmin(1, terms / MANY_ROUNDINGS),
        .constant_roundings = is_narrow_float(type) ? mean : CONSTANT_ROUNDINGS * epsilon,
        .sensitivity = fmax(fmin(stored_epsilon, type_epsilon(PERFLAB_BF16)), cancelling),
        .mean_sensitivity = cancelling / 4};
}

/* Over the elements, each error divided by what that element is allowed. */
struct sums {
    struct miss worst;
    double count, squares, rms_squares;
    double contribution;             /* its size */
    double outward, outward_allowed; /* errors in the direction of the contribution */
    double upward, upward_allowed;
};

static struct sums add_sums(struct sums a, struct sums b)
{
    return (struct sums){worse_miss(a.worst, b.worst),
                         a.count + b.count,
                         a.squares + b.squares,
                         a.rms_squares + b.rms_squares,
                         a.contribution + b.contribution,
                         a.outward + b.outward,
                         a.outward_allowed + b.outward_allowed,
                         a.upward + b.upward,
                         a.upward_allowed + b.upward_allowed};
}

#pragma omp declare reduction(add : struct sums : omp_out = add_sums(omp_out, omp_in))

/* Of a complex number, the modulus. A block holds whole pairs. */
static inline double size_at(const struct tolerance_model *model, const double *values, size_t i)
{
    return model->is_complex && isfinite(values[i ^ 1]) ? hypot(values[i], values[i ^ 1])
                                                        : fabs(values[i]);
}

static struct sums judge_block(const struct tolerance_model *model, const struct limits *limits,
                               const perflab_buffer *output, const double *sensitivity,
                               uint64_t block)
{
    double values[BLOCK], expected[BLOCK], contributions[BLOCK];
    const size_t length = load_block(model, block, expected, contributions);
    const uint64_t first = block * BLOCK;
    elements_to_doubles(output, first, length, values);
    struct sums sums = {0};
    for (size_t i = 0; i < length; i++) {
        const double error = values[i] - expected[i];
        if (!isfinite(error)) {
            const bool agrees =
                values[i] == expected[i] || (isnan(values[i]) && isnan(expected[i]));
            if (!agrees && !(model->mask && model->mask[first + i]))
                sums.worst = worse_miss(sums.worst, (struct miss){fabs(error), first + i});
            continue;
        }
        const double size = size_at(model, expected, i), change = size_at(model, contributions, i);
        const double scale = larger(change, typical_at(model, first + i));
        const double moves = sensitivity ? sensitivity[first + i] : 0;
        const double cancellation = limits->sensitivity * moves;
        const double steps =
            model->base.host ? limits->many_roundings * larger(size, model->least_size) : 0;
        const double rounding = model->floor + larger(limits->few_roundings * size,
                                                      smaller(steps, MANY_ROUNDINGS_SHARE * scale));
        const double allowed = limits->element * scale + rounding + cancellation;
        const double share = error / allowed;
        const double rms_share = error / (limits->mean * scale + rounding + cancellation / 4);
        const double mean =
            larger(larger(limits->mean * change, limits->mean_sensitivity * moves),
                   smaller(limits->steps_share * steps, MANY_ROUNDINGS_BIAS_SHARE * change));
        const double constant = limits->constant_roundings * size;
        const double whole_share =
            model->is_complex
                ? modulus_at_larger(fabs(error), fabs(values[i ^ 1] - expected[i ^ 1])) / allowed
                : fabs(share);
        if (whole_share > sums.worst.error)
            sums.worst = (struct miss){whole_share, first + i};
        sums.count++;
        sums.squares += share * share;
        sums.rms_squares += rms_share * rms_share;
        sums.contribution += change / allowed;
        /* The sign of a contribution that is itself only rounding means nothing. */
        sums.outward += change > model->floor ? copysign(1, contributions[i]) * share : 0;
        sums.outward_allowed +=
            larger(mean, smaller(constant, CONSTANT_ROUNDINGS_SHARE * change)) / allowed;
        sums.upward += share;
        sums.upward_allowed += (larger(mean, constant) + model->floor) / allowed;
    }
    return sums;
}

/* Where the fan-out cannot be measured, any input may be a term. That is assumed only so far that
 * the type's own tolerance stands. */
static double terms_of(const struct tolerance_model *model, bool knows_fan_out)
{
    const perflab_type type = model->expected->type;
    const double inputs_each = model->input_count / (double)model->count;
    if (model->can_measure_sensitivity)
        return knows_fan_out ? inputs_each * fmax(1, model->fan_out) : inputs_each;
    const double most = pow(type_tolerance(type) / arithmetic_epsilon(type), 2);
    return fmax(inputs_each, fmin(model->input_count, most));
}

static struct tolerance_result judge(const struct tolerance_model *model,
                                     const perflab_buffer *output, const double *sensitivity)
{
    const double terms = terms_of(model, sensitivity);
    const struct limits limits = limits_for(model, terms);
    struct sums sums = {0};
#pragma omp parallel for schedule(static) if (model->count > WORTH_THREADS) reduction(add : sums)
    for (uint64_t block = 0; block < block_count(model->count); block++)
        sums = add_sums(sums, judge_block(model, &limits, output, sensitivity, block));
    struct tolerance_result result = {RULE_ELEMENT, sums.worst.error, sums.worst.index,
                                      .terms = terms};
    if (!(result.share <= 1) || sums.count < FEWEST_FOR_MEANS || sums.squares == 0)
        return result;
    const double chance = STANDARD_ERRORS * sqrt(sums.squares);
    const double outward = fabs(sums.outward) / (sums.outward_allowed + chance);
    const double upward = fabs(sums.upward) / (sums.upward_allowed + chance);
    const double bias = fmax(outward, upward), rms = sqrt(sums.rms_squares / sums.count);
    result.bias = (outward > upward ? sums.outward : sums.upward) / sums.contribution;
    if (bias > result.share || rms > result.share) {
        result.rule = bias > fmin(1, rms) ? RULE_BIAS : RULE_RMS;
        result.share = fmax(bias, rms);
    }
    return result;
}

struct tolerance_result tolerance_judge(const struct tolerance_model *model,
                                        const perflab_buffer *output)
{
    if (memcmp(output->host, model->expected->host, model->count * type_bytes(output->type)) == 0)
        return (struct tolerance_result){0};
    const struct tolerance_result strict = judge(model, output, NULL);
    return strict.share <= 1 || !model->sensitivity ? strict
                                                    : judge(model, output, model->sensitivity);
}
