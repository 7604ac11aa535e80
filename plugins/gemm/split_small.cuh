/* gpu/split for small products, whose time is mostly latency. A block takes one small tile, and its
 * warps share out k. Each reads its operands straight into the registers that it multiplies. */

/* The plan sends only products here whose matrices can be indexed with an int. */
struct small_product {
    const float *a, *b;
    int m, n, k;
};

static __device__ void mma(float (&sums)[4], const unsigned (&upper)[2], const unsigned (&lower)[2],
                           const unsigned (&column)[2])
{
    asm("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7},"
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(upper[0]), "r"(lower[0]), "r"(upper[1]), "r"(lower[1]), "r"(column[0]),
          "r"(column[1]));
}

/* A thread's quarter of a row of A or a column of B, for two steps of the tensor cores. */
struct quarter_line {
    unsigned high[2][2], low[2][2];
    float back;

    __device__ void split(const float (&x)[8])
    {
        const scale by = scale_of_quad(x);
        back = by.back;
#pragma unroll
        for (int i = 0; i < 4; i++)
            split_pair(x + 2 * i, by, high[i / 2][i % 2], low[i / 2][i % 2]);
    }
};

/* A quad of lanes has four rows that lie 8 apart, and four neighbouring columns. Each of its lanes
 * gets the sums of those rows in 8 neighbouring columns of the tile. */
static __device__ void add_small_stage(const small_product &p, int row, int column, int first,
                                       float (&totals)[4][8])
{
    const int quarter = threadIdx.x % 4;
    const int start = first + 4 * quarter;
    float x[4][8], y[4][8];
    /* Addresses that are worked out ahead of the loop would not fit the registers. */
    row = __shfl_sync(~0U, row, threadIdx.x);
    column = __shfl_sync(~0U, column, threadIdx.x);
#pragma unroll
    for (int i = 0; i < 8; i++) {
        const int a_step = start + i % 2 * 16, b_step = start + i / 4 * 16 + i % 4;
        const float4 a = read_four<K_ALIGNED>(p.a + (min(row + i / 2 * 8, p.m - 1) * p.k + a_step),
                                              p.k - a_step);
        const float4 b =
            read_four<N_ALIGNED>(p.b + (b_step * p.n + column), b_step < p.k ? p.n - column : 0);
        unpack(a, x[i / 2] + i % 2 * 4);
        y[0][i] = b.x, y[1][i] = b.y, y[2][i] = b.z, y[3][i] = b.w;
    }
    quarter_line rows[4];
#pragma unroll
    for (int i = 0; i < 4; i++)
        rows[i].split(x[i]);
#pragma unroll
    for (int j = 0; j < 4; j++) {
        quarter_line b;
        b.split(y[j]);
        const float backs[] = {__shfl_sync(~0U, b.back, 8 * quarter),
                               __shfl_sync(~0U, b.back, 8 * quarter + 4)};
#pragma unroll
        for (int i = 0; i < 4; i += 2) {
            const quarter_line &upper = rows[i], &lower = rows[i + 1];
            float sums[4] = {};
#pragma unroll
            for (int step = 0; step < 2; step++) {
                mma(sums, upper.low[step], lower.low[step], b.high[step]);
                mma(sums, upper.high[step], lower.high[step], b.low[step]);
            }
#pragma unroll
            for (int step = 0; step < 2; step++)
                mma(sums, upper.high[step], lower.high[step], b.high[step]);
#pragma unroll
            for (int s = 0; s < 4; s++)
                totals[i + s / 2][s % 2 * 4 + j] += sums[s] * (rows[i + s / 2].back * backs[s % 2]);
        }
    }
}

extern "C" __global__ void __maxnreg__(168) split_small(split_product sliced)
{
    constexpr int EDGE = SPLIT_SMALL_EDGE;
    __shared__ float shares[SPLIT_SMALL_WARPS][EDGE][EDGE + 1];
    const product &whole = sliced.whole;
    const small_product p = {(const float *)whole.a, (const float *)whole.b, (int)whole.m,
                             (int)whole.n, (int)whole.k};
    const int warps = blockDim.x / 32, warp = threadIdx.x / 32, lane = threadIdx.x % 32,
              quad = lane / 4;
    const int left = blockIdx.x * EDGE, top = blockIdx.y * EDGE, slice = blockIdx.z;
    const int end = min((slice + 1) * sliced.slice_stages, sliced.stages);
    float totals[4][8] = {};
#pragma unroll 1
    for (int stage = slice * sliced.slice_stages + warp; stage < end; stage += warps)
        add_small_stage(p, top + quad, left + 4 * quad, stage * EDGE, totals);
#pragma unroll
    for (int i = 0; i < 32; i++)
        shares[warp][i / 8 * 8 + quad][lane % 4 * 8 + i % 8] = totals[i / 8][i % 8];
    __syncthreads();
#pragma unroll 1
    for (int row = warp; row < EDGE && top + row < p.m && left + lane < p.n; row += warps) {
        float sum = 0;
#pragma unroll
        for (int i = 0; i < SPLIT_SMALL_WARPS; i++)
            sum += i < warps ? shares[i][row][lane] : 0;
        ((float *)whole.c)[(slice * p.m + top + row) * p.n + left + lane] = sum;
    }
}
