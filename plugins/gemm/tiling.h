/* How gpu/regtile cuts up a product.
 *
 * Unless the experiment gives a tunable, the tiles are chosen from eight sizes, by an estimate
 * of the busiest multiprocessor's time. If C has too few tiles to fill the GPU, k is also cut
 * into slices. Their products go to scratch memory, and a second kernel sums them. With given
 * tunables, k stays whole. */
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
