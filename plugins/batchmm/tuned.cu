/* gpu/tuned, compiled at run time for one edge and precision.
 *
 * The product is bound by memory, so traffic is kept flat: a block copies a run of matrices into
 * shared memory in aligned 16-byte pieces, whatever the edge, multiplies them there in register
 * tiles, and copies the results out in the same way. */
#include "operands.h"
#include "tiling.h"

using f32 = float;
using f64 = double;
using real = PARAM_PRECISION;
using index64 = unsigned long long;

constexpr int DIM = PARAM_DIM;
constexpr int AREA = DIM * DIM;
constexpr int PIECE = PIECE_BYTES / sizeof(real);

template <int COUNT> struct alignas(COUNT < PIECE ? COUNT * sizeof(real) : PIECE_BYTES) pack {
    real at[COUNT];
};

#if PARAM_DIM <= 2
static_assert(DIM <= UNSTAGED_DIM, "the host launches another grid");

/* Matrices of edge 1 are taken a piece at a time. */
extern "C" __global__ void __launch_bounds__(UNSTAGED_BLOCK) tuned(const operands job)
{
    constexpr int COUNT = AREA < PIECE ? PIECE : AREA;
    const index64 first = (blockIdx.x * index64(UNSTAGED_BLOCK) + threadIdx.x) * COUNT;
    const index64 total = job.count * AREA;
    const real *a = static_cast<const real *>(job.a) + first;
    const real *b = static_cast<const real *>(job.b) + first;
    real *c = static_cast<real *>(job.c) + first;
    if (first + COUNT > total) {
        for (int i = 0; DIM == 1 && first + i < total; i++)
            c[i] = a[i] * b[i];
        return;
    }
    const pack<COUNT> x = *reinterpret_cast<const pack<COUNT> *>(a);
    const pack<COUNT> y = *reinterpret_cast<const pack<COUNT> *>(b);
    pack<COUNT> z = {};
#pragma unroll
    for (int e = 0; e < COUNT; e++) {
        const int row = e - e % DIM, column = e - e % AREA + e % DIM;
#pragma unroll
        for (int k = 0; k < DIM; k++)
            z.at[e] += x.at[row + k] * y.at[column + k * DIM];
    }
    *reinterpret_cast<pack<COUNT> *>(c) = z;
}

#else
static_assert(DIM > UNSTAGED_DIM, "the host launches another grid");

constexpr tiling TILING = tiling_for(DIM, sizeof(real));
constexpr int DOWN = TILING.down, ACROSS = TILING.across, MATRICES = TILING.matrices;
constexpr int THREADS = block_threads(TILING);
constexpr int STAGE = stage_bytes(TILING, DIM, sizeof(real)) / sizeof(real);
constexpr int LINE = LINE_BYTES / sizeof(real);
constexpr int WIDTH = vector_width(DIM, sizeof(real));
constexpr int VECTORS = DIM / WIDTH; /* in a row */
constexpr int TILE_ROWS = divide_up(DIM, DOWN);
constexpr int TILE_VECTORS = divide_up(VECTORS, ACROSS);

using vector = pack<WIDTH>;
using piece = pack<PIECE>;

__device__ void start_copy(real *shared, const real *global)
{
#if __CUDA_ARCH__ >= 800
    const unsigned address = __cvta_generic_to_shared(shared);
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(address), "l"(global)
                 : "memory");
#else
    *reinterpret_cast<piece *>(shared) = *reinterpret_cast<const piece *>(global);
#endif
}

__device__ void finish_copies()
{
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" ::: "memory");
#endif
    __syncthreads();
}

/* Shares [begin, end) among the block: whole pieces, and the loose elements at either end. */
template <typename Whole, typename Loose>
__device__ void cover(int begin, int end, Whole whole, Loose loose)
{
#pragma unroll
    for (int turn = 0; turn < divide_up(STAGE, THREADS * PIECE); turn++) {
        const int at = (turn * THREADS + threadIdx.x) * PIECE;
        if (at >= begin && at + PIECE <= end)
            whole(at);
    }
    if constexpr (AREA % PIECE != 0) {
        const int head = begin + threadIdx.x;
        const int tail = end - end % PIECE + threadIdx.x;
        if (head < divide_up(begin, PIECE) * PIECE)
            loose(head);
        if (tail < end)
            loose(tail);
    }
}

