/* gpu/split for small products, whose time is mostly latency. A block takes one small tile, and its
 * warps share out k. Each reads its operands straight into the registers that it multiplies. The
 * tensor cores are not the limit here, so the parts are TF32, and are not scaled. */

/* The plan sends only products here whose matrices can be indexed with an int. */
struct small_product {
    const float *a, *b;
    int m, n, k;
};

static __device__ void mma(float (&sums)[4], const unsigned *upper, const unsigned *lower,
                           const unsigned *column)
{
    asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0, %1, %2, %3}, {%4, %5, %6, %7},"
        "{%8, %9}, {%0, %1, %2, %3};"
        : "+f"(sums[0]), "+f"(sums[1]), "+f"(sums[2]), "+f"(sums[3])
        : "r"(upper[0]), "r"(lower[0]), "r"(upper[1]), "r"(lower[1]), "r"(column[0]),
          "r"(column[1]));
}

/* A thread's quarter of a row of A or a column of B, for four steps of the tensor cores. */
struct quarter_line {
    unsigned high[8], low[8];

    __device__ void split(const float (&x)[8], tf32_line &parts)
    {
#pragma unroll
        for (int i = 0; i < 8; i++)
            parts.split(x + i, high[i], low[i]);
    }
};

/* A quad of lanes has four rows that lie 8 apart, and four neighbouring columns. Each of its lanes
 * gets the sums of those rows in 8 neighbouring columns of the tile. */
static __device__ void add_small_stage(const small_product &p, int row, int column, int first,
                                       tf32_line &parts, float (&totals)[4][8])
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
        rows[i].split(x[i], parts);
#pragma unroll
    for (int j = 0; j < 4; j++) {
        quarter_line b;
        b.split(y[j], parts);
#pragma unroll
        for (int i = 0; i < 4; i += 2) {
            const quarter_line &upper = rows[i], &lower = rows[i + 1];
            float sums[4] = {};
#pragma unroll
            for (int at = 0; at < 8; at += 2) {
                mma(sums, upper.low + at, lower.low + at, b.high + at);
                mma(sums, upper.high + at, lower.high + at, b.low + at);
            }
#pragma unroll
            for (int at = 0; at < 8; at += 2)
                mma(sums, upper.high + at, lower.high + at, b.high + at);
#pragma unroll
            for (int s = 0; s < 4; s++)
                totals[i + s / 2][s % 2 * 4 + j] += sums[s];
        }
    }
}

extern "C" __global__ void __launch_bounds__(32 * SPLIT_RESIDENT_SMALL_WARPS, 1)
    split_small(split_product sliced)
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
    tf32_line parts(1);
    allow_next_kernel();
#pragma unroll 1
    for (int stage = slice * sliced.slice_stages + warp; stage < end; stage += warps)
        add_small_stage(p, top + quad, left + 4 * quad, stage * EDGE, parts, totals);
    float check = parts.back(0);
#pragma unroll
    for (int i = 0; i < 32; i++) {
        shares[warp][i / 8 * 8 + quad][lane % 4 * 8 + i % 8] = totals[i / 8][i % 8];
        check = fmaf(totals[i / 8][i % 8], 0, check);
    }
    if (__syncthreads_or(isnan(check))) {
        for (int row = warp * PLAIN_ROWS; row < EDGE; row += warps * PLAIN_ROWS)
            multiply_plainly(whole, top + row, left, EDGE, slice * sliced.slice_stages * EDGE,
                             min(end * EDGE, p.k), (float *)whole.c + slice * p.m * p.n);
        return;
    }
#pragma unroll 1
    for (int row = warp; row < EDGE && top + row < p.m && left + lane < p.n; row += warps) {
        float sum = 0;
#pragma unroll
        for (int i = 0; i < SPLIT_SMALL_WARPS; i++)
            sum += i < warps ? shares[i][row][lane] : 0;
        ((float *)whole.c)[(slice * p.m + top + row) * p.n + left + lane] = sum;
    }
}
