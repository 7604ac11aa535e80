/* Adds up the products of k's slices. Its includer defines `real`. */
#include "../common/instructions.cuh"

template <int EACH> static __device__ void sum_each(const slice_sum &p)
{
    const long long first = (long long)blockIdx.x * EACH * SUM_THREADS + threadIdx.x;
    const int left = min(p.count - first, (long long)EACH * SUM_THREADS);
    const real *from = (const real *)p.slices + first;
    real sums[EACH] = {};
    if (left <= 0)
        return;
#pragma unroll(EACH == 1 ? 16 : 2)
    for (int slice = 0; slice < p.slice_count; slice++, from += p.count)
#pragma unroll
        for (int i = 0; i < EACH; i++)
            sums[i] += from[i > 0 && i * SUM_THREADS < left ? i * SUM_THREADS : 0];
#pragma unroll
    for (int i = 0; i < EACH; i++)
        if (i * SUM_THREADS < left)
            ((real *)p.sum + first)[i * SUM_THREADS] = sums[i];
}

extern "C" __global__ void sum_slices(slice_sum p)
{
    await_last_kernel();
    if (p.each == 1)
        sum_each<1>(p);
    else
        sum_each<SUM_EACH>(p);
}
