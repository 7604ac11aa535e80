/* One call's work, as the CPU functions and the GPU kernels both take it.
 *
 * The chain is v = x, then `ops` times v = x (x + v). Compilers do not fuse that, so cpu/simd
 * follows t = x + v instead: t = 2x, then ops - 1 times t = x t + x, then y = x t. gpu/tuned takes
 * out another x: t = 2, then t = x t + 1, then y = x x t. That is as many instructions, and with
 * one operand constant the card holds a higher clock. */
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
 * several at once, and in f32 near the ridge or beyond it several such tiles in turn. */
enum {
    VECTOR_BYTES = 16,
    SHORT_CHAIN_THREADS = 256,
    LONG_CHAIN_OPS = 28,
    LONG_CHAIN_THREADS = 128,
    LONG_CHAIN_VECTORS = 4,
    LONGEST_CHAIN_OPS = 56,
    LONGEST_CHAIN_TILES = 4
};

#endif
