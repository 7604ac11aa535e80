/* The product on wgmma. One warpgroup fills a ring of stages in shared memory, and splits B unless
 * that was done ahead. Two others multiply, and likewise split A. */

enum {
    WARPGROUP = 128,
    MULTIPLYING_WARPS = 2 * WARPGROUP / 32,
    FETCHING_REGISTERS = 104,
    MULTIPLYING_REGISTERS = 200,
    SUMS = COLUMNS / 2, /* of a thread */
    SLOT_BYTES = A_PANEL_BYTES + B_PANEL_BYTES,
    SLOTS = SPLIT_RING_BYTES / SLOT_BYTES,
    BAND_TILES = 16
};

extern __shared__ __align__(128) unsigned char memory[];

/* One warp's place in the ring. */
struct ring {
    unsigned barriers, slot, parity;

    __device__ unsigned char *a() const
    {
        return memory + slot * SLOT_BYTES;
    }
    __device__ unsigned char *b() const
    {
        return a() + A_PANEL_BYTES;
    }
    __device__ unsigned filled() const
    {
        return barriers + slot * 16;
    }
    __device__ unsigned emptied() const
    {
        return filled() + 8;
    }
    __device__ void advance()
    {
        if (++slot == SLOTS) {
            slot = 0;
            parity ^= 1;
        }
    }
};

/* One slice of one tile. */
struct job {
    unsigned row, column, slice, first_stage, end_stage;

    /* Tiles are numbered down the columns of a band of rows, so that those in flight together form
     * a square and share their operands in the L2 cache. */
    __device__ job(const split_product &p, unsigned number)
    {
        const unsigned tiles = p.down * p.across, tile = number % tiles;
        const unsigned band_size = BAND_TILES * p.across;
        const unsigned band_top = tile / band_size * BAND_TILES, within = tile % band_size;
        const unsigned height = min(BAND_TILES, p.down - band_top);
        row = band_top + within % height;
        column = within / height;
        slice = number / tiles;
        first_stage = slice * p.slice_stages;
        end_stage = min(first_stage + p.slice_stages, p.stages);
    }
    __device__ long long top() const
    {
        return (long long)row * SPLIT_ROWS;
    }
    __device__ long long left() const
    {
        return (long long)column * COLUMNS;
    }
};

/* Rows that are yet to be split lie there as they are, but odd ones swap halves of the banks. */
static __device__ unsigned row_offset(unsigned row, unsigned step)
{
    return (row * SPLIT_DEPTH + (step ^ row % 2 * 16)) * sizeof(float);
}

/* Rows beyond A's edge keep what was there, which only reaches sums that are dropped. */
static __device__ void fetch_rows(const product &p, long long top, long long first, unsigned rows)
{
    constexpr unsigned width = K_ALIGNED ? 4 : 1, pieces = SPLIT_DEPTH / width,
                       apart = WARPGROUP / pieces;
    const unsigned row = threadIdx.x % WARPGROUP / pieces, step = threadIdx.x % pieces * width;
    const bool exists = first + step < p.k;
    const int height = min(p.m - top - row, (long long)SPLIT_ROWS);
    const float *from = (const float *)p.a + (top + row) * p.k + (exists ? first + step : 0);
    const unsigned to = rows + row_offset(row, step);
#pragma unroll
    for (int i = 0; i < SPLIT_ROWS; i += apart, from += apart * p.k)
        if (i < height)
            start_copy<width * sizeof(float)>(to + row_offset(i, 0), from, exists);
}

/* The threads that split B wait for their loads, so they also ask for the next stage. */
static __device__ void prefetch_columns(const product &p, long long left, long long first)
{
    constexpr unsigned lines = COLUMNS / 32;
    const long long column = left + threadIdx.x % lines * 32;
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const long long step = first + threadIdx.x % COLUMNS / lines + half * SPLIT_DEPTH / 2;
        if (step < p.k && column < p.n)
            prefetch_to_l2((const float *)p.b + step * p.n + column);
    }
}

constexpr unsigned FILLERS = (A_AHEAD ? 0 : WARPGROUP) + (B_AHEAD ? 1 : COLUMNS);

