__global__ void multiply(long m, long n, long k, const float *a, const float *b, float *c)
{
    const long i = blockIdx.x * blockDim.x + threadIdx.x, j = blockIdx.y;
    if (i >= m)
        return;
    float sum = 0;
    for (long p = 0; p < k; p++)
        sum += a[i * k + p] * b[p * n + j];
    c[i * n + j] = sum;
}