/* A thread's rows and vectors are interleaved with its neighbours', so that a warp's reads fall
 * in different banks. A tile that overhangs the matrix repeats its last row or vector. */
struct tile {
    int down, across;
    vector sums[TILE_ROWS][TILE_VECTORS];

    __device__ int row(int r) const
    {
        return (r + 1) * DOWN <= DIM ? r * DOWN + down : min(r * DOWN + down, DIM - 1);
    }

    __device__ int column(int v) const
    {
        return (v + 1) * ACROSS <= VECTORS ? v * ACROSS + across
                                           : min(v * ACROSS + across, VECTORS - 1);
    }

    __device__ void multiply(const vector *a, const vector *b)
    {
#pragma unroll(DIM <= 32 ? VECTORS : 8 * sizeof(float) / sizeof(real))
        for (int step = 0; step < VECTORS; step++) {
            vector left[TILE_ROWS];
#pragma unroll
            for (int r = 0; r < TILE_ROWS; r++)
                left[r] = a[row(r) * VECTORS + step];
#pragma unroll
            for (int k = 0; k < WIDTH; k++)
#pragma unroll
                for (int v = 0; v < TILE_VECTORS; v++) {
                    const vector right = b[(step * WIDTH + k) * VECTORS + column(v)];
#pragma unroll
                    for (int r = 0; r < TILE_ROWS; r++)
#pragma unroll
                        for (int lane = 0; lane < WIDTH; lane++)
                            sums[r][v].at[lane] += left[r].at[k] * right.at[lane];
                }
        }
    }

    __device__ void store(vector *c) const
    {
#pragma unroll
        for (int r = 0; r < TILE_ROWS; r++)
#pragma unroll
            for (int v = 0; v < TILE_VECTORS; v++)
                if (row(r) == r * DOWN + down && column(v) == v * ACROSS + across)
                    c[row(r) * VECTORS + column(v)] = sums[r][v];
    }
};

extern "C" __global__ void __launch_bounds__(THREADS) tuned(const operands job)
{
    extern __shared__ piece stages[];
    real *stage_a = stages[0].at, *stage_b = stage_a + STAGE;

    const index64 first = blockIdx.x * index64(MATRICES);
    const int matrices = min(job.count - first, index64(MATRICES));
    const int begin = MATRICES * AREA % LINE == 0 ? 0 : first * AREA % LINE;
    const int end = begin + matrices * AREA;
    const real *a = static_cast<const real *>(job.a) + (first * AREA - begin);
    const real *b = static_cast<const real *>(job.b) + (first * AREA - begin);
    real *c = static_cast<real *>(job.c) + (first * AREA - begin);

    cover(
        begin, end,
        [&](int at) {
            start_copy(stage_a + at, a + at);
            start_copy(stage_b + at, b + at);
        },
        [&](int at) {
            const real x = a[at], y = b[at];
            stage_a[at] = x;
            stage_b[at] = y;
        });
    finish_copies();

    const int matrix = threadIdx.x / (DOWN * ACROSS);
    const int offset = begin + matrix * AREA;
    tile mine = {int(threadIdx.x / ACROSS % DOWN), int(threadIdx.x % ACROSS), {}};
    if (matrix < matrices)
        mine.multiply(reinterpret_cast<const vector *>(stage_a + offset),
                      reinterpret_cast<const vector *>(stage_b + offset));
    __syncthreads();
    if (matrix < matrices)
        mine.store(reinterpret_cast<vector *>(stage_a + offset));
    __syncthreads();

    cover(
        begin, end,
        [&](int at) {
            *reinterpret_cast<piece *>(c + at) = *reinterpret_cast<const piece *>(stage_a + at);
        },
        [&](int at) { c[at] = stage_a[at]; });
}
#endif
