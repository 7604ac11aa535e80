/* Which of its kernels gpu/split uses for a product, and how they share it out. */
#ifndef GEMM_SPLIT_ROUTE_H
#define GEMM_SPLIT_ROUTE_H

#include <stdbool.h>
#include <stdint.h>

struct route {
    int rows, columns; /* of a tile */
    int small_warps;   /* of a block of the small kernel; 0 for the one on wgmma */
    bool splits_a_ahead, splits_b_ahead;
    int64_t down, across, stages;
    int64_t slices, slice_stages; /* no slice is empty */
};

struct route choose_route(int64_t m, int64_t n, int64_t k, int multiprocessors);

#endif
