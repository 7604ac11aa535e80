/* gemm's gpu/split on values that the gemm plugin does not make. Each element is judged by the sum
 * of its products' magnitudes, and infinities and NaN must be those of plain f32. */
#include "../../plugins/gemm/gemm.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>

extern const char split_source[];

static const perflab_module split = {
    .source = split_source, .prelude = split_prelude, .flags = PERFLAB_ARCH_SPECIFIC};

static const perflab_param params[] = {
    {"m", PERFLAB_INT, "1", "rows of A", .min = 1},
    {"n", PERFLAB_INT, "1", "columns of B", .min = 1},
    {"k", PERFLAB_INT, "1", "columns of A", .min = 1},
    {"values", PERFLAB_CHOICE, "sparse", "of A and B",
     .choices = "sparse, exponents, denormal, infinite, largest, corner, borderline"},
    {0},
};

static const perflab_variant variants[] = {
    {"cpu/naive", "plain f32", .data = &cpu_naive},
    {"gpu/split", "under test", .module = &split, .data = &gpu_split},
    {0},
};

/* A line is a row of A or a column of B. `x` is in [-1, 1), and `chance` in [0, 1). */
struct element {
    bool in_b, in_last_line;
    int64_t line, step, k;
    float x, chance;
};

/* B picks single elements of A, some of which are far smaller than their neighbours. */
static float sparse(struct element e)
{
    if (e.in_b)
        return e.step == e.line * 7 % e.k ? e.x : 0;
    return e.chance < 0.1F ? ldexpf(e.x, -30) : e.x;
}

static float exponents(struct element e)
{
    return ldexpf(e.x, (int)(110 * e.chance) - 55);
}

/* Denormal values beside ordinary ones give most of the sum. */
static float denormal(struct element e)
{
    return ldexpf(e.x, e.step % 5 ? -40 * e.in_b : e.in_b ? 100 : -135);
}

static float infinite(struct element e)
{
    return e.chance * (float)e.k > 0.05F ? e.x : fabsf(e.x) < 0.3F ? NAN : copysignf(INFINITY, e.x);
}

/* These round up to infinity in a narrower format. */
static float largest(struct element e)
{
    return e.in_b ? ldexpf(e.x, -30) : e.chance < 0.1F ? copysignf(FLT_MAX, e.x) : ldexpf(e.x, 127);
}

/* Only the last element of C needs more than f16 parts, and only at the end of its sum. */
static float corner(struct element e)
{
    return e.in_last_line && e.step >= e.k - 40 ? ldexpf(e.x, e.step % 2 == e.in_b ? 25 : -25)
                                                : e.x;
}

/* Nearly the worst that f16 parts accept: the largest values meet those that lose bits. */
static float borderline(struct element e)
{
    return e.step % 8 == e.in_b    ? copysignf(1.9F, e.x)
           : e.step % 8 == !e.in_b ? ldexpf(e.x, -20)
                                   : copysignf(0x1p-7F * (1 + e.chance), e.x);
}

static void fill(perflab_case *c, perflab_buffer *buffer, bool in_b, int64_t lines, int64_t k)
{
    float (*const make)(struct element) = perflab_is(c, "values", "sparse")      ? sparse
                                          : perflab_is(c, "values", "exponents") ? exponents
                                          : perflab_is(c, "values", "denormal")  ? denormal
                                          : perflab_is(c, "values", "infinite")  ? infinite
                                          : perflab_is(c, "values", "largest")   ? largest
                                          : perflab_is(c, "values", "corner")    ? corner
                                                                                 : borderline;
    for (int64_t i = 0; i < lines * k; i++) {
        const int64_t line = in_b ? i % lines : i / k;
        ((float *)buffer->host)[i] = make((struct element){
            in_b, line == lines - 1, line, in_b ? i / lines : i % k, k,
            (float)(2 * perflab_random(c, in_b, i) - 1), (float)perflab_random(c, 2 + in_b, i)});
    }
}

static perflab_status setup(perflab_case *c)
{
    struct problem *p = c->problem = perflab_keep(c, sizeof *p);
    *p = (struct problem){perflab_int(c, "m"), perflab_int(c, "n"), perflab_int(c, "k"),
                          .type = PERFLAB_F32};
    p->a = perflab_declare(c, "a", p->type, p->m * p->k, PERFLAB_INPUT);
    p->b = perflab_declare(c, "b", p->type, p->k * p->n, PERFLAB_INPUT);
    p->c = perflab_declare(c, "c", p->type, p->m * p->n, PERFLAB_OUTPUT | PERFLAB_MAY_BE_NAN);
    PERFLAB_TRY(perflab_allocate(c));
    fill(c, p->a, false, p->m, p->k);
    fill(c, p->b, true, p->n, p->k);
    return PERFLAB_OK;
}

static perflab_status prepare(perflab_case *c)
{
    return c->gpu ? gpu_split.prepare(c) : PERFLAB_OK;
}

static perflab_status run(perflab_case *c)
{
    const struct problem *p = c->problem;
    const struct method *method = c->variant->data;
    return method->run(c, &(struct product){perflab_data(c, p->a), perflab_data(c, p->b),
                                            perflab_data(c, p->c), p->m, p->n, p->k});
}

static double error_at(const struct problem *p, int64_t row, int64_t column)
{
    const float *a = p->a->host, *b = p->b->host;
    const double found = ((const float *)p->c->host)[row * p->n + column];
    double exact = 0, magnitude = (double)p->k * FLT_MIN;
    for (int64_t step = 0; step < p->k; step++) {
        const double product = (double)a[row * p->k + step] * b[step * p->n + column];
        exact += product;
        magnitude += fabs(product);
    }
    if (found == exact || (isnan(found) && isnan(exact)))
        return 0;
    return isfinite(found) && isfinite(exact) ? fabs(found - exact) / magnitude : INFINITY;
}

static perflab_status verify(perflab_case *c, perflab_verdict *verdict)
{
    const struct problem *p = c->problem;
    double worst = 0;
#pragma omp parallel for reduction(max : worst)
    for (int64_t i = 0; i < p->m * p->n; i++)
        worst = fmax(worst, error_at(p, i / p->n, i % p->n));
    *verdict = (perflab_verdict){worst, 16 * perflab_roundoff(PERFLAB_F32), PERFLAB_FULL};
    return PERFLAB_OK;
}

PERFLAB_PLUGIN = {
    PERFLAB_PLUGIN_HEADER, .name = "hard_products", .summary = "gpu/split on hard values",
    .params = params,      .variants = variants,    .setup = setup,
    .prepare = prepare,    .run_cpu = run,          .run_gpu = run,
    .verify = verify,
};
