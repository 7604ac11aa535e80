/* gpu/regtile. A block stages tiles of A and B in shared memory, and each thread keeps a small
 * block of C in registers. Every load is issued a step before its use: the next tiles from global
 * memory, and the next column of A and row of B from shared memory.
 * The prelude gives `real`, the tiles, ALIGNED (n and k are multiples of VECTOR) and SLICED. */
#include "arguments.h"

#if SLICED
#include "sum_slices.cuh"
#endif

enum {
    VECTOR = VECTOR_BYTES / sizeof(real),
    THREAD_ROWS = TILE_M / THREAD_M,
    THREAD_COLUMNS = TILE_N / THREAD_N,
    THREADS = THREAD_ROWS * THREAD_COLUMNS,
    UNROLLED_STEPS = TILE_K % 16 ? TILE_K : 16, /* more take seconds to compile */
    WARP_ROWS = 4,
    WARP_COLUMNS = 8,
    SUM_REGISTERS = THREAD_M * THREAD_N * sizeof(real) / 4
};

static_assert(THREAD_M % VECTOR == 0 && THREAD_N % VECTOR == 0 && TILE_K % VECTOR == 0,
              "thread_m, thread_n and tile_k must be multiples of 4 in f32, and of 2 in f64");
static_assert(TILE_M % (WARP_ROWS * THREAD_M) == 0, "tile_m must be a multiple of 4 thread_m");
static_assert(TILE_N % (WARP_COLUMNS * THREAD_N) == 0, "tile_n must be a multiple of 8 thread_n");
static_assert(THREADS <= 1024, "a block would have more than 1024 threads");
static_assert(SUM_REGISTERS < 255 && SUM_REGISTERS * THREADS < 65536,
              "the sums alone need more registers than a thread or a block has");

/* Small blocks of C leave room for more threads on a multiprocessor. */
enum {
    RESIDENT_THREADS = SUM_REGISTERS <= 64 ? 512 : 256,
    RESIDENT_BLOCKS = THREADS < RESIDENT_THREADS ? RESIDENT_THREADS / THREADS : 1
};

struct __align__(VECTOR_BYTES) vector
{
    real at[VECTOR];
};

/* A is transposed, and padded so that the transposing stores spread over the banks. */
struct stage {
    real a[TILE_K][TILE_M + VECTOR];
    real b[TILE_K][TILE_N];
};

/* A thread's share of the copy of a ROWS x COLUMNS tile from global memory: every THREADS-th
 * vector. Positions beyond the edge of C read the last valid ones, and their sums are dropped. */
template <int ROWS, int COLUMNS> struct share {
    enum {
        ROW_VECTORS = COLUMNS / VECTOR,
        COUNT = (ROWS * ROW_VECTORS + THREADS - 1) / THREADS
    };
    const real *from[COUNT];
    vector values[COUNT];

    static __device__ bool has(int i)
    {
        return (i + 1) * THREADS <= ROWS * ROW_VECTORS || row(i) < ROWS;
    }
    static __device__ int row(int i)
    {
        if (THREADS % ROW_VECTORS == 0)
            return threadIdx.x / ROW_VECTORS + i * (THREADS / ROW_VECTORS);
        return (threadIdx.x + i * THREADS) / ROW_VECTORS;
    }
    static __device__ int column(int i)
    {
        return (threadIdx.x + i * THREADS % ROW_VECTORS) % ROW_VECTORS * VECTOR;
    }
};

/* Fetches tiles along k. The first tile is the short one, led by zeros, so that the others need
 * no tests. */
struct fetcher {
    share<TILE_M, TILE_K> a;
    share<TILE_K, TILE_N> b;
    int last_column; /* of the tile */

    __device__ fetcher(const product &p, long long top, long long left, long long start)
    {
        last_column = min(p.n - left, (long long)TILE_N) - 1;
#pragma unroll
        for (int i = 0; i < a.COUNT; i++)
            a.from[i] =
                (const real *)p.a + min(top + a.row(i), p.m - 1) * p.k + a.column(i) + start;
#pragma unroll
        for (int i = 0; i < b.COUNT; i++)
            b.from[i] = (const real *)p.b + (b.row(i) + start) * p.n + left +
                        min(b.column(i), last_column / VECTOR * VECTOR);
    }

    /* Elements outside [first, last] are zero. */
    static __device__ vector read(const real *from, int first, int last)
    {
        vector values = {};
        if (ALIGNED && first <= 0)
            values = *(const vector *)from;
#pragma unroll
        for (int i = 0; i < VECTOR; i++)
            if (!ALIGNED && i >= first && i <= last)
                values.at[i] = from[i];
        return values;
    }

    __device__ void load(const product &p, int padding)
    {
#pragma unroll
        for (int i = 0; i < a.COUNT; i++) {
            if (a.has(i))
                a.values[i] = read(a.from[i], padding ? padding - a.column(i) : 0, VECTOR);
            a.from[i] += TILE_K;
        }
#pragma unroll
        for (int i = 0; i < b.COUNT; i++) {
            if (b.has(i))
                b.values[i] = read(b.from[i], padding && b.row(i) < padding ? VECTOR : 0,
                                   last_column - b.column(i));
            b.from[i] += TILE_K * p.n;
        }
    }