static __device__ void fetch(const split_product &p, const job &my, ring &stages)
{
    const unsigned me = threadIdx.x % WARPGROUP;
    for (long long stage = my.first_stage; stage < my.end_stage; stage++, stages.advance()) {
        barrier_wait(stages.emptied(), stages.parity ^ 1);
        if (B_AHEAD && me == 0) {
            barrier_arrive_expecting(stages.filled(), A_AHEAD ? SLOT_BYTES : B_PANEL_BYTES);
            bulk_copy(shared_address(stages.b()),
                      p.b_panels + ((long long)my.column * p.stages + stage) * B_PANEL_BYTES,
                      B_PANEL_BYTES, stages.filled());
        }
        if (A_AHEAD) {
            bulk_copy(shared_address(stages.a()),
                      p.a_panels + ((long long)my.row * p.stages + stage) * A_PANEL_BYTES,
                      A_PANEL_BYTES, stages.filled());
        } else {
            fetch_rows(p.whole, my.top(), stage * SPLIT_DEPTH, shared_address(stages.a()));
            barrier_arrive_after_copies(stages.filled());
        }
        if (!B_AHEAD && me < COLUMNS) {
            if (stage + 1 < my.end_stage)
                prefetch_columns(p.whole, my.left(), (stage + 1) * SPLIT_DEPTH);
            write_b_panel(p.whole, my.left(), stage * SPLIT_DEPTH, stages.b());
            publish_to_copy_engine();
            barrier_arrive(stages.filled());
        }
    }
}

/* Tensor cores truncate to the size of the running sum, so the small terms go first. The
 * warpgroups take turns, so that one multiplies while the other splits and adds. */
static __device__ void multiply_stage(float (&sums)[SUMS], split_rows &a, descriptor b,
                                      unsigned warpgroup)
{
    constexpr int next = WGMMA_DEPTH / CHUNK * COLUMNS, low = LINE_CHUNKS * COLUMNS;
#pragma unroll
    for (int step = 0; step < STEPS; step++) {
        settle(a.high[step]);
        settle(a.low[step]);
    }
    await_turn(warpgroup);
    wgmma_begin();
#pragma unroll
    for (int step = 0; step < STEPS; step++) {
        wgmma(sums, a.low[step], b + step * next, step > 0);
        wgmma(sums, a.high[step], b + step * next + low, true);
    }
#pragma unroll
    for (int step = 0; step < STEPS; step++)
        wgmma(sums, a.high[step], b + step * next, true);
    pass_turn(warpgroup);
    wgmma_finish(sums);
}

/* A thread holds four neighbouring columns out of every 16, in each of its two rows. */
struct totals {
    float4 at[2][COLUMNS / 16];

    /* Each stage's sums start from zero and are added up here, with rounding to nearest. Gives
     * zero, but only once the scales have arrived: they are positive, and it is their signs. */
    __device__ unsigned add(const float (&sums)[SUMS], float2 row_scales,
                            const float4 *column_scales)
    {
        unsigned signs = __float_as_uint(row_scales.x);
#pragma unroll
        for (int group = 0; group < COLUMNS / 16; group++) {
            const float4 scales = column_scales[4 * group + threadIdx.x % 4];
            signs |= __float_as_uint(scales.w);
#pragma unroll
            for (int half = 0; half < 2; half++) {
                const float *from = sums + 8 * group + 2 * half,
                            row_scale = half ? row_scales.y : row_scales.x;
                float4 &to = at[half][group];
                to.x = fmaf(from[0], row_scale * scales.x, to.x);
                to.y = fmaf(from[1], row_scale * scales.y, to.y);
                to.z = fmaf(from[4], row_scale * scales.z, to.z);
                to.w = fmaf(from[5], row_scale * scales.w, to.w);
            }
        }
        return signs >> 31;
    }

    /* Each stores the warp's rows, of which `height` exist, from their start `to` on. */
    __device__ void store_aligned(float *to, long long n, int height, int width) const
    {
        const int row = threadIdx.x % 32 / 4, left = threadIdx.x % 4 * 4;
#pragma unroll
        for (int half = 0; half < 2; half++)
#pragma unroll
            for (int column = 0; column < COLUMNS; column += 16)
                if (row + 8 * half < height && left + column < width)
                    *(float4 *)(to + (row + 8 * half) * n + left + column) = at[half][column / 16];
    }

