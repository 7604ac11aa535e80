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
            t[i] = fma(x[i], t[i], x[i]);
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
    Real t[Count];
#pragma unroll
    for (int i = 0; i < Count; i++)
        t[i] = x[i] + x[i];
    const unsigned steps = ops - 1;
#pragma unroll 1
    for (unsigned runs = steps / Run; runs > 0; runs--)
        advance<Run>(x, t);
    advance_by_bits<Run / 2>(x, t, steps);
#pragma unroll
    for (int i = 0; i < Count; i++)
        x[i] *= t[i];
}

/* A block's tile is `vectors` vectors for each thread. */
template <int Threads, int Vectors> struct Shape {
    static constexpr int threads = Threads, vectors = Vectors;
    static constexpr int bytes = Threads * Vectors * VECTOR_BYTES;
};

using ShortChain = Shape<SHORT_CHAIN_THREADS, 1>;
using LongChain = Shape<LONG_CHAIN_THREADS, LONG_CHAIN_VECTORS>;

/* At the ridge f32 has no issue slots to spare, neither for waiting nor for loading ahead into
 * registers. This is one instruction a block. */
template <typename S> __device__ void prefetch_later_tile(const char *x, uint64_t bytes_left)
{
#if __CUDA_ARCH__ >= 900
    constexpr int distance = 2 << 20; /* at twice this, the slope suffers */
    if (threadIdx.x == 0 && bytes_left >= distance + S::bytes)
        asm volatile("cp.async.bulk.prefetch.L2.global [%0], %1;" ::"l"(x + distance),
                     "n"(S::bytes));
#endif
}

template <typename Real, typename S, bool Prefetch>
__device__ void whole_tile(const char *x, char *y, uint64_t bytes_left, int ops)
{
    constexpr int lanes = Vector<Real>::lanes;
    const Vector<Real> *from = (const Vector<Real> *)x + threadIdx.x;
    Vector<Real> *to = (Vector<Real> *)y + threadIdx.x;
    Real values[S::vectors * lanes];
#pragma unroll
    for (int v = 0; v < S::vectors; v++) {
        const Vector<Real> in = from[v * S::threads];
#pragma unroll
        for (int i = 0; i < lanes; i++)
            values[v * lanes + i] = in.lane[i];
    }
    if constexpr (Prefetch)
        prefetch_later_tile<S>(x, bytes_left);
    run_chains<32>(values, ops);
#pragma unroll
    for (int v = 0; v < S::vectors; v++) {
        Vector<Real> out;
#pragma unroll
        for (int i = 0; i < lanes; i++)
            out.lane[i] = values[v * lanes + i];
        to[v * S::threads] = out;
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
template <typename Real, typename S, bool Prefetch = false> __device__ void tuned(const chain &work)
{
    const uint64_t start = (uint64_t)(blockIdx.x == 0 ? gridDim.x - 1 : blockIdx.x - 1) * S::bytes;
    const uint64_t left = work.n * sizeof(Real) - start;
    const char *x = static_cast<const char *>(work.x) + start;
    char *y = static_cast<char *>(work.y) + start;
    if (left >= S::bytes)
        whole_tile<Real, S, Prefetch>(x, y, left, work.ops);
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
KERNEL(tuned_short_f32, tuned<float, ShortChain>)
KERNEL(tuned_short_f64, tuned<double, ShortChain>)
KERNEL(tuned_long_f32, tuned<float, LongChain, true>)
KERNEL(tuned_long_f64, tuned<double, LongChain>)
