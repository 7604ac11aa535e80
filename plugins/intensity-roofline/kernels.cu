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

/* In f32 any other instruction takes a multiply-add's issue slot, so the steps come in long
 * straight runs: thirty-two at a time, then one run for each remaining bit of the count. */
template <typename Real, int Count> __device__ void run_chains(Real (&x)[Count], int ops)
{
    Real t[Count];
#pragma unroll
    for (int i = 0; i < Count; i++)
        t[i] = x[i] + x[i];
    const int steps = ops - 1;
#pragma unroll 1
    for (int runs = steps / 32; runs > 0; runs--)
        advance<32>(x, t);
    if (steps & 16)
        advance<16>(x, t);
    if (steps & 8)
        advance<8>(x, t);
    if (steps & 4)
        advance<4>(x, t);
    if (steps & 2)
        advance<2>(x, t);
    if (steps & 1)
        advance<1>(x, t);
#pragma unroll
    for (int i = 0; i < Count; i++)
        x[i] *= t[i];
}

template <typename Real, int Vectors, int Threads>
__device__ void whole_tile(const Real *x, Real *y, int ops)
{
    constexpr int lanes = Vector<Real>::lanes;
    Real values[Vectors * lanes];
#pragma unroll
    for (int v = 0; v < Vectors; v++) {
        const Vector<Real> in =
            reinterpret_cast<const Vector<Real> *>(x)[v * Threads + threadIdx.x];
#pragma unroll
        for (int i = 0; i < lanes; i++)
            values[v * lanes + i] = in.lane[i];
    }
    run_chains(values, ops);
#pragma unroll
    for (int v = 0; v < Vectors; v++) {
        Vector<Real> out;
#pragma unroll
        for (int i = 0; i < lanes; i++)
            out.lane[i] = values[v * lanes + i];
        reinterpret_cast<Vector<Real> *>(y)[v * Threads + threadIdx.x] = out;
    }
}

template <typename Real> __device__ void partial_tile(const Real *x, Real *y, int count, int ops)
{
#pragma unroll 1
    for (int i = threadIdx.x; i < count; i += blockDim.x) {
        Real value[1] = {x[i]};
        run_chains(value, ops);
        y[i] = value[0];
    }
}

/* Block 0 takes the end of the arrays, so that a slow partial tile starts first. */
template <typename Real, int Vectors, int Threads = TUNED_THREADS>
__device__ void tuned(const chain &work)
{
    constexpr int tile = Threads * Vectors * Vector<Real>::lanes;
    const uint64_t start = (uint64_t)(blockIdx.x == 0 ? gridDim.x - 1 : blockIdx.x - 1) * tile;
    const Real *x = static_cast<const Real *>(work.x) + start;
    Real *y = static_cast<Real *>(work.y) + start;
    if (start + tile <= work.n)
        whole_tile<Real, Vectors, Threads>(x, y, work.ops);
    else
        partial_tile(x, y, (int)(work.n - start), work.ops);
}

#define KERNEL(name, ...)                                                                          \
    extern "C" __global__ void name(const chain work)                                              \
    {                                                                                              \
        __VA_ARGS__(work);                                                                         \
    }

KERNEL(simple_f32, simple<float>)
KERNEL(simple_f64, simple<double>)
KERNEL(tuned_short_f32, tuned<float, SHORT_CHAIN_VECTORS>)
KERNEL(tuned_short_f64, tuned<double, SHORT_CHAIN_VECTORS>)
KERNEL(tuned_long_f32, tuned<float, LONG_CHAIN_VECTORS>)
KERNEL(tuned_long_f64, tuned<double, LONG_CHAIN_VECTORS>)
