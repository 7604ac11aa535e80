/* The values of the `inputs` parameter. Each kind is uniform values times a scale, and the
 * scales are the same in f32 and f64. The tiny and apart kinds lead to denormal numbers in f32,
 * which slow many CPUs. */
#ifndef GEMM_INPUTS_H
#define GEMM_INPUTS_H

#include "gemm.h"

/* In the order of enum inputs. */
#define INPUT_CHOICES "signed, positive, scaled, wide, crossed, tiny, huge, apart"

enum inputs inputs_of(perflab_case *c);
void fill_inputs(perflab_case *c, const struct problem *p);

/* What row `step` of B is multiplied by: a power of two. */
double b_scale(const struct problem *p, int64_t step);

#endif
