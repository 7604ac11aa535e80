#include "verify.h"

#include "problem.h"

#include <math.h>

enum {
    BINS = 256
};

/* The chance that the test of uniformity rejects a sound generator. */
static const double FALSE_ALARM = 1e-12;

/* Defines `name`, which gives one product's largest |C - A B| / (|A| |B|), worked out in `wide`.
 * No reference is kept: it would be twice the size of C, and B may change with each call. */
#define DEFINE_PRODUCT_ERROR(name, real, wide)                                                     \
    static double name(const struct problem *p, uint64_t matrix)                                   \
    {                                                                                              \
        const int dim = p->dim;                                                                    \
        const real *a = (const real *)p->a->host + matrix * dim * dim;                             \
        const real *b = (const real *)p->b->host + matrix * dim * dim;                             \
        const real *c = (const real *)p->c->host + matrix * dim * dim;                             \
        double worst = 0;                                                                          \
        for (int i = 0; i < dim; i++)                                                              \
            for (int j = 0; j < dim; j++) {                                                        \
                wide sum = 0;                                                                      \
                double scale = 0;                                                                  \
                for (int k = 0; k < dim; k++) {                                                    \
                    sum += (wide)a[i * dim + k] * b[k * dim + j];                                  \
                    scale += fabs((double)a[i * dim + k] * b[k * dim + j]);                        \
                }                                                                                  \
                worst = perflab_worse(worst, fabs((double)(c[i * dim + j] - sum)) / scale);        \
            }                                                                                      \
        return worst;                                                                              \
    }

DEFINE_PRODUCT_ERROR(product_error_f32, float, double)
DEFINE_PRODUCT_ERROR(product_error_f64, double, long double)

static double largest_error(const struct problem *p)
{
    double worst = 0;
#pragma omp parallel
    {
        double mine = 0;
#pragma omp for nowait
        for (uint64_t i = 0; i < p->count; i++)
            mine = perflab_worse(mine, p->type == PERFLAB_F64 ? product_error_f64(p, i)
                                                              : product_error_f32(p, i));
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
