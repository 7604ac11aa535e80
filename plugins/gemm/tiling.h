/* How gpu/regtile cuts up a product. */
#ifndef GEMM_TILING_H
#define GEMM_TILING_H

#include "gemm.h"

#include <stdbool.h>

struct tiling {
    int64_t tile_m, tile_n, tile_k, thread_m, thread_n;
    int64_t slices; /* of k; none is empty */
};

/* Whether every row of A, B and C starts on a whole vector. */
bool is_aligned(perflab_case *c);
/* The tunables, or if they are left to us, what suits the shape. Needs no setup. */
struct tiling tiling_of(perflab_case *c);

#endif
