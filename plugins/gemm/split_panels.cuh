/* Makes the panels of A and B, laid out as wgmma reads them. */

enum {
    STEPS = SPLIT_DEPTH / WGMMA_DEPTH,
    CHUNK = 8, /* f16 values in 16 bytes */
    LINE_CHUNKS = SPLIT_DEPTH / CHUNK,
    A_PANEL_BYTES = SPLIT_ROWS * SPLIT_LINE_BYTES,
    B_PANEL_BYTES = COLUMNS * SPLIT_LINE_BYTES,
    A_SCALES = SPLIT_ROWS * SPLIT_DEPTH * sizeof(float), /* where they start, in a panel */
    B_SCALES = COLUMNS * SPLIT_DEPTH * sizeof(float)
};

/* Of every 16 steps along k or columns of C, wgmma gives a thread two pairs that lie 8 apart. This
 * is the order that makes them four neighbours in memory. */
static __device__ constexpr unsigned in_memory(unsigned i)
{
    return i / 16 * 16 + i % 8 / 2 * 4 + i / 8 % 2 * 2 + i % 2;
}

/* The upper of a multiplying thread's two rows of a tile, which lie 8 apart. */
static __device__ unsigned own_row()
{
    return threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
}

/* A multiplying thread's share of one stage of A: a quarter of its two rows. */
struct split_rows {
    uint4 high[STEPS], low[STEPS];
    float2 back;

    /* `four_at` gives four values of the upper or the lower row, from a step of the stage on. */
    template <class reader> __device__ void split(reader four_at)
    {
        float x[2][4 * STEPS];
#pragma unroll
        for (int i = 0; i < 2 * STEPS; i++)
            unpack(four_at(i / STEPS, i % STEPS * WGMMA_DEPTH + threadIdx.x % 4 * 4),
                   x[i / STEPS] + i % STEPS * 4);
        const scale upper = scale_of_quad(x[0]), lower = scale_of_quad(x[1]);
        back = {upper.back, lower.back};
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            split_pair(x[0] + 4 * step, upper, high[step].x, low[step].x);
            split_pair(x[1] + 4 * step, lower, high[step].y, low[step].y);
            split_pair(x[0] + 4 * step + 2, upper, high[step].z, low[step].z);
            split_pair(x[1] + 4 * step + 2, lower, high[step].w, low[step].w);
        }
    }

    __device__ void write(unsigned char *panel) const
    {
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            ((uint4 *)panel)[step * SPLIT_AHEAD_THREADS + threadIdx.x] = high[step];
            ((uint4 *)panel)[(STEPS + step) * SPLIT_AHEAD_THREADS + threadIdx.x] = low[step];
        }
        if (threadIdx.x % 4 == 0)
            ((float2 *)(panel + A_SCALES))[threadIdx.x / 4] = back;
    }

    __device__ void read(const unsigned char *panel)
    {
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            high[step] = ((const uint4 *)panel)[step * SPLIT_AHEAD_THREADS + threadIdx.x];
            low[step] = ((const uint4 *)panel)[(STEPS + step) * SPLIT_AHEAD_THREADS + threadIdx.x];
        }
        back = ((const float2 *)(panel + A_SCALES))[threadIdx.x / 4];
    }
};

/* Rows beyond A's edge repeat its last. */
static __device__ void write_a_panel(const product &p, long long top, long long first,
                                     unsigned char *panel)
{
    const int depth = min(p.k - first, (long long)SPLIT_DEPTH);
    split_rows rows;
    rows.split([&](int half, int step) {
        const long long row = min(top + own_row() + 8 * half, p.m - 1);
        return read_four<K_ALIGNED>((const float *)p.a + row * p.k + first + step, depth - step);
    });
    rows.write(panel);
}

/* With rows under 2^32 values this is one instruction, where the compiler would take two. */
static __device__ const float *rows_later(const float *from, int rows, long long n)
{
    if (HAS_LONG_ROWS)
        return from + rows * n;
    asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(from) : "r"((unsigned)n), "r"(4 * rows));
    return from;
}

/* Each of COLUMNS threads writes one line. Columns beyond B's edge repeat its last. */
static __device__ void write_b_panel(const product &p, long long left, long long first,
                                     unsigned char *panel)
{
    const unsigned line = threadIdx.x % COLUMNS;
    const float *from = (const float *)p.b + first * p.n + min(left + in_memory(line), p.n - 1);
    const int depth = min(p.k - first, (long long)SPLIT_DEPTH);
    float x[SPLIT_DEPTH];
    const auto read = [&](int count) {
#pragma unroll
        for (int i = 0; i < SPLIT_DEPTH; i++)
            x[i] = i < count ? __ldg(rows_later(from, i, p.n)) : 0;
    };
    if (depth == SPLIT_DEPTH)
        read(SPLIT_DEPTH);
    else
        read(depth);
    const scale by(largest_of(x));
    ((float *)(panel + B_SCALES))[in_memory(line)] = by.back;
#pragma unroll
    for (int chunk = 0; chunk < LINE_CHUNKS; chunk++) {
        unsigned high[4], low[4];
#pragma unroll
        for (int pair = 0; pair < 4; pair++)
            split_pair(x + in_memory(chunk * CHUNK + 2 * pair), by, high[pair], low[pair]);
        uint4 *to = (uint4 *)panel + chunk * COLUMNS + line;
        to[0] = make_uint4(high[0], high[1], high[2], high[3]);
        to[LINE_CHUNKS * COLUMNS] = make_uint4(low[0], low[1], low[2], low[3]);
    }
}

#if B_AHEAD
/* A's blocks come last, since its panels are needed at the very start. */
extern "C" __global__ void __launch_bounds__(SPLIT_AHEAD_THREADS) split_ahead(split_product p)
{
    const unsigned from_end = gridDim.x - 1 - blockIdx.x, a_blocks = A_AHEAD * p.down * p.stages;
    if (A_AHEAD && from_end < a_blocks) {
        write_a_panel(p.whole, (long long)(from_end / p.stages) * SPLIT_ROWS,
                      (long long)(from_end % p.stages) * SPLIT_DEPTH,
                      p.a_panels + (long long)from_end * A_PANEL_BYTES);
        return;
    }
    const unsigned panel = blockIdx.x * (SPLIT_AHEAD_THREADS / COLUMNS) + threadIdx.x / COLUMNS;
    const long long tile = panel % p.across, stage = panel / p.across;
    if (stage < p.stages)
        write_b_panel(p.whole, tile * COLUMNS, stage * SPLIT_DEPTH,
                      p.b_panels + (tile * p.stages + stage) * B_PANEL_BYTES);
}
#endif
