#include "gemm.h"

#define DEFINE_MULTIPLY_ROW(name, real)                                                            \
    static void name(const struct product *p, int64_t row)                                         \
    {                                                                                              \
        const real *a = p->a, *b = p->b;                                                           \
        for (int64_t column = 0; column < p->n; column++) {                                        \
            real sum = 0;                                                                          \
            for (int64_t i = 0; i < p->k; i++)                                                     \
                sum += a[row * p->k + i] * b[i * p->n + column];                                   \
            ((real *)p->c)[row * p->n + column] = sum;                                             \
        }                                                                                          \
    }

DEFINE_MULTIPLY_ROW(multiply_row_f32, float)
DEFINE_MULTIPLY_ROW(multiply_row_f64, double)

static perflab_status run(perflab_case *c, const struct product *product)
{
    const struct problem *p = c->problem;
#pragma omp parallel for
    for (int64_t row = 0; row < p->m; row++)
        (p->type == PERFLAB_F64 ? multiply_row_f64 : multiply_row_f32)(product, row);
    return PERFLAB_OK;
}

const struct method cpu_naive = {.run = run};
