#include "chain.h"

template <typename Real> struct alignas(VECTOR_BYTES) Vector {
    static constexpr int lanes = VECTOR_BYTES / sizeof(Real);
    Real lane[lanes];
};

template <typename Real> __device__ void simple(const chain &work)
{
    const uint64_t i = (uint64_t)blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= work.n)
        return;
    const Real x = static_cast<const Real *>(work.x)[i];
    Real v = x;
    for (int step = 0; step < work.ops; step++)
        v = x * (x + v);
    static_cast<Real *>(work.y)[i] = v;
}

template <int Steps, typename Real, int Count>
__device__ void advance(const Real (&x)[Count], Real (&t)[Count])
{
#pragma unroll
    for (int step = 0; step < Steps; step++)
#pragma unroll
        for (int i = 0; i < Count; i++)
            t[i] = fma(x[i], t[i], Real{1});
}

template <int Bit, typename Real, int Count>
__device__ void advance_by_bits(const Real (&x)[Count], Real (&t)[Count], unsigned steps)
{
    if (steps & Bit)
        advance<Bit>(x, t);
    if constexpr (Bit > 1)
        advance_by_bits<Bit / 2>(x, t, steps);
}

/* In f32 any other instruction takes a multiply-add's issue slot, so the steps come in long
 * straight runs: as many of the longest as fit, then one for each remaining bit of the count. */
template <int Run, typename Real, int Count> __device__ void run_chains(Real (&x)[Count], int ops)
{
    const Real first_factor = ops > 1 ? 2 : 0, first_term = ops > 1 ? 1 : 2;
    Real t[Count];
#pragma unroll
    for (int i = 0; i < Count; i++)
        t[i] = fma(x[i], first_factor, first_term);
    const unsigned steps = max(ops - 2, 0);
#pragma unroll 1
    for (unsigned runs = steps / Run; runs > 0; runs--)
        advance<Run>(x, t);
    advance_by_bits<Run / 2>(x, t, steps);
#pragma unroll
    for (int i = 0; i < Count; i++)
        x[i] *= x[i] * t[i];
}

/* A tile is `vectors` vectors for each thread, and a block works through `tiles` of them. */
template <int Threads, int Vectors, int Tiles> struct Shape {
    static constexpr int threads = Threads, vectors = Vectors, tiles = Tiles;
    static constexpr int tile_vectors = Threads * Vectors;
    static constexpr int bytes = Tiles * tile_vectors * VECTOR_BYTES;
};

template <typename S, typename Real>
__device__ void load_tile(Vector<Real> (&tile)[S::vectors], const Vector<Real> *x)
{
#pragma unroll
    for (int v = 0; v < S::vectors; v++)
        tile[v] = x[v * S::threads];
}

/* Each tile is asked for before the arithmetic on the one before it. */
template <typename S, typename Real>
__device__ void whole_tiles(const Vector<Real> *x, Vector<Real> *y, int count, int ops)
{
    constexpr int lanes = Vector<Real>::lanes;
    Vector<Real> next[S::vectors];
    load_tile<S>(next, x);
#pragma unroll 1
    for (; count > 0; count--, y += S::tile_vectors) {
        Real values[S::vectors * lanes];
#pragma unroll
        for (int i = 0; i < S::vectors * lanes; i++)
            values[i] = next[i / lanes].lane[i % lanes];
        if (count > 1)
            load_tile<S>(next, x += S::tile_vectors);
        run_chains<32>(values, ops);
#pragma unroll
        for (int v = 0; v < S::vectors; v++) {
            Vector<Real> out;
#pragma unroll
            for (int i = 0; i < lanes; i++)
                out.lane[i] = values[v * lanes + i];
            y[v * S::threads] = out;
        }
    }
}

template <typename Real> __device__ void one_by_one(const Real *x, Real *y, int count, int ops)
{
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        Real value[1] = {x[i]};
        run_chains<8>(value, ops);
        y[i] = value[0];
    }
}

/* Block 0 takes the end of the arrays, so that a slow partial share starts first. */
template <typename Real, typename S> __device__ void tuned(const chain &work)
{
    const uint64_t start = (uint64_t)(blockIdx.x == 0 ? gridDim.x - 1 : blockIdx.x - 1) * S::bytes;
    const uint64_t left = work.n * sizeof(Real) - start;
    const char *x = static_cast<const char *>(work.x) + start;
    char *y = static_cast<char *>(work.y) + start;
    if (left >= S::bytes)
        whole_tiles<S>((const Vector<Real> *)x + threadIdx.x, (Vector<Real> *)y + threadIdx.x,
                       S::tiles, work.ops);
    else
        one_by_one((const Real *)x, (Real *)y, (int)(left / sizeof(Real)), work.ops);
}

#define KERNEL(name, ...)                                                                          \
    extern "C" __global__ void name(const chain work)                                              \
    {                                                                                              \
        __VA_ARGS__(work);                                                                         \
    }

KERNEL(simple_f32, simple<float>)
KERNEL(simple_f64, simple<double>)
KERNEL(tuned_short_f32, tuned<float, Shape<SHORT_CHAIN_THREADS, 1, 1>>)
KERNEL(tuned_short_f64, tuned<double, Shape<SHORT_CHAIN_THREADS, 1, 1>>)
KERNEL(tuned_long_f32, tuned<float, Shape<LONG_CHAIN_THREADS, LONG_CHAIN_VECTORS, 1>>)
KERNEL(tuned_long_f64, tuned<double, Shape<LONG_CHAIN_THREADS, LONG_CHAIN_VECTORS, 1>>)
KERNEL(tuned_longest_f32,
       tuned<float, Shape<LONG_CHAIN_THREADS, LONG_CHAIN_VECTORS, LONGEST_CHAIN_TILES>>)
