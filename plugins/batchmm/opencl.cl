/* gpu/opencl. The prelude gives REAL, DIM, and the ROWS and COLUMNS of C that a thread computes. */
#pragma OPENCL FP_CONTRACT ON

#define DOWN ((DIM + ROWS - 1) / ROWS)
#define ACROSS ((DIM + COLUMNS - 1) / COLUMNS)

/* A thread's columns are interleaved with its neighbours', so that together they read a row of B
 * and write one of C in order. Beyond the edge it repeats the last row or column, and stores
 * nothing. */
__kernel void multiply(__global const REAL *restrict a, __global const REAL *restrict b,
                       __global REAL *restrict c, ulong count)
{
    const ulong matrix = get_global_id(0) / (DOWN * ACROSS), start = matrix * (DIM * DIM);
    if (matrix >= count)
        return;
    const int place = get_global_id(0) % (DOWN * ACROSS);
    const int top = place / ACROSS * ROWS, left = place % ACROSS;
    a += start, b += start, c += start;
    REAL sums[ROWS][COLUMNS] = {{0}};
#pragma unroll 4
    for (int k = 0; k < DIM; k++)
#pragma unroll
        for (int i = 0; i < ROWS; i++)
#pragma unroll
            for (int j = 0; j < COLUMNS; j++)
                sums[i][j] += a[min(top + i, DIM - 1) * DIM + k] *
                              b[k * DIM + min(left + j * ACROSS, DIM - 1)];
#pragma unroll
    for (int i = 0; i < ROWS; i++)
#pragma unroll
        for (int j = 0; j < COLUMNS; j++)
            if (top + i < DIM && left + j * ACROSS < DIM)
                c[(top + i) * DIM + left + j * ACROSS] = sums[i][j];
}

/* Philox 4x32-10, by Salmon, Moraes, Dror and Shaw. */
static uint4 philox(uint4 counter, uint2 key)
{
    const uint first = 0xd2511f53, second = 0xcd9e8d57;
#pragma unroll
    for (int round = 0; round < 10; round++) {
        counter = (uint4)(mul_hi(second, counter.z) ^ counter.y ^ key.x, second * counter.z,
                          mul_hi(first, counter.x) ^ counter.w ^ key.y, first * counter.x);
        key += (uint2)(0x9e3779b9, 0xbb67ae85);
    }
    return counter;
}

/* A thread draws 16 bytes of numbers in (0, 1]. */
__kernel void draw(__global REAL *b, ulong elements, ulong seed, ulong call)
{
    const ulong thread = get_global_id(0);
    const uint4 bits = philox(as_uint4((ulong2)(thread, call)), as_uint2(seed));
#if IS_F64
    const double2 drawn = convert_double2((as_ulong2(bits) >> 11) + 1) * 0x1p-53;
#else
    const float4 drawn = convert_float4((bits >> 8) + 1) * 0x1p-24f;
#endif
#pragma unroll
    for (int i = 0; i < vec_step(drawn); i++)
        if (thread * vec_step(drawn) + i < elements)
            b[thread * vec_step(drawn) + i] = ((const REAL *)&drawn)[i];
}