    __device__ void store(stage &to) const
    {
#pragma unroll
        for (int i = 0; i < a.COUNT; i++)
#pragma unroll
            for (int j = 0; j < VECTOR; j++)
                if (a.has(i))
                    to.a[a.column(i) + j][a.row(i)] = a.values[i].at[j];
#pragma unroll
        for (int i = 0; i < b.COUNT; i++)
            if (b.has(i))
                *(vector *)&to.b[b.row(i)][b.column(i)] = b.values[i];
    }
};

/* Where a thread's sums lie in the tile: in vectors, interleaved with those of the other threads.
 * Lanes pair up in both directions, which lets shared memory serve half a warp at once. */
struct position {
    int y, x;

    __device__ position()
    {
        const int lane = threadIdx.x % 32, warp = threadIdx.x / 32;
        const int warps_across = THREAD_COLUMNS / WARP_COLUMNS;
        y = warp / warps_across * WARP_ROWS + lane / 16 * 2 + lane % 2;
        x = warp % warps_across * WARP_COLUMNS + lane / 2 % WARP_COLUMNS;
    }
    __device__ int row(int i) const
    {
        return (i / VECTOR * THREAD_ROWS + y) * VECTOR + i % VECTOR;
    }
    __device__ int column(int j) const
    {
        return (j / VECTOR * THREAD_COLUMNS + x) * VECTOR + j % VECTOR;
    }
};

/* What a thread needs of A and B for one step along k. */
struct factors {
    vector a[THREAD_M / VECTOR], b[THREAD_N / VECTOR];

    __device__ void read(const stage &from, int step, position me)
    {
#pragma unroll
        for (int i = 0; i < THREAD_M; i += VECTOR)
            a[i / VECTOR] = *(const vector *)&from.a[step][me.row(i)];
#pragma unroll
        for (int j = 0; j < THREAD_N; j += VECTOR)
            b[j / VECTOR] = *(const vector *)&from.b[step][me.column(j)];
    }

    /* Back and forth, so that each multiply-add shares a register with the one before. */
    __device__ void add_to(real (&sums)[THREAD_M][THREAD_N]) const
    {
#pragma unroll
        for (int j = 0; j < THREAD_N; j++)
#pragma unroll
            for (int along = 0; along < THREAD_M; along++) {
                const int i = j % 2 ? THREAD_M - 1 - along : along;
                sums[i][j] += a[i / VECTOR].at[i % VECTOR] * b[j / VECTOR].at[j % VECTOR];
            }
    }
};

static __device__ void write_sums(const product &p, long long top, long long left, position me,
                                  const real (&sums)[THREAD_M][THREAD_N])
{
    const int height = min(p.m - top, (long long)TILE_M),
              width = min(p.n - left, (long long)TILE_N);
#pragma unroll
    for (int i = 0; i < THREAD_M; i++) {
        real *to = (real *)p.c + (top + me.row(i)) * p.n + left;
#pragma unroll
        for (int j = 0; j < THREAD_N; j += VECTOR) {
            vector values;
#pragma unroll
            for (int v = 0; v < VECTOR; v++) {
                values.at[v] = sums[i][j + v];
                if (!ALIGNED && me.row(i) < height && me.column(j + v) < width)
                    to[me.column(j + v)] = values.at[v];
            }
            if (ALIGNED && me.row(i) < height && me.column(j) < width)
                *(vector *)&to[me.column(j)] = values;
        }
    }
}

extern __shared__ vector memory[];

/* The unaligned kernel needs more registers, and gets them. */
extern "C" __global__ void __launch_bounds__(THREADS, ALIGNED ? RESIDENT_BLOCKS : 0)
    REGTILE(sliced_product sliced)
{
    stage *stages = (stage *)memory;
    product p = sliced.whole;
    const unsigned across = (p.n + TILE_N - 1) / TILE_N, down = (p.m + TILE_M - 1) / TILE_M;
    const unsigned slice = SLICED ? blockIdx.x / (across * down) : 0;
    const unsigned block = blockIdx.x - slice * across * down;
    const long long top = (long long)(block / across) * TILE_M;
    const long long left = (long long)(block % across) * TILE_N;
    const unsigned all_tiles = (p.k + TILE_K - 1) / TILE_K, first_tile = slice * sliced.slice_tiles;
    const unsigned tiles = SLICED ? min(sliced.slice_tiles, all_tiles - first_tile) : all_tiles;
    const int padding = (long long)all_tiles * TILE_K - p.k;
    const position me;

    fetcher next(p, top, left, (long long)first_tile * TILE_K - padding);
    next.load(p, slice ? 0 : padding);
    next.store(stages[0]);
    __syncthreads();

    real sums[THREAD_M][THREAD_N] = {};
    factors steps[2];
    int current = 0;
    steps[0].read(stages[0], 0, me);
#pragma unroll 1
    for (unsigned remaining = tiles; remaining > 0; remaining--) {
        if (remaining > 1)
            next.load(p, 0);
#pragma unroll UNROLLED_STEPS
        for (int step = 0; step < TILE_K; step++) {
            if (step == TILE_K - 1) {
                current ^= 1;
                next.store(stages[current]);
                __syncthreads();
            }
            steps[(step + 1) % 2].read(stages[current], (step + 1) % TILE_K, me);
            steps[step % 2].add_to(sums);
        }
    }
    p.c = (real *)p.c + slice * p.m * p.n;
    write_sums(p, top, left, me, sums);
}
