/* gpu/split for a C of a few rows or columns, such as a matrix times a vector. Reading the large
 * operand takes all the time, so these kernels use f32 multiply-adds. A block makes a tile of
 * ROWS x COLUMNS from one slice of k, which its threads share out. */

constexpr int THIN_WARPS = SPLIT_THIN_THREADS / 32;

struct slice_range {
    long long first, end; /* along k */
    float *c;

    __device__ explicit slice_range(const split_product &s)
        : first((long long)blockIdx.y * s.slice_stages * SPLIT_DEPTH),
          end(min(first + (long long)s.slice_stages * SPLIT_DEPTH, s.whole.k)),
          c((float *)s.whole.c + blockIdx.y * s.whole.m * s.whole.n)
    {
    }
};

/* Adds up the lanes whose numbers differ only in the bits from FIRST up to END. */
template <int FIRST, int END> static __device__ float sum_lanes(float sum)
{
#pragma unroll
    for (int mask = FIRST; mask < END; mask *= 2)
        sum += __shfl_xor_sync(~0U, sum, mask);
    return sum;
}

#if FEW_COLUMNS

/* Neighbouring threads read neighbouring parts of a row of A. */
extern "C" __global__ void __launch_bounds__(SPLIT_THIN_THREADS) split_thin(split_product s)
{
    constexpr int LANES = SPLIT_THIN_THREADS / ROWS, WARPS = (LANES + 31) / 32;
    __shared__ float shares[ROWS][WARPS][COLUMNS];
    const product &p = s.whole;
    const slice_range slice(s);
    const int row = threadIdx.x / LANES, lane = threadIdx.x % LANES;
    const long long top = (long long)blockIdx.x * ROWS;
    const float *a = (const float *)p.a + min(top + row, p.m - 1) * p.k;
    float sums[COLUMNS] = {};
    allow_next_kernel();
#pragma unroll 1
    for (long long start = slice.first + 4 * lane; start < slice.end;
         start += 4 * LANES * SPLIT_THIN_UNROLL) {
        const int left = min(slice.end - start, 4LL * LANES * SPLIT_THIN_UNROLL);
        float x[SPLIT_THIN_UNROLL][4], y[SPLIT_THIN_UNROLL][4 * COLUMNS];
#pragma unroll
        for (int i = 0; i < SPLIT_THIN_UNROLL; i++) {
            const int at = 4 * LANES * i;
            unpack(read_four<K_ALIGNED>(a + start + at, left - at), x[i]);
#pragma unroll
            for (int j = 0; j < 4 * COLUMNS; j += 4)
                unpack(read_four<K_ALIGNED>((const float *)p.b + (start + at) * COLUMNS + j,
                                            (left - at) * COLUMNS - j),
                       y[i] + j);
        }
#pragma unroll
        for (int i = 0; i < SPLIT_THIN_UNROLL; i++)
#pragma unroll
            for (int j = 0; j < 4 * COLUMNS; j++)
                sums[j % COLUMNS] = fmaf(x[i][j / COLUMNS], y[i][j], sums[j % COLUMNS]);
    }
#pragma unroll
    for (int j = 0; j < COLUMNS; j++) {
        const float sum = sum_lanes<1, LANES / WARPS>(sums[j]);
        if (lane % 32 == 0)
            shares[row][lane / 32][j] = sum;
    }
    __syncthreads();
    if (lane < COLUMNS && top + row < p.m) {
        float sum = 0;
#pragma unroll
        for (int warp = 0; warp < WARPS; warp++)
            sum += shares[row][warp][lane];
        slice.c[(top + row) * COLUMNS + lane] = sum;
    }
}

#else

/* A thread reads four columns of B, in every DOWN-th row. They are neighbours if one load can fetch
 * them all, and otherwise lie LANES apart. */
extern "C" __global__ void __launch_bounds__(SPLIT_THIN_THREADS) split_thin(split_product s)
{
    constexpr int LANES = COLUMNS / 4, DOWN = SPLIT_THIN_THREADS / LANES,
                  APART = N_ALIGNED ? 1 : LANES;
    __shared__ float shares[THIN_WARPS][ROWS][COLUMNS];
    const product &p = s.whole;
    const slice_range slice(s);
    const long long left = (long long)blockIdx.x * COLUMNS;
    const int column = threadIdx.x % LANES * (N_ALIGNED ? 4 : 1);
    const int width = min(p.n - left, (long long)COLUMNS) - column;
    float sums[ROWS][4] = {};
    allow_next_kernel();
#pragma unroll 1
    for (long long start = slice.first + threadIdx.x / LANES; start < slice.end;
         start += DOWN * SPLIT_THIN_UNROLL) {
        float x[SPLIT_THIN_UNROLL][ROWS], y[SPLIT_THIN_UNROLL][4];
#pragma unroll
        for (int i = 0; i < SPLIT_THIN_UNROLL; i++) {
            const long long step = start + DOWN * i;
            const bool exists = step < slice.end;
            const float *b = (const float *)p.b + step * p.n + left + column;
            if (N_ALIGNED)
                unpack(read_four<true>(b, exists ? width : 0), y[i]);
#pragma unroll
            for (int j = 0; !N_ALIGNED && j < 4; j++)
                y[i][j] = exists && j * APART < width ? __ldg(b + j * APART) : 0;
#pragma unroll
            for (int row = 0; row < ROWS; row++)
                x[i][row] = exists ? __ldg((const float *)p.a + row * p.k + step) : 0;
        }
#pragma unroll
        for (int i = 0; i < SPLIT_THIN_UNROLL; i++)
#pragma unroll
            for (int j = 0; j < 4 * ROWS; j++)
                sums[j / 4][j % 4] = fmaf(x[i][j / 4], y[i][j % 4], sums[j / 4][j % 4]);
    }
#pragma unroll
    for (int j = 0; j < 4 * ROWS; j++) {
        const float sum = sum_lanes<LANES, 32>(sums[j / 4][j % 4]);
        if (threadIdx.x % 32 < LANES)
            shares[threadIdx.x / 32][j / 4][column + j % 4 * APART] = sum;
    }
    __syncthreads();
    const int row = threadIdx.x / COLUMNS, own = threadIdx.x % COLUMNS;
    if (row < ROWS && left + own < p.n) {
        float sum = 0;
#pragma unroll
        for (int warp = 0; warp < THIN_WARPS; warp++)
            sum += shares[warp][row][own];
        slice.c[row * p.n + left + own] = sum;
    }
}

#endif
