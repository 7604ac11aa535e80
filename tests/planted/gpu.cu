// Kernels with one flaw each, and their fixed twins. A comment names the limiter on its line.

#define THREAD (blockIdx.x * blockDim.x + threadIdx.x)
#define THREADS (gridDim.x * blockDim.x)

__device__ float4 affine(float4 v, float scale, float offset)
{
    return {scale * v.x + offset, scale * v.y + offset, scale * v.z + offset, scale * v.w + offset};
}

__global__ void scale_and_add(float scale, float offset, const float4 *x, float4 *y)
{
    const float4 v = x[THREAD]; /* memory */ /* launch */ /* host */ /* extra-traffic */
    y[THREAD] = affine(v, scale, offset);
}

__global__ void narrow(const float *x, float *y)
{
    const float v = x[THREAD]; /* latency */
    y[THREAD] = 2 * v + 1;
}

__global__ void few_blocks(int n, const float4 *x, float4 *y)
{
    for (int i = THREAD; i < n / 4; i += THREADS) {
        const float4 v = x[i]; /* small-grid */ /* occupancy */
        y[i] = affine(v, 2, 1);
    }
}

__device__ float settle(float v, int steps)
{
    float a = v, b = v + 1, c = v + 2, d = v + 3;
#pragma unroll 16
    for (int k = 0; k < steps; k++) // clang-format off
        a = a * 0.5F + v, b = b * 0.5F + v, c = c * 0.5F + v, d = d * 0.5F + v; /* arithmetic */ /* tail */ /* imbalance */
    return a + b + c + d; // clang-format on
}

__global__ void compute(int steps, const float *x, float *y)
{
    y[THREAD] = settle(x[THREAD], steps);
}

// The first block takes far more steps, or PARTS blocks share those. The values have long settled.
template <int PARTS> __global__ void skewed(int terms, const float *x, float *y)
{
    const bool is_long = blockIdx.x < PARTS;
    const int i = (is_long ? 0 : blockIdx.x - PARTS + 1) * blockDim.x + threadIdx.x;
    const float v = settle(x[i], is_long ? terms / PARTS : 256);
    if (!is_long || blockIdx.x == 0)
        y[i] = v;
}

__global__ void transpose(int n, const float *x, float *y)
{
    const int column = blockIdx.x * 32 + threadIdx.x;
    for (int row = blockIdx.y * 32 + threadIdx.y; row < blockIdx.y * 32 + 32; row += 8) {
        const float v = x[row * n + column];
        y[column * n + row] = v; /* uncoalesced */ /* uncoalesced: second kernel */
    }
}

template <int PADDING> __global__ void transpose_in_tiles(int n, const float *x, float *y)
{
    __shared__ float tile[32][32 + PADDING];
    for (int k = threadIdx.y; k < 32; k += 8)
        tile[k][threadIdx.x] = x[(blockIdx.y * 32 + k) * n + blockIdx.x * 32 + threadIdx.x];
    __syncthreads();
    for (int k = threadIdx.y; k < 32; k += 8) {
        const float v = tile[threadIdx.x][k]; /* bank-conflicts */
        y[(blockIdx.x * 32 + k) * n + blockIdx.y * 32 + threadIdx.x] = v;
    }
}

__global__ void sum_rows(int columns, const float *x, const float *weights, float *y)
{
    float sum = 0;
    for (int k = 0; k < columns; k++) {
        const float weight = weights[k];
        const float v = x[THREAD * columns + k]; /* uncoalesced: rows */
        sum += weight * v;
    }
    y[THREAD] = sum;
}

__global__ void sum_rows_by_warps(int columns, const float4 *x, const float4 *weights, float *y)
{
    float sum = 0;
    for (int k = threadIdx.x % 32; k < columns / 4; k += 32) {
        const float4 v = x[THREAD / 32 * (columns / 4) + k], w = weights[k];
        sum += v.x * w.x + v.y * w.y + v.z * w.z + v.w * w.w;
    }
    for (int distance = 16; distance > 0; distance /= 2)
        sum += __shfl_down_sync(~0U, sum, distance);
    if (threadIdx.x % 32 == 0)
        y[THREAD / 32] = sum;
}

// Sorted, the elements of one path go to one warp.
__global__ void two_paths(int is_sorted, const float *x, float *y)
{
    const int t = THREAD, i = is_sorted ? t / 64 * 64 + t % 32 * 2 + t / 32 % 2 : t;
    float v = x[i];
    if (i % 2) { /* divergence */
#pragma unroll
        for (int k = 0; k < 400; k++)
            v = v * 0.999F + 0.25F;
    } else {
#pragma unroll
        for (int k = 0; k < 401; k++)
            v = 0.5F - v * 0.998F;
    }
    y[i] = v;
}

__global__ void uneven_loops(int is_sorted, const float *x, float *y)
{
    const int t = THREAD, i = is_sorted ? t / 256 * 256 + t % 32 * 8 + t / 32 % 8 : t;
    const int rounds = i % 8 ? 1 : 64;
    float v = x[i];
#pragma unroll 1
    for (int round = 0; round < rounds; round++) { /* divergence: loops */
#pragma unroll
        for (int k = 0; k < 64; k++)
            v = v * 0.999F + 0.25F;
    }
    y[i] = v;
}

__global__ void count_each(const float *x, unsigned *y)
{
    const int bin = x[THREAD] > 0;
    atomicAdd(&y[bin], 1); /* atomics */
}

__global__ void count_by_warps(int n, const float4 *x, unsigned *y)
{
    unsigned above = 0, all = 0;
    for (int i = THREAD; i < n / 4; i += THREADS, all += 4)
        above += (x[i].x > 0) + (x[i].y > 0) + (x[i].z > 0) + (x[i].w > 0);
    for (int distance = 16; distance > 0; distance /= 2) {
        above += __shfl_down_sync(~0U, above, distance);
        all += __shfl_down_sync(~0U, all, distance);
    }
    if (threadIdx.x % 32 == 0) {
        atomicAdd(&y[0], all - above);
        atomicAdd(&y[1], above);
    }
}

// An index that is not known to be constant keeps the array in local memory.
template <bool IS_CONSTANT> __global__ void running_sums(int zero, const float *x, float *y)
{
    const int first = IS_CONSTANT ? 0 : zero;
    const float v = x[THREAD];
    float sums[32];
    for (int k = 0; k < 32; k++)
        sums[k] = v + k;
#pragma unroll 1
    for (int round = 0; round < 16; round++)
        for (int k = 0; k < 32; k++)
            sums[(k + first * round) % 32U] = sums[(k + first) % 32U] * 0.5F + v; /* spills */
    float total = 0;
    for (int k = 0; k < 32; k++)
        total += sums[k];
    y[THREAD] = total;
}

template <class Factor> __global__ void polynomial(const float *x, float *y)
{
    const float v = x[THREAD];
    float sum = v;
#pragma unroll
    for (int k = 0; k < 128; k++)
        sum = sum * Factor(0.51) + v; /* precision */
    y[THREAD] = sum;
}
