/* The two textbook kernels, and the rounding pass of gpu/cublas-bf16. */
#include "arguments.h"

struct element {
    long long row, column;
};

/* The grid is one-dimensional because its other dimensions stop at 65535 blocks. */
static __device__ element my_element(const product &p)
{
    const unsigned across = (p.n + SIMPLE_TILE - 1) / SIMPLE_TILE;
    return {(long long)(blockIdx.x / across) * SIMPLE_TILE + threadIdx.y,
            (long long)(blockIdx.x % across) * SIMPLE_TILE + threadIdx.x};
}

template <typename real> static __device__ void naive(const product &p)
{
    const auto [row, column] = my_element(p);
    if (row >= p.m || column >= p.n)
        return;
    const real *a = (const real *)p.a + row * p.k, *b = (const real *)p.b + column;
    real sum = 0;
    for (long long i = 0; i < p.k; i++)
        sum += a[i] * b[i * p.n];
    ((real *)p.c)[row * p.n + column] = sum;
}

template <typename real> static __device__ void tiled(const product &p)
{
    __shared__ real a_tile[SIMPLE_TILE][SIMPLE_TILE], b_tile[SIMPLE_TILE][SIMPLE_TILE];
    const auto [row, column] = my_element(p);
    const real *a = (const real *)p.a, *b = (const real *)p.b;
    const int x = threadIdx.x, y = threadIdx.y;
    real sum = 0;
    for (long long first = 0; first < p.k; first += SIMPLE_TILE) {
        a_tile[y][x] = row < p.m && first + x < p.k ? a[row * p.k + first + x] : 0;
        b_tile[y][x] = first + y < p.k && column < p.n ? b[(first + y) * p.n + column] : 0;
        __syncthreads();
#pragma unroll
        for (int i = 0; i < SIMPLE_TILE; i++)
            sum += a_tile[y][i] * b_tile[i][x];
        __syncthreads();
    }
    if (row < p.m && column < p.n)
        ((real *)p.c)[row * p.n + column] = sum;
}

#define KERNEL(name, body)                                                                         \
    extern "C" __global__ void __launch_bounds__(SIMPLE_TILE *SIMPLE_TILE) name(product p)         \
    {                                                                                              \
        body(p);                                                                                   \
    }

KERNEL(naive_f32, naive<float>)
KERNEL(naive_f64, naive<double>)
KERNEL(tiled_f32, tiled<float>)
KERNEL(tiled_f64, tiled<double>)

/* To nearest, with ties away from zero, as verify expects. */
static __device__ unsigned short to_bf16(float x)
{
    return (__float_as_uint(x) + 0x8000) >> 16;
}

extern "C" __global__ void narrow(narrowing p)
{
    const long long first = ((long long)blockIdx.x * blockDim.x + threadIdx.x) * NARROW_VALUES;
    if (first + NARROW_VALUES <= p.count) {
        const float4 x = *(const float4 *)(p.from + first);
        *(ushort4 *)(p.to + first) = {to_bf16(x.x), to_bf16(x.y), to_bf16(x.z), to_bf16(x.w)};
    } else {
        for (long long i = first; i < p.count; i++)
            p.to[i] = to_bf16(p.from[i]);
    }
}
