/* The product on wgmma. One warpgroup fills a ring of stages in shared memory, and splits B unless
 * that was done ahead. Two others multiply, and likewise split A. If f16 parts fail a block, it
 * does its tiles again with TF32 parts, which are never split ahead. */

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
