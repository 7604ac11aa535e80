/* Fills the ring with the stages of a job. */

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
