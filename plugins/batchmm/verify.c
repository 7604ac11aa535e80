#include "verify.h"

#include "../common/extended.h"
#include "problem.h"

#include <math.h>

enum {
    BINS = 256
};

/* The chance that the test of uniformity rejects a correct generator. */
static const double FALSE_ALARM = 1e-12;

/* The larger of `worst` and each |C - A B| / (|A| |B|) in one row of C, from that row of A and the
 * whole of B. One running maximum keeps the comparison predictable. */
static double row_error_f32(const float *a, const float *b, const float *c, int dim, double worst)
{
    double sums[MAX_DIM], scales[MAX_DIM];
#pragma omp simd
    for (int j = 0; j < dim; j++) {
        sums[j] = (double)a[0] * b[j];
        scales[j] = fabs(sums[j]);
    }
    for (int k = 1; k < dim; k++) {
        const double factor = a[k];
        b += dim;
#pragma omp simd
        for (int j = 0; j < dim; j++) {
            const double term = factor * b[j];
            sums[j] += term;
            scales[j] += fabs(term);
        }
    }
    for (int j = 0; j < dim; j++)
        worst = perflab_worse(worst, fabs(c[j] - sums[j]) / scales[j]);
    return worst;
}

static double row_error_f64(const double *a, const double *b, const double *c, int dim,
                            double worst)
{
    for (int j = 0; j < dim; j++) {
        extended sum = extended_of(0);
        double scale = 0;
        for (int k = 0; k < dim; k++) {
            const double factor = b[(ptrdiff_t)k * dim + j];
            sum = extended_plus(sum, extended_times(extended_of(a[k]), extended_of(factor)));
            scale += fabs(a[k] * factor);
        }
        const double difference = extended_value(extended_minus(extended_of(c[j]), sum));
        worst = perflab_worse(worst, fabs(difference) / scale);
    }
    return worst;
}

/* No reference is kept: it would be twice the size of C, and B may change with each call. */
static double product_error(const struct problem *p, uint64_t matrix, double worst)
{
    const uint64_t dim = p->dim, first = matrix * dim * dim;
    const float *a32 = p->a->host, *b32 = p->b->host, *c32 = p->c->host;
    const double *a64 = p->a->host, *b64 = p->b->host, *c64 = p->c->host;
    for (uint64_t row = first; row < first + dim * dim; row += dim)
        worst = p->type == PERFLAB_F64
                    ? row_error_f64(a64 + row, b64 + first, c64 + row, p->dim, worst)
                    : row_error_f32(a32 + row, b32 + first, c32 + row, p->dim, worst);
    return worst;
}

static double largest_error(const struct problem *p)
{
    double worst = 0;
#pragma omp parallel
    {
        double mine = 0;
#pragma omp for nowait
        for (uint64_t i = 0; i < p->count; i++)
            mine = product_error(p, i, mine);
#pragma omp critical
        worst = perflab_worse(worst, mine);
    }
    return worst;
}

static int bin_of(double value)
{
    return value < 1 ? (int)(value * BINS) : BINS - 1;
}

/* The Dvoretzky-Kiefer-Wolfowitz bound on the cumulative histogram, which holds for any total. */
static bool is_flat(const uint64_t counts[BINS], uint64_t total)
{
    const double allowed = sqrt(log(2 / FALSE_ALARM) * total / 2);
    uint64_t below = 0;
    for (int bin = 0; bin < BINS; bin++) {
        below += counts[bin];
        if (fabs(below - (bin + 1.0) / BINS * total) > allowed)
            return false;
    }
    return true;
}

/* What is wrong with a generated B, or NULL. The gap between two independent uniform numbers,
 * modulo 1, is uniform too. */
static const char *flaw_in_draw(const perflab_buffer *b)
{
    uint64_t values[BINS] = {0}, gaps[BINS] = {0}, outside = 0;
#pragma omp parallel for reduction(+ : values, gaps, outside)
    for (uint64_t i = 0; i < b->count; i++) {
        const double value = perflab_get(b, i);
        if (!(value > 0 && value <= 1)) {
            outside++;
            continue;
        }
        values[bin_of(value)]++;
        if (i % 2 == 1) {
            const double gap = value - perflab_get(b, i - 1);
            gaps[bin_of(fabs(gap < 0 ? gap + 1 : gap))]++;
        }
    }
    if (outside > 0)
        return "has elements outside (0, 1]";
    if (!is_flat(values, b->count))
        return "is not uniform";
    return is_flat(gaps, b->count / 2) ? NULL : "has neighbours that depend on each other";
}

perflab_status verify_products(perflab_case *c, perflab_verdict *verdict)
{
    const struct problem *p = c->problem;
    *verdict = (perflab_verdict){.error = largest_error(p),
                                 .tolerance = (p->dim + 1) * perflab_roundoff(p->type),
                                 .coverage = PERFLAB_FULL};
    const char *flaw = p->generate ? flaw_in_draw(p->b) : NULL;
    if (flaw) {
        perflab_warn(c, "the generated B %s", flaw);
        verdict->error = INFINITY;
    }
    return PERFLAB_OK;
}
