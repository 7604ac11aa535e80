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

/* The shapes of gpu/tuned. For a short chain a thread takes one vector, and for a long one several
 * at once. */
enum {
    VECTOR_BYTES = 16,
    SHORT_CHAIN_THREADS = 256,
    LONG_CHAIN_OPS = 32,
    LONG_CHAIN_THREADS = 128,
    LONG_CHAIN_VECTORS = 8
};

#endif
