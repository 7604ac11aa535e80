#include "reference.h"

#include <math.h>

/* Below 1 the chain converges, which would hide missing steps. This far above 1, a step changes y
 * by about 16 / ops or more, and x^ops stays under e^32. */
static double draw_input(const perflab_case *c, uint64_t index, int ops)
{
    return 1 + fmin(1, 32.0 / ops) * (0.5 + 0.5 * perflab_random(c, 0, index));
}

/* y = x^2 + ... + x^ops + 2 x^(ops + 1), in a form in which nothing cancels. */
static long double closed_form(long double x, int ops)
{
    const long double growth = expm1l((ops - 1) * log1pl(x - 1)); /* x^(ops - 1) - 1 */
    return x * x * (growth / (x - 1) + 2 * (growth + 1));
}

static uint64_t period_length(const perflab_buffer *buffer, uint64_t start)
{
    return buffer->count - start < PERIOD ? buffer->count - start : PERIOD;
}

static void repeat_first_period(perflab_buffer *x)
{
    const size_t size = x->bytes / x->count;
#pragma omp parallel for schedule(static)
    for (uint64_t start = PERIOD; start < x->count; start += PERIOD)
        memcpy((char *)x->host + start * size, x->host, period_length(x, start) * size);
}

struct reference reference_make(perflab_case *c, perflab_buffer *x, int ops)
{
    const uint64_t count = period_length(x, 0);
    long double *y = perflab_keep(c, count * sizeof *y);
#pragma omp parallel for schedule(static)
    for (uint64_t i = 0; i < count; i++) {
        if (x->type == PERFLAB_F64)
            ((double *)x->host)[i] = draw_input(c, i, ops);
        else
            ((float *)x->host)[i] = (float)draw_input(c, i, ops);
        y[i] = closed_form(perflab_get(x, i), ops);
    }
    repeat_first_period(x);
    /* A step rounds at most twice, and with every term positive no error is magnified. */
    return (struct reference){y, 2 * (ops + 2) * perflab_roundoff(x->type)};
}

static double period_error(const struct reference *reference, const perflab_buffer *y,
                           uint64_t start)
{
    const uint64_t length = period_length(y, start);
    double worst = 0;
    for (uint64_t i = 0; i < length; i++) {
        const long double expected = reference->y[i];
        const double error = (double)((perflab_get(y, start + i) - expected) / expected);
        worst = perflab_worse(worst, fabs(error));
    }
    return worst;
}

#pragma omp declare reduction(worse:double : omp_out = perflab_worse(omp_out, omp_in))

double reference_error(const struct reference *reference, const perflab_buffer *y)
{
    const size_t size = y->bytes / y->count;
    double worst = period_error(reference, y, 0);
    /* A period with the same bits as the first has the same errors. */
#pragma omp parallel for schedule(static) reduction(worse : worst)
    for (uint64_t start = PERIOD; start < y->count; start += PERIOD)
        if (memcmp((char *)y->host + start * size, y->host, period_length(y, start) * size) != 0)
            worst = perflab_worse(worst, period_error(reference, y, start));
    return worst;
}
