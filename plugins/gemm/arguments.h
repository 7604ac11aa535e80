/* What the host and the kernels agree on. Plain types only, since NVRTC has no stdint.h. */
#ifndef GEMM_ARGUMENTS_H
#define GEMM_ARGUMENTS_H

/* C = A B, row-major: A is m x k, B is k x n and C is m x n. */
struct product {
    const void *a, *b;
    void *c;
    long long m, n, k;
};

enum {
    SIMPLE_TILE = 32,  /* gpu/naive and gpu/tiled: the edge of a block of threads */
    VECTOR_BYTES = 16, /* the widest load */
    NARROW_VALUES = 4
};

/* Where C has too few tiles, k is cut into slices, whose products are then summed. */
enum {
    SUM_THREADS = 128,
    SUM_EACH = 8,
    REGTILE_STAGES = 2
};

struct sliced_product {
    struct product whole; /* its c has a matrix for each slice */
    unsigned slice_tiles; /* along k */
};

struct slice_sum {
    const void *slices;
    void *sum;
    long long count, slice_count;
    int each; /* sums for a thread: 1 or SUM_EACH */
};

/* gpu/cublas-bf16: rounds `count` f32 values to bf16, NARROW_VALUES in each thread. */
struct narrowing {
    const float *from;
    unsigned short *to;
    long long count;
};

/* gpu/split. A line is a row of A or a column of B. A stage is SPLIT_DEPTH steps along k, which the
 * tensor cores sum in one go. A panel is one stage of a tile's lines, as high parts, low parts
 * and a scale for each line. With TF32 parts a stage is half as deep, and its panel as large. */
enum {
    SPLIT_ROWS = 128, /* of a tile, which has as many columns or half */
    SPLIT_DEPTH = 64,
    SPLIT_LINE_BYTES = 4 * SPLIT_DEPTH + 4,
    SPLIT_RING_BYTES = 6 * SPLIT_ROWS * SPLIT_LINE_BYTES,
    SPLIT_THREADS = 3 * 128, /* two warpgroups multiply, and one fetches */
    SPLIT_AHEAD_THREADS = 2 * 128,
    SPLIT_SMALL_EDGE = 32, /* of a small product's tile, and its depth along k */
    SPLIT_SMALL_WARPS = 8,
    SPLIT_RESIDENT_SMALL_WARPS = 12,
    SPLIT_THIN_EDGE = 4, /* a thin C has at most this many rows or columns */
    SPLIT_THIN_THREADS = 512,
    SPLIT_THIN_UNROLL = 4, /* loads of the large operand that a thread has in flight */
    SPLIT_SHALLOW_THREADS = 128,
    SPLIT_SHALLOW_UNROLL = 4, /* a thread has a multiple of this many rows */
    SPLIT_SHALLOW_DEPTH = 64  /* at most */
};

struct split_product {
    struct product whole; /* its c has a matrix for each slice */
    /* Of operands that are split ahead: tile after tile, and within a tile along k. */
    unsigned char *a_panels, *b_panels;
    unsigned *refusals; /* for each block that splits ahead, whether f16 parts have failed it */
    unsigned ahead_blocks;
    unsigned rows;         /* of a tile */
    unsigned down, across; /* in tiles */
    unsigned stages, slices, slice_stages;
};

#endif
