#include "worker/problem/numbers.h"

#include "util/files.h"
#include "util/memory.h"
#include "worker/device/support.h"
#include "worker/problem/buffers.h"

#include <Random123/philox.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>

enum purpose {
    FOR_FILL,
    FOR_PLUGIN
};

/* A counter-based generator gives the same data on any number of threads. */
static inline philox4x32_ctr_t draw(uint64_t seed, enum purpose purpose, uint32_t sequence,
                                    uint64_t index)
{
    const philox4x32_ctr_t counter = {{index, index >> 32, sequence, purpose}};
    const philox4x32_key_t key = {{seed, seed >> 32}};
    return philox4x32(counter, key);
}

static inline double open_unit(const uint32_t words[2])
{
    return ((double)(((uint64_t)words[0] << 20) | (words[1] >> 12)) + 0.5) * 0x1p-52;
}

double numbers_random(const perflab_case *c, uint32_t sequence, uint64_t index)
{
    return open_unit(draw(c->seed, FOR_PLUGIN, sequence, index).v);
}

static void fill_f32(uint64_t seed, uint32_t sequence, perflab_buffer *buffer, double low,
                     double high)
{
    float *values = buffer->host;
    const float top = nextafterf((float)high, (float)low);
    const uint64_t count = buffer->count;
#pragma omp parallel for schedule(static) if (count > WORTH_THREADS)
    for (uint64_t at = 0; at < count; at += 4) {
        const philox4x32_ctr_t bits = draw(seed, FOR_FILL, sequence, at / 4);
        for (uint64_t lane = 0; lane < 4 && at + lane < count; lane++) {
            const float value = (float)(low + (high - low) * ((bits.v[lane] + 0.5) * 0x1p-32));
            values[at + lane] = value > top || value == 0 ? top : value;
        }
    }
}

/* The nearest narrow number may be zero, or lie outside the range. Others then take its place. */
static void fill_narrow(uint64_t seed, uint32_t sequence, perflab_buffer *buffer, double low,
                        double high)
{
    const size_t size = type_bytes(buffer->type);
#pragma omp parallel for schedule(static) if (buffer->count > WORTH_THREADS)
    for (uint64_t at = 0; at < buffer->count; at++) {
        const philox4x32_ctr_t bits = draw(seed, FOR_FILL, sequence, at);
        perflab_set(buffer, at, low + (high - low) / 4);
        for (size_t lane = 0; lane < COUNT_OF(bits.v); lane++) {
            const uint16_t drawn =
                perflab_narrow(buffer->type, low + (high - low) * (bits.v[lane] * 0x1p-32));
            const double value = perflab_widen(buffer->type, drawn);
            if (value >= low && value < high && value != 0) {
                set_element_bits(buffer->host, size, at, drawn);
                break;
            }
        }
    }
}

/* A double has too few digits to draw from a range this wide. */
static void fill_wide_integers(uint64_t seed, uint32_t sequence, perflab_buffer *buffer, double low,
                               double high)
{
    const uint64_t least = low < 0 ? (uint64_t)(int64_t)floor(low) : (uint64_t)low;
    const double width = floor(high) - floor(low);
#pragma omp parallel for schedule(static) if (buffer->count > WORTH_THREADS)
    for (uint64_t at = 0; at < buffer->count; at++) {
        const philox4x32_ctr_t bits = draw(seed, FOR_FILL, sequence, at);
        const uint64_t word = (uint64_t)bits.v[0] << 32 | bits.v[1];
        const uint64_t more = (uint64_t)bits.v[2] << 32 | bits.v[3];
        __extension__ const unsigned __int128 both = (unsigned __int128)more << 64 | word;
        ((uint64_t *)buffer->host)[at] =
            least + (width >= 0x1p64 ? word : (uint64_t)(both % (uint64_t)width));
    }
}

static void fill_other(uint64_t seed, uint32_t sequence, perflab_buffer *buffer, double low,
                       double high)
{
    const double top = nextafter(high, low);
    const bool floating = is_floating(buffer->type);
    const uint64_t count = buffer->count;
#pragma omp parallel for schedule(static) if (count > WORTH_THREADS)
    for (uint64_t at = 0; at < count; at += 2) {
        const philox4x32_ctr_t bits = draw(seed, FOR_FILL, sequence, at / 2);
        for (uint64_t lane = 0; lane < 2 && at + lane < count; lane++) {
            double value = low + (high - low) * open_unit(bits.v + 2 * lane);
            value = value > top || value == 0 ? top : value;
            perflab_set(buffer, at + lane, floating ? value : floor(value));
        }
    }
}

/* A perturbation test resamples a buffer that is still as it was filled, and finding that out costs
 * too much for a large one. */
#define MOST_CHECKSUMMED (1 << 20)

