/* Makes the panels of A and B, laid out as wgmma reads them. */

enum {
    STEPS = 4,       /* of wgmma, in a stage */
    LINE_CHUNKS = 8, /* of 16 bytes, for the high parts or the low ones */
    A_PANEL_BYTES = SPLIT_ROWS * SPLIT_LINE_BYTES,
    B_PANEL_BYTES = COLUMNS * SPLIT_LINE_BYTES,
    A_SCALES = SPLIT_ROWS * SPLIT_DEPTH * sizeof(float), /* where they start, in a panel */
    B_SCALES = COLUMNS * SPLIT_DEPTH * sizeof(float)
};

/* Of every 16 columns of C, wgmma gives a thread two pairs that lie 8 apart. This is the order that
 * makes them four neighbours in memory. */
static __device__ constexpr unsigned in_memory(unsigned i)
{
    return i / 16 * 16 + i % 8 / 2 * 4 + i / 8 % 2 * 2 + i % 2;
}

/* Four threads share a row of A, and each takes four neighbours out of every 16 steps along k. */
static __device__ constexpr unsigned step_of(unsigned quarter, unsigned value)
{
    return value / 4 * 16 + quarter * 4 + value % 4;
}

/* Where a stage begins along k. Of f16's, the last takes half of the one before if it would be less
 * than half full: a few values would often fail f16_line's test by chance. */
template <class line> static __device__ long long start_of(const split_product &p, unsigned stage)
{
    constexpr int HALF = SPLIT_DEPTH / 2;
    const long long start = (long long)stage * line::DEPTH, k = p.whole.k;
    return start >= k ? k : line::DEPTH == HALF ? start : min(start, (k & -HALF) - HALF);
}

struct stretch {
    long long first;
    int depth;
};

template <class line> static __device__ stretch stretch_of(const split_product &p, unsigned stage)
{
    const long long first = start_of<line>(p, stage);
    return {first, (int)(start_of<line>(p, stage + 1) - first)};
}

/* The upper of a multiplying thread's two rows of a tile, which lie 8 apart. */
static __device__ unsigned own_row()
{
    return threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4;
}

template <int COUNT> static __device__ float largest_of_quad(const float (&x)[COUNT])
{
    const float own = largest_of(x), pair = fmaxf(own, __shfl_xor_sync(~0U, own, 1));
    return fmaxf(pair, __shfl_xor_sync(~0U, pair, 2));
}

/* A multiplying thread's share of one stage of A: a quarter of its two rows. */
struct split_rows {
    uint4 high[STEPS], low[STEPS];
    float2 back;

