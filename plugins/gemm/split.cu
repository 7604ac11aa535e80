/* gpu/split: an f32 product from three f16 ones, high high + high low + low high. */
#include "arguments.h"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

#include "hopper.cuh"
#include "split_pack.cuh"

enum {
    OPERAND_BYTES = SPLIT_STAGE_SLABS * SPLIT_SLAB_BYTES,
    MULTIPLYING_WARPS = SPLIT_THREADS / 32 - 1,
    BAND_TILES = 16
};

/* One warp's place in the ring of stages in shared memory. */
struct ring {
    unsigned memory, barriers;
    unsigned slot, parity;

    __device__ unsigned a() const
    {
        return memory + slot * 2 * OPERAND_BYTES;
    }
    __device__ unsigned b() const
    {
        return a() + OPERAND_BYTES;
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
        if (++slot == SPLIT_STAGES) {
            slot = 0;
            parity ^= 1;
        }
    }
};

struct place {
    long long row, column; /* in tiles */
};

/* Tiles are numbered down the columns of a band of rows, so that those in flight together form
 * a square and share their operands in the L2 cache. */
static __device__ place place_of(const split_product &p, long long tile)
{
    const long long band_size = BAND_TILES * tiles_of(p.b);
    const long long top = tile / band_size * BAND_TILES, within = tile % band_size;
    const long long height = min((long long)BAND_TILES, tiles_of(p.a) - top);
    return {top + within % height, within / height};
}

static __device__ void fetch_tile(const split_product &p, place at, ring &stages)
{
    const unsigned char *a = p.a.slabs + at.row * p.stages * OPERAND_BYTES;
    const unsigned char *b = p.b.slabs + at.column * p.stages * OPERAND_BYTES;
    for (long long stage = 0; stage < p.stages; stage++, stages.advance()) {
        barrier_wait(stages.emptied(), stages.parity ^ 1);
        barrier_arrive_expecting(stages.filled(), 2 * OPERAND_BYTES);
        bulk_copy(stages.a(), a + stage * OPERAND_BYTES, OPERAND_BYTES, stages.filled());
        bulk_copy(stages.b(), b + stage * OPERAND_BYTES, OPERAND_BYTES, stages.filled());
    }
}

/* Tensor cores truncate to the size of the running sum, so the small terms go first. */
static __device__ void multiply_stage(float (&sums)[WGMMA_SUMS], descriptor a, descriptor b)
{
    constexpr int slab_steps = SPLIT_DEPTH / WGMMA_DEPTH, steps = SPLIT_STAGE_SLABS * slab_steps;
    constexpr int low = SPLIT_LINE_BYTES / 2 / 16;
    const auto offset = [](int step) {
        return (step / slab_steps * SPLIT_SLAB_BYTES + step % slab_steps * 2 * WGMMA_DEPTH) / 16;
    };
    wgmma_begin();
#pragma unroll
    for (int step = 0; step < steps; step++) {
        wgmma(sums, a + offset(step) + low, b + offset(step), step > 0);
        wgmma(sums, a + offset(step), b + offset(step) + low, true);
    }
#pragma unroll
    for (int step = 0; step < steps; step++)
        wgmma(sums, a + offset(step), b + offset(step), true);
    wgmma_finish(sums);
}

/* A thread holds two neighbouring columns out of every eight, in two rows that are eight apart. */
static __device__ void store_tile(const split_product &p, place at,
                                  const float (&total)[WGMMA_SUMS])
{
    const long long m = p.a.lines, n = p.b.lines;
    const int lane = threadIdx.x % 32;
    const long long top = at.row * SPLIT_TILE + threadIdx.x / 32 * 16 + lane / 4;
    const long long left = at.column * SPLIT_TILE + lane % 4 * 2;
    const int width = min(n - left, (long long)SPLIT_TILE);
#pragma unroll
    for (int half = 0; half < 2; half++) {
        const long long row = top + 8 * half;
        if (row >= m)
            return;
        const int row_shift = __ldg(p.a.shifts + row);
        float *to = p.c + row * n + left;
#pragma unroll
        for (int column = 0; column < SPLIT_TILE; column += 8) {
            /* The shifts are padded to whole tiles. */
            const int2 shifts = __ldg((const int2 *)(p.b.shifts + left + column));
            const float x = ldexpf(total[column / 2 + 2 * half], -row_shift - shifts.x);
            const float y = ldexpf(total[column / 2 + 2 * half + 1], -row_shift - shifts.y);
            if (n % 2 == 0 && column < width) {
                *(float2 *)(to + column) = make_float2(x, y);
            } else if (column < width) {
                to[column] = x;
                if (column + 1 < width)
                    to[column + 1] = y;
            }
        }
    }
}

/* Each stage's sums start from zero and are added up here, with rounding to nearest. */
static __device__ void multiply_tile(const split_product &p, place at, ring &stages)
{
    const unsigned my_rows = __shfl_sync(~0U, threadIdx.x / 128, 0) * WGMMA_ROWS * SPLIT_LINE_BYTES;
    float total[WGMMA_SUMS] = {}, sums[WGMMA_SUMS] = {};
    for (unsigned left = p.stages; left > 0; left--, stages.advance()) {
        barrier_wait(stages.filled(), stages.parity);
        multiply_stage(sums, describe(stages.a() + my_rows), describe(stages.b()));
        if (threadIdx.x % 32 == 0)
            barrier_arrive(stages.emptied());
#pragma unroll
        for (int i = 0; i < WGMMA_SUMS; i++)
            total[i] += sums[i];
    }
    store_tile(p, at, total);
}

/* One block stays on each multiprocessor, so that it fetches the next tile while it stores. */
extern "C" __global__ void __launch_bounds__(SPLIT_THREADS, 1) split_multiply(split_product p)
{
    extern __shared__ unsigned char memory[];
    __shared__ unsigned long long barriers[2 * SPLIT_STAGES];
    ring stages = {(shared_address(memory) + SPLIT_ALIGNMENT - 1) & ~(SPLIT_ALIGNMENT - 1U),
                   shared_address(barriers), 0, 0};
    if (threadIdx.x == 0) {
        for (ring each = stages; each.parity == 0; each.advance()) {
            barrier_init(each.filled(), 1);
            barrier_init(each.emptied(), MULTIPLYING_WARPS);
        }
        publish_to_copy_engine();
    }
    __syncthreads();

    const long long tiles = tiles_of(p.a) * tiles_of(p.b);
    if (__shfl_sync(~0U, threadIdx.x / 32, 0) < MULTIPLYING_WARPS) {
        for (long long tile = blockIdx.x; tile < tiles; tile += gridDim.x)
            multiply_tile(p, place_of(p, tile), stages);
    } else if (threadIdx.x % 32 == 0) {
        for (long long tile = blockIdx.x; tile < tiles; tile += gridDim.x)
            fetch_tile(p, place_of(p, tile), stages);
    }
}

#endif