void numbers_fill(perflab_case *c, perflab_buffer *buffer, double low, double high)
{
    const char *name = ((const struct buffer *)buffer)->name;
    if (!buffer->host || !(low <= high)) {
        problem_stop(problem_of(c), STATUS_ERROR, "perflab_fill of %s needs %s", name,
                     buffer->host ? "low <= high" : "perflab_allocate first");
        return;
    }
    ((struct buffer *)buffer)->is_random = true;
    const uint32_t sequence = strtoull(digest_bytes(name, strlen(name)).hex + 24, NULL, 16);
    const bool is_wide =
        is_wide_integer(buffer->type) && fmax(fabs(low), fabs(high)) > 0x1p51 && high - low >= 1;
    (buffer->type == PERFLAB_F32     ? fill_f32
     : is_wide                       ? fill_wide_integers
     : is_narrow_float(buffer->type) ? fill_narrow
                                     : fill_other)(c->seed, sequence, buffer, low, high);
    if (buffer->count <= MOST_CHECKSUMMED)
        device_cpu()->checksum(buffer->host, buffer->bytes,
                               &((struct buffer *)buffer)->filled_checksum);
}

void numbers_note_worst(const perflab_buffer *out, uint64_t index, double reference, double error)
{
    struct worst_element *worst = &((struct buffer *)out)->worst;
    if (index < out->count && is_worse(error, worst->error))
        *worst = (struct worst_element){index, perflab_get(out, index), reference, error};
}

void numbers_judge(const perflab_buffer *out, double error, double tolerance)
{
    perflab_verdict *kept = &((struct buffer *)out)->verdict;
    const perflab_verdict verdict = {fabs(error), tolerance, PERFLAB_FULL};
    if (!kept->coverage || verdict_is_worse(&verdict, kept))
        *kept = verdict;
}

double numbers_rms(const perflab_buffer *values, uint64_t count, double scale, element_test *skips,
                   const void *context)
{
    double squares = 0, finite = 0;
#pragma omp parallel for schedule(static) reduction(+ : squares, finite) if (count > WORTH_THREADS)
    for (uint64_t first = 0; first < count; first += ELEMENT_BLOCK) {
        double block[ELEMENT_BLOCK];
        const size_t length = block_length(first, count);
        elements_to_doubles(values, first, length, block);
        for (size_t i = 0; (skips || scale != 1) && i < length; i++)
            block[i] = skips && skips(context, first + i) ? NAN : block[i] / scale;
#pragma omp simd reduction(+ : squares, finite)
        for (size_t i = 0; i < length; i++) {
            const bool is_finite = fabs(block[i]) <= DBL_MAX;
            squares += is_finite ? block[i] * block[i] : 0;
            finite += is_finite ? 1 : 0;
        }
    }
    return scale * sqrt(squares / finite);
}

double numbers_error(const perflab_buffer *out, const double *ref, perflab_norm norm)
{
    const uint32_t flags = ((const struct buffer *)out)->flags;
    struct miss worst = {0};
#pragma omp parallel for schedule(static) if (out->count > WORTH_THREADS) reduction(worse : worst)
    for (uint64_t i = 0; i < out->count; i++) {
        const double value = perflab_get(out, i);
        if (isnan(ref[i]) &&
            ((flags & PERFLAB_PARTLY_WRITTEN) || ((flags & PERFLAB_MAY_BE_NAN) && isnan(value))))
            continue;
        double error = distance_between(value, ref[i]), size = fabs(ref[i]);
        if (flags & PERFLAB_COMPLEX) {
            error = modulus_at_larger(error, distance_between(perflab_get(out, i ^ 1), ref[i ^ 1]));
            size = hypot(size, ref[i ^ 1]);
        }
        if (norm == PERFLAB_MAX_REL && error != 0 && !isinf(size))
            error /= size;
        if (is_worse(error, worst.error))
            worst = (struct miss){error, i};
    }
    if (norm < PERFLAB_MAX_ABS || norm > PERFLAB_MAX_OVER_RMS)
        return NAN;
    if (worst.error == 0)
        return 0;
    const perflab_buffer expected = {.host = (void *)ref, .type = PERFLAB_F64};
    const double rms =
        norm == PERFLAB_MAX_OVER_RMS ? numbers_rms(&expected, out->count, 1, NULL, NULL) : NAN;
    worst.error /= isnan(rms) ? 1 : rms * sqrt((double)lanes_of(out));
    numbers_note_worst(out, worst.index, ref[worst.index], worst.error);
    return worst.error;
}

/* The same for any order of the elements. */
static uint64_t unordered_checksum(const perflab_buffer *buffer)
{
    const size_t size = type_bytes(buffer->type);
    uint64_t sum = 0;
#pragma omp parallel for schedule(static) if (buffer->count > WORTH_THREADS) reduction(+ : sum)
    for (uint64_t i = 0; i < buffer->count; i++)
        sum += checksum_term(element_bits(buffer->host, size, i), 1);
    return sum;
}

bool is_rearrangement_of(const perflab_buffer *values, const perflab_buffer *input)
{
    return input->type == values->type && input->count == values->count &&
           memcmp(input->host, values->host, input->bytes) != 0 &&
           unordered_checksum(input) == unordered_checksum(values);
}
