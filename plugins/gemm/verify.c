#include "verify.h"

#include "probe.h"

#include <math.h>
#include <stdbool.h>

/* No strip of a right result strays this many times further than the RMS may. */
static const double peak_ratio = 12;
/* However long the sums, a result with less than one right digit is wrong. */
static const double loosest_tolerance = 0.1;

/* A way in which a library may round A and B. */
struct treatment {
    struct rounding a, b;
};

// clang-format off
#define TF32_NEAREST {0x1000, 0x1fff}
#define TF32_TRUNCATED {0, 0x1fff}
#define BF16_NEAREST {0x8000, 0xffff}
// clang-format on

static const struct treatment as_given;

/* cuBLAS is free to round or truncate each operand, and to stay in f32 where that is faster. */
static const struct treatment tf32_treatments[] = {{TF32_NEAREST, TF32_NEAREST},
                                                   {{0, 0}, {0, 0}},
                                                   {TF32_TRUNCATED, TF32_TRUNCATED},
                                                   {TF32_NEAREST, TF32_TRUNCATED},
                                                   {TF32_TRUNCATED, TF32_NEAREST}};
static const struct treatment bf16_treatments[] = {{BF16_NEAREST, BF16_NEAREST}};

static const struct format {
    double roundoff;
    const struct treatment *treatments;
    size_t treatment_count;
} formats[] = {
    [OPERANDS_TF32] = {0x1p-10, tf32_treatments, sizeof tf32_treatments / sizeof *tf32_treatments},
    [OPERANDS_BF16] = {0x1p-8, bf16_treatments, 1},
};

struct verifier {
    struct yardstick stick;
    struct probe exact;   /* gives every variant its error */
    struct probe rounded; /* f32 only: finds faults that the noise of TF32 or bf16 would hide */
    bool ready;
    const struct treatment *predicted; /* what `rounded` holds */
};

/* An RMS of few independent residuals can lie far above its mean. */
static double spread(const struct problem *p, int64_t width)
{
    const double residuals = ceil((double)p->n / width) * fmin(p->m, p->k);
    return 1 + 10 / sqrt(residuals);
}

/* For the RMS, when the sums are rounded to nearest and taken in any order. */
static double summing_tolerance(const struct problem *p, int64_t width)
{
    const double u = perflab_roundoff(p->type), k = (double)p->k;
    const double lost_terms = p->inputs == INPUTS_POSITIVE ? 0.25 * (u * k) * (u * k) : 0;
    return u * (0.75 * sqrt(k) + 4) * spread(p, width) + lost_terms;
}

/* What tensor cores may lose on top of that, since they truncate the running sum. */
static double truncation_allowance(const struct problem *p)
{
    return 0.6 * perflab_roundoff(p->type) * (double)p->k;
}

static double peak_limit(const struct problem *p, int64_t width, bool truncating)
{
    return peak_ratio * summing_tolerance(p, width) + (truncating ? truncation_allowance(p) : 0);
}

/* Whether one element that is off by 1% of C's RMS must break the limit, even where it has the
 * least weight and the strip's own noise works against it. */
static bool sees_one_fault(const struct problem *p, int64_t width, bool truncating)
{
    const double rms_over_largest_row = p->inputs == INPUTS_SCALED    ? 0.09
                                        : p->inputs == INPUTS_CROSSED ? 0.7
                                                                      : 1;
    const double least_weight = 1 / sqrt(4.0 * width - 3);
    return 0.01 * rms_over_largest_row * least_weight > 1.5 * peak_limit(p, width, truncating);
}

/* Narrow enough for a steady RMS and to see one fault, while the reference stays cheap. */
static int64_t choose_width(const struct problem *p, bool truncating)
{
    const double steady_residuals = 0x1p15, trivial_cost = 0x1p27, bearable_cost = 0x1p32;
    const int64_t always_affordable = 64;
    int64_t width = WIDEST_STRIP;
    for (; width > 1; width /= 2) {
        const double residuals = ceil((double)p->n / width) * p->m;
        const double next_cost = ceil(2.0 * p->n / width) * p->m * p->k;
        const bool steadier = residuals < steady_residuals && next_cost <= trivial_cost;
        const bool sharper = !sees_one_fault(p, width, truncating) &&
                             (width > always_affordable || next_cost <= bearable_cost);
        if (!steadier && !sharper && width / 2 < p->n)
            break;
    }
    return width < p->n ? width : p->n;
}

struct verifier *declare_verifier(perflab_case *c, const struct problem *p)
{
    struct verifier *verifier = perflab_keep(c, sizeof *verifier);
    verifier->stick = declare_yardstick(c, p);
    verifier->exact = declare_probe(c, p, "exact_sums", choose_width(p, false));
    if (p->type == PERFLAB_F32)
        verifier->rounded = declare_probe(c, p, "rounded_sums", choose_width(p, true));
    return verifier;
}

static perflab_coverage coverage_of(const struct problem *p, int64_t width, bool truncating)
{
    if (!sees_one_fault(p, width, truncating))
        return PERFLAB_SAMPLED;
    return width == 1 ? PERFLAB_FULL : PERFLAB_IDENTITY;
}

/* The worst strip over its limit, under the treatment of the operands that explains C best. */
static perflab_status rounded_excess(perflab_case *c, const struct problem *p,
                                     const struct format *format, double *excess)
{
    struct verifier *v = p->verifier;
    size_t start = 0;
    for (size_t i = 0; i < format->treatment_count; i++)
        if (v->predicted == &format->treatments[i])
            start = i;

    *excess = INFINITY;
    for (size_t i = 0; i < format->treatment_count && (*excess > 1); i++) {
        const struct treatment *next = &format->treatments[(start + i) % format->treatment_count];
        if (v->predicted != next)
            PERFLAB_TRY(predict(c, p, &v->stick, &v->rounded, next->a, next->b));
        v->predicted = next;
        const double peak = measure_residual(p, &v->stick, &v->rounded).peak;
        *excess = fmin(*excess, peak / peak_limit(p, v->rounded.width, true));
    }
    return PERFLAB_OK;
}

perflab_status judge_product(perflab_case *c, const struct problem *p, enum operands operands,
                             perflab_verdict *verdict)
{
    struct verifier *v = p->verifier;
    if (!v->ready) {
        fill_yardstick(c, p, &v->stick);
        PERFLAB_TRY(predict(c, p, &v->stick, &v->exact, as_given.a, as_given.b));
        v->ready = true;
    }
    const struct residual residual = measure_residual(p, &v->stick, &v->exact);
    verdict->error = perflab_worse(residual.rms, residual.peak / peak_ratio);
    double tolerance = summing_tolerance(p, v->exact.width), excess = 0;
    if (operands == OPERANDS_AS_GIVEN) {
        verdict->coverage = coverage_of(p, v->exact.width, false);
    } else {
        const struct format *format = &formats[operands];
        tolerance += 2 * format->roundoff * spread(p, v->exact.width) + truncation_allowance(p);
        verdict->coverage = coverage_of(p, v->rounded.width, true);
        PERFLAB_TRY(rounded_excess(c, p, format, &excess));
    }
    verdict->tolerance = fmin(tolerance, loosest_tolerance);
    if (excess > 1)
        verdict->error = perflab_worse(verdict->error, excess * verdict->tolerance);
    return PERFLAB_OK;
}
