/* Which of its kernels gpu/split uses for a product, and how they share it out. An estimate of
 * the time chooses among these routes:
 *
 * - f32 multiply-adds with B in registers suit a k of up to 64, where writing C takes longest.
 * - Tiles of 32 x 32 on mma.sync, with unscaled TF32 parts, suit small products.
 * - Tiles of 128 x 128 or 128 x 64 on wgmma split their operands as they load them. This suits
 *   operands that few tiles read.
 * - If many tiles read them, B or both operands are split ahead into scratch of their own size.
 *
 * If C has too few tiles to fill the GPU, any route but the first can also cut k into slices. */
#ifndef GEMM_SPLIT_ROUTE_H
#define GEMM_SPLIT_ROUTE_H

#include <stdbool.h>
#include <stdint.h>

enum route_kernel {
    ROUTE_SHALLOW,
    ROUTE_FEW_COLUMNS,
    ROUTE_FEW_ROWS,
    ROUTE_SMALL,
    ROUTE_WGMMA
};

struct route {
    enum route_kernel kernel;
    int rows, columns; /* of a tile */
    int small_warps;   /* of a block of the small kernel */
    bool splits_a_ahead, splits_b_ahead;
    int64_t down, across, stages;
    int64_t slices, slice_stages; /* no slice is empty */
};

/* In the shallow kernel's shared memory. */
static inline int shallow_row_bytes(int64_t k)
{
    return 16 * (int)((k + 3) / 4 | 1);
}

static inline bool is_thin(const struct route *route)
{
    return route->kernel == ROUTE_FEW_COLUMNS || route->kernel == ROUTE_FEW_ROWS;
}

struct route choose_route(int64_t m, int64_t n, int64_t k, int multiprocessors);

#endif
