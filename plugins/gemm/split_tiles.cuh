/* The product on wgmma. One warpgroup fills a ring of stages in shared memory, and splits B unless
 * that was done ahead. Two others multiply, and likewise split A. If f16 parts fail a block, it
 * does its tiles again with TF32 parts, which are never split ahead. */

template <class line> constexpr bool IS_F16 = line::PER_WORD == 2;
template <class line> constexpr bool HAS_A_PANELS = A_AHEAD &&IS_F16<line>;
template <class line> constexpr bool HAS_B_PANELS = B_AHEAD &&IS_F16<line>;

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
template <class line> struct job {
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
        if (!IS_F16<line>) {
            first_stage = start_of<f16_line>(p, first_stage) / line::DEPTH;
            end_stage = (start_of<f16_line>(p, end_stage) + line::DEPTH - 1) / line::DEPTH;
        }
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
template <class line> static __device__ unsigned row_offset(unsigned row, unsigned step)
{
    return (row * line::DEPTH + (step ^ row % 2 * 16)) * sizeof(float);
}

/* Rows beyond A's edge keep what was there, which only reaches sums that are dropped. */
template <class line>
static __device__ void fetch_rows(const product &p, long long top, stretch along, unsigned rows)
{
    constexpr unsigned width = K_ALIGNED ? 4 : 1, pieces = line::DEPTH / width,
                       apart = WARPGROUP / pieces;
    const unsigned row = threadIdx.x % WARPGROUP / pieces, step = threadIdx.x % pieces * width;
    const bool exists = step < along.depth;
    const int height = min(p.m - top - row, (long long)SPLIT_ROWS);
    const float *from = (const float *)p.a + (top + row) * p.k + (exists ? along.first + step : 0);
    const unsigned to = rows + row_offset<line>(row, step);
#pragma unroll
    for (int i = 0; i < SPLIT_ROWS; i += apart, from += apart * p.k)
        if (i < height)
            start_copy<width * sizeof(float)>(to + row_offset<line>(i, 0), from, exists);
}

/* The threads that split B have no registers for the next stage of f16's, so they only ask for it.
 */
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

template <class line>
static __device__ void fetch(const split_product &p, const job<line> &my, ring &stages)
{
    const unsigned me = threadIdx.x % WARPGROUP;
    const bool splits_b = !HAS_B_PANELS<line> && me < COLUMNS;
    column_of_b<line> column, next;
    if (!IS_F16<line> && splits_b)
        next.read(p.whole, my.left(), stretch_of<line>(p, my.first_stage));
#pragma unroll 1
    for (unsigned stage = my.first_stage; stage < my.end_stage; stage++, stages.advance()) {
        const stretch along = stretch_of<line>(p, stage);
        const bool has_next = splits_b && stage + 1 < my.end_stage;
        if (!IS_F16<line>)
            column = next;
        if (!IS_F16<line> && has_next)
            next.read(p.whole, my.left(), stretch_of<line>(p, stage + 1));
        barrier_wait(stages.emptied(), stages.parity ^ 1);
        if (HAS_B_PANELS<line> && me == 0) {
            barrier_arrive_expecting(stages.filled(), A_AHEAD ? SLOT_BYTES : B_PANEL_BYTES);
            bulk_copy(shared_address(stages.b()),
                      p.b_panels + ((long long)my.column * p.stages + stage) * B_PANEL_BYTES,
                      B_PANEL_BYTES, stages.filled());
        }
        if (HAS_A_PANELS<line>) {
            bulk_copy(shared_address(stages.a()),
                      p.a_panels + ((long long)my.row * p.stages + stage) * A_PANEL_BYTES,
                      A_PANEL_BYTES, stages.filled());
        } else {
            fetch_rows<line>(p.whole, my.top(), along, shared_address(stages.a()));
            barrier_arrive_after_copies(stages.filled());
        }
        if (IS_F16<line> && has_next)
            prefetch_columns(p.whole, my.left(), along.first + along.depth);
        if (splits_b) {
            if (IS_F16<line>)
                column.read(p.whole, my.left(), along);
            column.write(stages.b(), along.depth, largest_of(column.x), false);
            publish_to_copy_engine();
            barrier_arrive(stages.filled());
        }
    }
}

/* Tensor cores truncate to the size of the running sum, so the small terms go first. */
template <class line>
static __device__ void start_stage(float (&sums)[SUMS], split_rows &a, descriptor b)
{
    constexpr int next = LINE_CHUNKS / STEPS * COLUMNS, low = LINE_CHUNKS * COLUMNS;
#pragma unroll
    for (int step = 0; step < STEPS; step++) {
        settle(a.high[step]);
        settle(a.low[step]);
    }
    wgmma_begin();
#pragma unroll
    for (int step = 0; step < STEPS; step++) {
        wgmma<IS_F16<line>>(sums, a.low[step], b + step * next, step > 0);
        wgmma<IS_F16<line>>(sums, a.high[step], b + step * next + low, true);
    }
#pragma unroll
    for (int step = 0; step < STEPS; step++)
        wgmma<IS_F16<line>>(sums, a.high[step], b + step * next, true);
}

/* A thread holds four neighbouring columns out of every 16, in each of its two rows. */
struct totals {
    float4 at[2][COLUMNS / 16];

    /* Each stage's sums start from zero and are added up here, with rounding to nearest.
     * `scales_of` gives the scales of a group's four columns. */
    template <class line, class reader>
    __device__ void add(const float (&sums)[SUMS], float2 row_scales, reader scales_of)
    {
#pragma unroll
        for (int group = 0; group < COLUMNS / 16; group++) {
            const float4 scales = scales_of(group);
#pragma unroll
            for (int half = 0; half < 2; half++) {
                const float *from = sums + 8 * group + 2 * half,
                            row_scale = half ? row_scales.y : row_scales.x;
                float4 &to = at[half][group];
                to.x = line::add(from[0], row_scale, scales.x, to.x);
                to.y = line::add(from[1], row_scale, scales.y, to.y);
                to.z = line::add(from[4], row_scale, scales.z, to.z);
                to.w = line::add(from[5], row_scale, scales.w, to.w);
            }
        }
    }

    /* Gives zero, but only once the scales have arrived: they are positive, and it is their signs.
     */
    template <class line>
    __device__ unsigned add_stage(const float (&sums)[SUMS], float2 row_scales,
                                  const float4 *column_scales, float shared_scale)
    {
        unsigned signs = __float_as_uint(row_scales.x);
        if (shared_scale > 0)
            add<line>(sums, row_scales, [&](int) {
                return float4{shared_scale, shared_scale, shared_scale, shared_scale};
            });
        else
            add<line>(sums, row_scales, [&](int group) {
                const float4 scales = column_scales[4 * group + threadIdx.x % 4];
                signs |= __float_as_uint(scales.w);
                return scales;
            });
        return signs >> 31;
    }

    /* In those of this thread's rows that are among the tile's `height`. */
    __device__ bool are_finite(long long height) const
    {
        float check[2] = {};
#pragma unroll
        for (int i = 0; i < 2 * (COLUMNS / 16); i++) {
            const float4 &four = at[i % 2][i / 2];
            check[i % 2] =
                fmaf(four.x, 0, fmaf(four.y, 0, fmaf(four.z, 0, fmaf(four.w, 0, check[i % 2]))));
        }
        return (own_row() >= height || check[0] == 0) && (own_row() + 8 >= height || check[1] == 0);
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

    template <class line> __device__ void store(const product &p, const job<line> &my) const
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

static __device__ void read_a_panel(ring from, split_rows &a)
{
    barrier_wait(from.filled(), from.parity);
    a.read(from.a());
}

/* Gives false, and stores nothing, if any of the warp's sums is not finite. */
template <class line>
static __device__ bool multiply(const split_product &p, const job<line> &my, ring &stages)
{
    totals total = {};
    float sums[SUMS] = {};
    split_rows a;
    if (HAS_A_PANELS<line>)
        read_a_panel(stages, a);
    for (unsigned stage = my.first_stage; stage < my.end_stage; stage++) {
        const ring now = stages;
        stages.advance();
        const descriptor b = describe(shared_address(now.b()), COLUMNS);
        if constexpr (HAS_A_PANELS<line>) {
            start_stage<line>(sums, a, b);
        } else {
            const auto four_at = [&](int half, int step) {
                return *(const float4 *)(now.a() + row_offset<line>(8 * half, 0) +
                                         row_offset<line>(own_row(), step));
            };
            barrier_wait(now.filled(), now.parity);
            auto set_back = a.split<line>(four_at, stretch_of<line>(p, stage).depth);
            start_stage<line>(sums, a, b);
            set_back();
        }
        const float2 row_scales = a.back;
        const float4 *column_scales = (const float4 *)(now.b() + B_SCALES);
        const float shared_scale = HAS_B_PANELS<line> ? -column_scales->x : 0;
        wgmma_finish(sums);
        /* The next rows arrive while these sums are added. The last stage reads its own again. */
        if (HAS_A_PANELS<line>)
            read_a_panel(stage + 1 < my.end_stage ? stages : now, a);
        /* An arrival can overtake loads, and the copy engine would overwrite what they read. */
        const unsigned once_read =
            total.add_stage<line>(sums, row_scales, column_scales, shared_scale);
        __syncwarp();
        if (threadIdx.x % 32 == 0)
            barrier_arrive(now.emptied() + once_read);
    }
    if (!__all_sync(~0U, total.are_finite(p.whole.m - my.top())))
        return false;
    total.store(p.whole, my);
    return true;
}

/* Both kinds of parts use the same slots, but with barriers of their own. */
template <class line> static __device__ ring empty_ring()
{
    __shared__ unsigned long long barriers[2 * SLOTS];
    return {shared_address(barriers), 0, 0};
}

template <class line> static __device__ void init_barriers()
{
    for (ring each = empty_ring<line>(); each.parity == 0; each.advance()) {
        barrier_init(each.filled(),
                     (HAS_A_PANELS<line> ? 0 : WARPGROUP) + (HAS_B_PANELS<line> ? 1 : COLUMNS));
        barrier_init(each.emptied(), MULTIPLYING_WARPS);
    }
}

template <class line> static __device__ void fetch_all(const split_product &p)
{
    ring stages = empty_ring<line>();
    if (!HAS_A_PANELS<line> || threadIdx.x % WARPGROUP == 0)
        for (unsigned i = blockIdx.x; i < p.down * p.across * p.slices; i += gridDim.x)
            fetch(p, job<line>(p, i), stages);
    finish_copies();
}

/* Gives whether f16 parts have failed. Where TF32 parts fail, it does without parts. */
template <class line> static __device__ bool multiply_all(const split_product &p)
{
    ring stages = empty_ring<line>();
    bool has_failed = false;
    for (unsigned i = blockIdx.x; i < p.down * p.across * p.slices; i += gridDim.x) {
        const job<line> my(p, i);
        if (multiply(p, my, stages))
            continue;
        has_failed = true;
        if (!IS_F16<line>)
            multiply_plainly(p.whole, my.top() + threadIdx.x / 32 * PLAIN_ROWS, my.left(), COLUMNS,
                             start_of<line>(p, my.first_stage), start_of<line>(p, my.end_stage),
                             (float *)p.whole.c + my.slice * p.whole.m * p.whole.n);
    }
    return has_failed;
}

/* One block stays on each multiprocessor, so that it fetches the next tile while it stores. */
extern "C" __global__ void __launch_bounds__(SPLIT_THREADS, 1) split_multiply(split_product p)
{
    if (threadIdx.x == 0) {
        init_barriers<f16_line>();
        init_barriers<tf32_line>();
        publish_to_copy_engine();
    }
    allow_next_kernel();
    await_last_kernel();
    unsigned refusals = 0;
#pragma unroll 8
    for (unsigned i = threadIdx.x; B_AHEAD && i < p.ahead_blocks; i += SPLIT_THREADS)
        refusals |= p.refusals[i];
    const bool is_refused = any_of_block(refusals);

    if (__shfl_sync(~0U, threadIdx.x / WARPGROUP, 0) == 2) {
        shrink_registers<FETCHING_REGISTERS>();
        if (!is_refused)
            fetch_all<f16_line>(p);
        if (any_of_block(false))
            fetch_all<tf32_line>(p);
    } else {
        grow_registers<MULTIPLYING_REGISTERS>();
        if (any_of_block(is_refused || multiply_all<f16_line>(p)))
            multiply_all<tf32_line>(p);
    }
}
