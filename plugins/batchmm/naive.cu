/* gpu/naive: a matrix a thread. Neighbouring threads read a whole matrix apart. */
#include "operands.h"

template <typename real> __device__ void multiply(const operands &job)
{
    const unsigned long long matrix = blockIdx.x * (unsigned long long)blockDim.x + threadIdx.x;
    if (matrix >= job.count)
        return;
    const int dim = job.dim;
    const real *a = static_cast<const real *>(job.a) + matrix * dim * dim;
    const real *b = static_cast<const real *>(job.b) + matrix * dim * dim;
    real *c = static_cast<real *>(job.c) + matrix * dim * dim;
    for (int i = 0; i < dim; i++)
        for (int j = 0; j < dim; j++) {
            real sum = 0;
            for (int k = 0; k < dim; k++)
                sum += a[i * dim + k] * b[k * dim + j];
            c[i * dim + j] = sum;
        }
}

extern "C" __global__ void naive_f32(const operands job)
{
    multiply<float>(job);
}

extern "C" __global__ void naive_f64(const operands job)
{
    multiply<double>(job);
}
