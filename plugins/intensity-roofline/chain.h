/* One call's work, as the CPU functions and the GPU kernels both take it.
 *
 * The chain is v = x, then `ops` times v = x (x + v). Compilers do not fuse that, so the fast
 * variants follow t = x + v instead: t = 2x, then ops - 1 times t = x t + x, then y = x t. */
#ifndef INTENSITY_CHAIN_H
#define INTENSITY_CHAIN_H

#include <stdint.h>

struct chain {
    const void *x;
    void *y;
    uint64_t n;
    int ops;
};

/* The shape of gpu/tuned. For a short chain a thread takes one vector. For a long one it takes
 * several at once, and in f32 several such tiles in turn. */
enum {
    TUNED_THREADS = 256,
    VECTOR_BYTES = 16,
    LONG_CHAIN_OPS = 32,
    LONG_CHAIN_VECTORS = 4,
    LONG_F32_TILES = 4
};

#endif
