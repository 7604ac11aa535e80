/* A problem, and the ways to multiply it. */
#ifndef GEMM_H
#define GEMM_H

#include "arguments.h"

#include <perflab/plugin.h>

enum inputs {
    INPUTS_SIGNED,
    INPUTS_POSITIVE,
    INPUTS_SCALED,
    INPUTS_WIDE,
    INPUTS_CROSSED,
    INPUTS_TINY,
    INPUTS_HUGE,
    INPUTS_APART
};

struct problem {
    int64_t m, n, k;
    perflab_type type;
    enum inputs inputs;
    perflab_buffer *a, *b, *c;
    struct verifier *verifier;
};

/* What a variant's operands are when it multiplies them. */
enum operands {
    OPERANDS_AS_GIVEN,
    OPERANDS_TF32,
    OPERANDS_BF16
};

/* A variant's `data`. Only `run` is needed. */
struct method {
    perflab_status (*prepare)(perflab_case *c);
    perflab_status (*run)(perflab_case *c, const struct product *product);
    void (*release)(perflab_case *c);
    enum operands operands;
};

extern const struct method cpu_naive, cpu_blas;
extern const struct method gpu_naive, gpu_tiled, gpu_regtile, gpu_split;
extern const struct method gpu_cublas, gpu_cublas_tf32, gpu_cublas_bf16, gpu_clblast;

const char *regtile_prelude(perflab_case *c, int capability);
const char *split_prelude(perflab_case *c, int capability);

static inline int64_t element_bytes(perflab_type type)
{
    return type == PERFLAB_F64 ? 8 : 4;
}

/* Kernels may be compiled ahead without a GPU. */
static inline int multiprocessors_of(const perflab_case *c)
{
    return c->gpu ? c->gpu->multiprocessors : 132;
}

/* How many parts of `size` it takes to cover `count`. */
static inline int64_t parts(int64_t count, int64_t size)
{
    return (count + size - 1) / size;
}

/* The variant's module must include sum_slices.cuh. */
static inline perflab_status sum_slices(perflab_case *c, const struct product *product,
                                        const void *slices, int64_t count)
{
    const int64_t area = product->m * product->n, plenty = 500000;
    struct slice_sum sum = {slices, product->c, area, count, area < plenty ? 1 : SUM_EACH};
    return perflab_launch_dependent(c, "sum_slices",
                                    perflab_cover(parts(area, sum.each), SUM_THREADS), &sum);
}

#endif
