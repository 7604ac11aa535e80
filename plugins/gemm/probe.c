#include "probe.h"

#include "../common/extended.h"
#include "inputs.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* "Wide" numbers are double for an f32 problem and extended for an f64 one. */

enum {
    FOLDED_VALUES = 1 << 16, /* of B r at a time, so that they stay in the cache */
    WEIGHT_SEQUENCE = 1
};

static const struct rounding unrounded;

static void set_wide(perflab_type type, void *wide, int64_t i, extended value)
{
    if (type == PERFLAB_F64)
        ((extended *)wide)[i] = value;
    else
        ((double *)wide)[i] = extended_value(value);
}

static double get_wide(perflab_type type, const void *wide, int64_t i)
{
    return type == PERFLAB_F64 ? extended_value(((const extended *)wide)[i])
                               : ((const double *)wide)[i];
}

static double dot_f32(const float *x, const double *y, int64_t count, struct rounding rounding)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < count; i++) {
        uint32_t bits;
        float rounded;
        memcpy(&bits, &x[i], sizeof bits);
        bits = (bits + rounding.bias) & ~rounding.dropped;
        memcpy(&rounded, &bits, sizeof bits);
        sum += rounded * y[i];
    }
    return sum;
}

static extended dot_f64(const double *x, const extended *y, int64_t count)
{
    extended sum = extended_of(0);
    for (int64_t i = 0; i < count; i++)
        sum = extended_plus(sum, extended_times(extended_of(x[i]), y[i]));
    return sum;
}

/* A matrix's elements from `first` on, times wide numbers from `wide_first` on. */
static extended dot(const perflab_buffer *matrix, int64_t first, const void *wide,
                    int64_t wide_first, int64_t count, struct rounding rounding)
{
    if (matrix->type == PERFLAB_F64)
        return dot_f64((const double *)matrix->host + first, (const extended *)wide + wide_first,
                       count);
    return extended_of(dot_f32((const float *)matrix->host + first,
                               (const double *)wide + wide_first, count, rounding));
}

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

/* The weighted sum of a strip of B or C. */
static extended fold(const struct problem *p, const struct yardstick *stick,
                     const struct probe *probe, const perflab_buffer *matrix, int64_t row,
                     int64_t strip, struct rounding rounding)
{
    const int64_t left = strip * probe->width;
    return dot(matrix, row * p->n + left, stick->weights, 0, least(probe->width, p->n - left),
               rounding);
}

struct yardstick declare_yardstick(perflab_case *c, const struct problem *p)
{
    return (struct yardstick){
        perflab_keep(c, WIDEST_STRIP * sizeof(extended)),
        perflab_declare(c, "row_sizes", PERFLAB_F64, p->m, PERFLAB_SCRATCH | PERFLAB_HOST_ONLY)};
}

struct probe declare_probe(perflab_case *c, const struct problem *p, const char *name,
                           int64_t width)
{
    const int64_t strips = (p->n - 1) / width + 1;
    const uint64_t bytes = perflab_times(perflab_times(p->m, strips), sizeof(extended));
    return (struct probe){
        width, strips,
        perflab_declare(c, name, PERFLAB_U8, bytes, PERFLAB_SCRATCH | PERFLAB_HOST_ONLY)};
}

/* Sizes are drawn from (1, 2), so that two faults do not cancel. Signs keep the sum close to the
 * norm, so that a bias common to all elements counts as much as independent errors do. */
static void draw_weights(const perflab_case *c, perflab_type type, void *weights)
{
    double sum = 0, squares = 0;
    for (int i = 0; i < WIDEST_STRIP; i++) {
        const double size = 1 + perflab_random(c, WEIGHT_SEQUENCE, i);
        squares += size * size;
        const double weight = sum < sqrt(squares) ? size : -size;
        sum += weight;
        set_wide(type, weights, i, extended_of(weight));
    }
}

/* Sizes come from the inputs: a row of C itself can be tiny by chance, or wrong. */
void fill_yardstick(const perflab_case *c, const struct problem *p, const struct yardstick *stick)
{
    draw_weights(c, p->type, stick->weights);
    const double b_mean = p->inputs == INPUTS_POSITIVE ? 0.5 : 0;
    const double b_variance = 1.0 / 3 - b_mean * b_mean;
    /* Smaller numbers are rounded no more finely than this one. */
    const double least_normal = p->type == PERFLAB_F64 ? DBL_MIN : FLT_MIN;
    double *sizes = stick->row_sizes->host;
#pragma omp parallel for
    for (int64_t row = 0; row < p->m; row++) {
        double sum = 0, squares = 0;
        for (int64_t i = 0; i < p->k; i++) {
            const double a = perflab_get(p->a, row * p->k + i) * b_scale(p, i);
            sum += a;
            squares += a * a;
        }
        sizes[row] = fmax(least_normal, sqrt(b_mean * sum * b_mean * sum + b_variance * squares));
    }
}

perflab_status predict(perflab_case *c, const struct problem *p, const struct yardstick *stick,
                       const struct probe *probe, struct rounding a, struct rounding b)
{
    const int64_t strips = probe->strips, most = least(p->k, parts(FOLDED_VALUES, strips));
    void *folded = malloc(most * strips * sizeof(extended));
    if (!folded)
        return perflab_fail(c, "no memory for the reference");
    extended *expected = probe->expected->host;
    for (int64_t first = 0; first < p->k; first += most) {
        const int64_t depth = least(most, p->k - first);
#pragma omp parallel for collapse(2)
        for (int64_t i = 0; i < depth; i++)
            for (int64_t strip = 0; strip < strips; strip++)
                set_wide(p->type, folded, strip * depth + i,
                         fold(p, stick, probe, p->b, first + i, strip, b));
#pragma omp parallel for collapse(2)
        for (int64_t row = 0; row < p->m; row++)
            for (int64_t strip = 0; strip < strips; strip++)
                expected[row * strips + strip] =
                    extended_plus(first > 0 ? expected[row * strips + strip] : extended_of(0),
                                  dot(p->a, row * p->k + first, folded, strip * depth, depth, a));
    }
    free(folded);
    return PERFLAB_OK;
}

static double norm_of_weights(perflab_type type, const void *weights, int64_t count)
{
    double squares = 0;
    for (int64_t i = 0; i < count; i++)
        squares += get_wide(type, weights, i) * get_wide(type, weights, i);
    return sqrt(squares);
}

struct residual measure_residual(const struct problem *p, const struct yardstick *stick,
                                 const struct probe *probe)
{
    const int64_t strips = probe->strips, last_width = p->n - (strips - 1) * probe->width;
    const double norm = norm_of_weights(p->type, stick->weights, probe->width);
    const double last_norm = norm_of_weights(p->type, stick->weights, last_width);
    const extended *expected = probe->expected->host;
    const double *sizes = stick->row_sizes->host;
    double squares = 0, peak = 0;
#pragma omp parallel for collapse(2) reduction(+ : squares) reduction(max : peak)
    for (int64_t row = 0; row < p->m; row++) {
        for (int64_t strip = 0; strip < strips; strip++) {
            const extended found = fold(p, stick, probe, p->c, row, strip, unrounded);
            const double residual =
                fabs(extended_value(extended_minus(found, expected[row * strips + strip]))) /
                (sizes[row] * (strip == strips - 1 ? last_norm : norm));
            squares += residual * residual;
            peak = residual > peak ? residual : peak;
        }
    }
    return (struct residual){sqrt(squares / ((double)p->m * strips)), peak};
}