    /* `four_at` gives four values of the upper or the lower row, from a step of the stage on.
     * Gives a function that sets `back`, which can wait until the tensor cores are at work. */
    template <class line, class reader> __device__ auto split(reader four_at, int depth)
    {
        constexpr int VALUES = line::DEPTH / 4, WORD = line::PER_WORD;
        float x[2][VALUES];
#pragma unroll
        for (int i = 0; i < 2 * VALUES; i += 4)
            unpack(four_at(i / VALUES, step_of(threadIdx.x % 4, i % VALUES)),
                   x[i / VALUES] + i % VALUES);
        line upper(largest_of_quad(x[0])), lower(largest_of_quad(x[1]));
#pragma unroll
        for (int step = 0; step < STEPS; step++) {
            upper.split(x[0] + 2 * step * WORD, high[step].x, low[step].x);
            lower.split(x[1] + 2 * step * WORD, high[step].y, low[step].y);
            upper.split(x[0] + (2 * step + 1) * WORD, high[step].z, low[step].z);
            lower.split(x[1] + (2 * step + 1) * WORD, high[step].w, low[step].w);
        }
        return [=]() mutable {
#pragma unroll
            for (int mask = 1; mask <= 2; mask++) {
                upper.share_with_lane(mask);
                lower.share_with_lane(mask);
            }
            back = {upper.back(depth), lower.back(depth)};
        };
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

/* Rows beyond A's edge repeat its last. Gives whether this thread's rows are refused. */
static __device__ bool write_a_panel(const product &p, long long top, stretch along,
                                     unsigned char *panel)
{
    split_rows rows;
    const auto four_at = [&](int half, int step) {
        const long long row = min(top + own_row() + 8 * half, p.m - 1);
        return read_four<K_ALIGNED>((const float *)p.a + row * p.k + along.first + step,
                                    along.depth - step);
    };
    rows.split<f16_line>(four_at, along.depth)();
    rows.write(panel);
    return isnan(rows.back.x + rows.back.y);
}

/* With rows under 2^32 values this is one instruction, where the compiler would take two. */
static __device__ const float *rows_later(const float *from, int rows, long long n)
{
    if (HAS_LONG_ROWS)
        return from + rows * n;
    asm("mad.wide.u32 %0, %1, %2, %0;" : "+l"(from) : "r"((unsigned)n), "r"(4 * rows));
    return from;
}

/* Each of COLUMNS threads has one line of B's panel. Columns beyond B's edge repeat its last. */
template <class line> struct column_of_b {
    float x[line::DEPTH];

    __device__ void read(const product &p, long long left, stretch along)
    {
        const long long column = min(left + in_memory(threadIdx.x % COLUMNS), p.n - 1);
        const float *from = (const float *)p.b + along.first * p.n + column;
        const auto read_first = [&](int count) {
#pragma unroll
            for (int i = 0; i < line::DEPTH; i++)
                x[i] = i < count ? __ldg(rows_later(from, i, p.n)) : 0;
        };
        if (along.depth == line::DEPTH)
            read_first(line::DEPTH);
        else
            read_first(along.depth);
    }

    /* Gives whether the line is refused. A negative scale says that all the lines have it. */
    __device__ bool write(unsigned char *panel, int depth, float largest, bool is_shared) const
    {
        const unsigned me = threadIdx.x % COLUMNS;
        line parts(largest);
#pragma unroll
        for (int chunk = 0; chunk < LINE_CHUNKS; chunk++) {
            unsigned high[4], low[4];
#pragma unroll
            for (int word = 0; word < 4; word++)
                parts.split(x + step_of(word, chunk * line::PER_WORD), high[word], low[word]);
            uint4 *to = (uint4 *)panel + chunk * COLUMNS + me;
            to[0] = make_uint4(high[0], high[1], high[2], high[3]);
            to[LINE_CHUNKS * COLUMNS] = make_uint4(low[0], low[1], low[2], low[3]);
        }
        const float back = parts.back(depth);
        ((float *)(panel + B_SCALES))[in_memory(me)] = is_shared ? -back : back;
        return isnan(back);
    }
};

#if B_AHEAD
static __device__ float largest_of_block(float own)
{
    __shared__ unsigned of_warp[SPLIT_AHEAD_THREADS / 32];
    const unsigned most = __reduce_max_sync(~0U, __float_as_uint(own));
    if (threadIdx.x % 32 == 0)
        of_warp[threadIdx.x / 32] = most;
    __syncthreads();
    return __uint_as_float(
        __reduce_max_sync(~0U, of_warp[threadIdx.x % (SPLIT_AHEAD_THREADS / 32)]));
}

/* Columns of about the same size share their scale, which halves the work of scaling back. A
 * refusal may then go unseen in the sums, but any refusal here keeps the panels from being used. */
static __device__ bool write_b_panels(const split_product &p)
{
    const unsigned panel = blockIdx.x * (SPLIT_AHEAD_THREADS / COLUMNS) + threadIdx.x / COLUMNS;
    const long long tile = panel % p.across, stage = panel / p.across;
    const stretch along = stretch_of<f16_line>(p, min(stage, p.stages - 1LL));
    column_of_b<f16_line> column;
    column.read(p.whole, tile * COLUMNS, along);
    const float own = largest_of(column.x), most = largest_of_block(own);
    const bool is_shared = __syncthreads_and(own >= most / 4);
    return stage < p.stages && column.write(p.b_panels + (tile * p.stages + stage) * B_PANEL_BYTES,
                                            along.depth, is_shared ? most : own, is_shared);
}

/* A's blocks come last, since its panels are needed at the very start. */
extern "C" __global__ void __launch_bounds__(SPLIT_AHEAD_THREADS, 2) split_ahead(split_product p)
{
    allow_next_kernel();
    const unsigned from_end = gridDim.x - 1 - blockIdx.x, a_blocks = A_AHEAD * p.down * p.stages;
    const bool is_refused =
        __syncthreads_or(A_AHEAD && from_end < a_blocks
                             ? write_a_panel(p.whole, (long long)(from_end / p.stages) * SPLIT_ROWS,
                                             stretch_of<f16_line>(p, from_end % p.stages),
                                             p.a_panels + (long long)from_end * A_PANEL_BYTES)
                             : write_b_panels(p));
    if (threadIdx.x == 0)
        p.refusals[blockIdx.x] = is_refused;
}
#endif
