/* Kernels that each keep one resource of the GPU as busy as it can be. */
#include "gpu_kernels.h"

#define KERNEL(name, Arguments, ...)                                                               \
    extern "C" __global__ void __launch_bounds__(PROBE_THREADS) name(const Arguments arguments)    \
    {                                                                                              \
        __VA_ARGS__(arguments);                                                                    \
    }

/* Random signs and fractions. Read as f32, as two f16 or as two bf16, each is near 1 in size. As
 * four e4m3, none is a NaN. */
__device__ inline uint32_t noise(uint32_t index)
{
    index = (index + 1) * 0x9e3779b1U;
    index = (index ^ index >> 15) * 0x85ebca6bU;
    return ((index ^ index >> 13) & 0x807e807eU) | 0x3f003f00U;
}

__device__ inline uint32_t own_noise(int index)
{
    return noise(threadIdx.x * 64 + index);
}

template <typename Value, int Count>
__device__ void finish(const arithmetic_arguments &arguments, const Value (&values)[Count],
                       uint32_t ops_per_turn)
{
    Value sum = 0;
#pragma unroll
    for (int i = 0; i < Count; i++)
        sum += values[i];
    if (sum == (Value)123456789)
        arguments.result->sink = 1;
    if (blockIdx.x == 0 && threadIdx.x == 0)
        arguments.result->ops_per_turn = ops_per_turn;
}

#include "gpu_tensor.cuh"

extern "C" __global__ void empty(const arithmetic_arguments)
{
}

/* ---- Memory: every load goes past L1 ---- */

template <int Vectors> __device__ uint64_t place(int vector)
{
    return ((uint64_t)blockIdx.x * Vectors + vector) * PROBE_THREADS + threadIdx.x;
}

template <int Vectors> __device__ void load(const void *array, uint4 (&values)[Vectors])
{
#pragma unroll
    for (int v = 0; v < Vectors; v++)
        values[v] = __ldcg(static_cast<const uint4 *>(array) + place<Vectors>(v));
}

template <int Vectors> __device__ void read_both(const traffic_arguments &arguments)
{
    uint4 a[Vectors], b[Vectors];
    load(arguments.first, a);
    load(arguments.second, b);
    uint32_t bits = 0;
#pragma unroll
    for (int v = 0; v < Vectors; v++)
        bits |= a[v].x | a[v].y | a[v].z | a[v].w | b[v].x | b[v].y | b[v].z | b[v].w;
    if (bits == 0)
        arguments.result->sink = 1;
}

template <int Vectors> __device__ void copy_across(const traffic_arguments &arguments)
{
    uint4 values[Vectors];
    load(arguments.first, values);
#pragma unroll
    for (int v = 0; v < Vectors; v++)
        static_cast<uint4 *>(arguments.second)[place<Vectors>(v)] = values[v];
}

__device__ void write_both(const traffic_arguments &arguments)
{
    const uint32_t index = 4 * (uint32_t)place<1>(0);
    const uint4 value = {noise(index), noise(index + 1), noise(index + 2), noise(index + 3)};
    static_cast<uint4 *>(arguments.first)[place<1>(0)] = value;
    static_cast<uint4 *>(arguments.second)[place<1>(0)] = value;
}

KERNEL(write_1, traffic_arguments, write_both)
KERNEL(read_1, traffic_arguments, read_both<1>)
KERNEL(read_4, traffic_arguments, read_both<4>)
KERNEL(copy_1, traffic_arguments, copy_across<1>)
KERNEL(copy_4, traffic_arguments, copy_across<4>)

/* ---- Arithmetic ---- */

/* The factor is just above -1, so the chains swing about and never overflow. */
template <typename Real, int Chains>
__device__ void multiply_add(const arithmetic_arguments &arguments)
{
    constexpr int steps = 512 / Chains;
    Real factors[Chains], values[Chains];
#pragma unroll
    for (int i = 0; i < Chains; i++) {
        values[i] = __uint_as_float(own_noise(i));
        factors[i] = fabs(values[i]) / 65536 - 1;
    }
#pragma unroll 1
    for (uint32_t turn = 0; turn < arguments.turns; turn++)
#pragma unroll
        for (int step = 0; step < steps; step++)
#pragma unroll
            for (int i = 0; i < Chains; i++)
                values[i] = fma(values[i], factors[i], factors[i]);
    finish(arguments, values, 2 * steps * Chains);
}

__device__ void cosines(const arithmetic_arguments &arguments)
{
    constexpr int chains = 8, steps = 8;
    float values[chains];
#pragma unroll
    for (int i = 0; i < chains; i++)
        values[i] = __uint_as_float(own_noise(i));
#pragma unroll 1
    for (uint32_t turn = 0; turn < arguments.turns; turn++)
#pragma unroll
        for (int step = 0; step < steps; step++)
#pragma unroll
            for (int i = 0; i < chains; i++)
                values[i] = __cosf(values[i]);
    finish(arguments, values, steps * chains);
}

/* Multiply-adds and sums of three run on different pipes, and each is two operations. Each chain
 * takes its neighbours as operands, so that the compiler can fold no steps together. */
template <int Products, int Sums> __device__ void integers(const arithmetic_arguments &arguments)
{
    constexpr int chains = Products + Sums, steps = 32;
    uint32_t values[chains];
#pragma unroll
    for (int i = 0; i < chains; i++)
        values[i] = own_noise(i) + i;
#pragma unroll 1
    for (uint32_t turn = 0; turn < arguments.turns; turn++)
#pragma unroll
        for (int step = 0; step < steps; step++)
#pragma unroll
            for (int i = 0; i < chains; i++) {
                const uint32_t a = values[(i + 3) % chains], b = values[(i + 6) % chains];
                values[i] = Sums && i % 2 ? values[i] + a + b : values[i] * a + b;
            }
    finish(arguments, values, 2 * steps * chains);
}

KERNEL(integer_products, arithmetic_arguments, integers<16, 0>)
KERNEL(integer_mix, arithmetic_arguments, integers<8, 8>)
KERNEL(fma_f32_4, arithmetic_arguments, multiply_add<float, 4>)
KERNEL(fma_f32_16, arithmetic_arguments, multiply_add<float, 16>)
KERNEL(fma_f64_8, arithmetic_arguments, multiply_add<double, 8>)
KERNEL(cosine, arithmetic_arguments, cosines)