    /* Through shared memory, so that neighbouring lanes write neighbouring values. */
    __device__ void store_any(float *to, long long n, int height, int width) const
    {
        __shared__ float4 pieces[MULTIPLYING_WARPS][16][8 + 1];
        const int lane = threadIdx.x % 32;
        auto &piece = pieces[threadIdx.x / 32];
#pragma unroll
        for (int column = 0; column < COLUMNS; column += 32) {
#pragma unroll
            for (int i = 0; i < 4; i++)
                piece[lane / 4 + i / 2 * 8][i % 2 * 4 + lane % 4] = at[i / 2][column / 16 + i % 2];
            __syncwarp();
#pragma unroll 4
            for (int row = 0; row < height; row++)
                if (column + lane < width)
                    to[row * n + column + lane] = ((const float *)piece[row])[lane];
            __syncwarp();
        }
    }

    __device__ void store(const product &p, const job &my) const
    {
        const long long top = my.top() + threadIdx.x / 32 * 16;
        float *to = (float *)p.c + (my.slice * p.m + top) * p.n + my.left();
        const int height = min(p.m - top, 16LL), width = min(p.n - my.left(), (long long)COLUMNS);
        if constexpr (N_ALIGNED)
            store_aligned(to, p.n, height, width);
        else
            store_any(to, p.n, height, width);
    }
};

static __device__ void multiply(const split_product &p, const job &my, ring &stages,
                                unsigned warpgroup)
{
    totals total = {};
    float sums[SUMS] = {};
    for (unsigned left = my.end_stage - my.first_stage; left > 0; left--, stages.advance()) {
        barrier_wait(stages.filled(), stages.parity);
        split_rows a;
        if (A_AHEAD)
            a.read(stages.a());
        else
            a.split([&](int half, int step) {
                return *(const float4 *)(stages.a() + row_offset(8 * half, 0) +
                                         row_offset(own_row(), step));
            });
        multiply_stage(sums, a, describe(shared_address(stages.b()), COLUMNS), warpgroup);
        /* An arrival can overtake loads, and the copy engine would then overwrite what they read.
         */
        const unsigned once_read = total.add(sums, a.back, (const float4 *)(stages.b() + B_SCALES));
        __syncwarp();
        if (threadIdx.x % 32 == 0)
            barrier_arrive(stages.emptied() + once_read);
    }
    total.store(p.whole, my);
}

/* One block stays on each multiprocessor, so that it fetches the next tile while it stores. */
extern "C" __global__ void __launch_bounds__(SPLIT_THREADS, 1) split_multiply(split_product p)
{
    __shared__ unsigned long long barriers[2 * SLOTS];
    ring stages = {shared_address(barriers), 0, 0};
    if (threadIdx.x == 0) {
        for (ring each = stages; each.parity == 0; each.advance()) {
            barrier_init(each.filled(), FILLERS);
            barrier_init(each.emptied(), MULTIPLYING_WARPS);
        }
        publish_to_copy_engine();
    }
    __syncthreads();

    const unsigned jobs = p.down * p.across * p.slices;
    const unsigned warpgroup = __shfl_sync(~0U, threadIdx.x / WARPGROUP, 0);
    if (warpgroup == 2) {
        shrink_registers<FETCHING_REGISTERS>();
        if (!A_AHEAD || threadIdx.x % WARPGROUP == 0)
            for (unsigned i = blockIdx.x; i < jobs; i += gridDim.x)
                fetch(p, job(p, i), stages);
        finish_copies();
    } else {
        grow_registers<MULTIPLYING_REGISTERS>();
        if (warpgroup == 1)
            pass_turn(warpgroup);
        for (unsigned i = blockIdx.x; i < jobs; i += gridDim.x)
            multiply(p, job(p, i), stages, warpgroup);
        if (warpgroup == 0)
            await_turn(warpgroup);
    }
}
