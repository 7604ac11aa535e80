/* gpu/opencl. chain.h has the method. The prelude gives REAL, OPS and the shape: a block of THREADS
 * threads takes a tile, of VECTORS vectors of LANES elements for each. */
#pragma OPENCL FP_CONTRACT ON

#define PASTE(type, lanes) type##lanes
#define VECTOR_OF(type, lanes) PASTE(type, lanes)
#define VECTOR VECTOR_OF(REAL, LANES)
#define TILE (THREADS * VECTORS * LANES)

/* Straight runs of this many steps keep a loop's own instructions rare. */
#define RUN 32

#define ADVANCE(steps)                                                                             \
    _Pragma("unroll") for (int step = 0; step < (steps); step++)                                   \
        _Pragma("unroll") for (int i = 0; i < VECTORS; i++) t[i] = x[i] * t[i] + 1

static void whole_tile(__global const VECTOR *from, __global VECTOR *to)
{
    VECTOR x[VECTORS], t[VECTORS];
#pragma unroll
    for (int i = 0; i < VECTORS; i++) {
        x[i] = from[i * THREADS];
        t[i] = 2;
    }
#pragma unroll 1
    for (int run = 0; run < (OPS - 1) / RUN; run++)
        ADVANCE(RUN);
    ADVANCE((OPS - 1) % RUN);
#pragma unroll
    for (int i = 0; i < VECTORS; i++)
        to[i * THREADS] = x[i] * (x[i] * t[i]);
}

__kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void
chains(__global const REAL *restrict x, __global REAL *restrict y, ulong n)
{
    /* Block 0 takes the end of the arrays, so that a slow partial tile starts first. */
    const ulong start =
        (ulong)(get_group_id(0) ? get_group_id(0) - 1 : get_num_groups(0) - 1) * TILE;
    if (n - start >= TILE) {
        whole_tile((__global const VECTOR *)(x + start) + get_local_id(0),
                   (__global VECTOR *)(y + start) + get_local_id(0));
        return;
    }
    for (ulong i = start + get_local_id(0); i < n; i += THREADS) {
        REAL t = 2;
        for (int step = 1; step < OPS; step++)
            t = x[i] * t + 1;
        y[i] = x[i] * (x[i] * t);
    }
}
