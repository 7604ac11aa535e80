/* gpu/split for a short k, where writing C takes longer than f32 multiply-adds do. A thread keeps
 * two columns of B in registers, and goes down the tile. Where that has few COLUMNS, the threads
 * also share out its rows. DEPTH is k rounded up to a multiple of 4. */

extern __shared__ float4 rows[][DEPTH / 4 | 1]; /* an odd length spreads them over the banks */

extern "C" __global__ void __launch_bounds__(SPLIT_SHALLOW_THREADS) split_shallow(split_product s)
{
    constexpr int ACROSS = COLUMNS / 2, DOWN = SPLIT_SHALLOW_THREADS / ACROSS;
    const product &p = s.whole;
    const long long top = (long long)(blockIdx.x / s.across) * s.rows;
    const long long left = (long long)(blockIdx.x % s.across) * COLUMNS + threadIdx.x % ACROSS;
    const int height = min(p.m - top, (long long)s.rows), k = p.k;
    float columns[2][DEPTH];
#pragma unroll
    for (int j = 0; j < 2; j++) {
        const float *from = (const float *)p.b + min(left + j * ACROSS, p.n - 1);
#pragma unroll
        for (int step = 0; step < DEPTH; step++)
            columns[j][step] = step < DEPTH - 3 || step < k ? __ldg(from + step * p.n) : 0;
    }
#pragma unroll 4
    for (int i = threadIdx.x; i < s.rows * (DEPTH / 4); i += SPLIT_SHALLOW_THREADS) {
        const int row = i / (DEPTH / 4), step = i % (DEPTH / 4) * 4;
        rows[row][step / 4] = read_four<K_ALIGNED>((const float *)p.a + (top + row) * k + step,
                                                   row < height ? k - step : 0);
    }
    __syncthreads();
    int row = threadIdx.x / ACROSS;
    float *to = (float *)p.c + (top + row) * p.n + left;
#pragma unroll 1
    while (row < height) {
#pragma unroll
        for (int i = 0; i < SPLIT_SHALLOW_UNROLL; i++, row += DOWN, to += DOWN * p.n) {
            float a[DEPTH];
#pragma unroll
            for (int step = 0; step < DEPTH; step += 4)
                unpack(rows[row][step / 4], a + step);
#pragma unroll
            for (int j = 0; j < 2; j++) {
                float sum = 0;
#pragma unroll
                for (int step = 0; step < DEPTH; step++)
                    sum = fmaf(a[step], columns[j][step], sum);
                asm volatile("" : "+f"(sum)); /* or the sum would be made behind a branch */
                if (row < height && left + j * ACROSS < p.n)
                    to[j * ACROSS] = sum;
            }
        }
    }
}
