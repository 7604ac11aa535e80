/* Fills each station's table. It is part of table.cuh. */

/* What interpolating does to a wave of that many turns a step: the window's Fourier transform. */
static __device__ float window_response(float turns)
{
    float sum = 0;
#pragma unroll
    for (int i = 0; i < TABLE_TAPS; i++) {
        const float distance = 0.25F + 0.5F * i;
        sum += window(distance) * phasor_of(turns * distance).re;
    }
    return sum;
}

/* The same for the quadratic B-spline between levels: the cube of a sinc, near 0. */
static __device__ float spline_response(float turns)
{
    const float x = turns * (float)(TURN / 2), sinc = 1 - x * x / 6;
    return sinc * sinc * sinc;
}

/* Shares each element among the planes by Lagrange's formula, and divides by the responses. */
extern "C" __global__ void weigh_elements(const job job)
{
    const table &t = job.table;
    const uint64_t e = block_number() * blockDim.x + threadIdx.x;
    if (e >= job.obs.first[job.obs.stations])
        return;
    const element p = job.elements[e];
    const float response = window_response(t.step * p.x) * window_response(t.step * p.y) *
                           spline_response(t.level_step * p.z);
    plane_weights weights;
#pragma unroll
    for (unsigned n = 0; n < MOST_PLANES; n++) {
        weights.at[n] = 1 / response;
#pragma unroll
        for (unsigned m = 0; m < MOST_PLANES; m++)
            if (m != n && m < t.planes && n < t.planes)
                weights.at[n] *= (p.z - t.heights[m]) / (t.heights[n] - t.heights[m]);
    }
    t.weights[e] = weights;
}

/* A thread's columns lie TABLE_COLUMNS apart, so that neighbouring threads fill whole sectors. */
constexpr unsigned THREADS_IN_ROW = TABLE_TILE / TABLE_COLUMNS;

struct __align__(16) own_columns
{
    phasor at[TABLE_COLUMNS];
};

template <int PLANES> struct tile_stage {
    phasor rows[TABLE_STAGE][PLANES][TABLE_TILE]; /* times the element's weight in the plane */
    own_columns columns[TABLE_STAGE][THREADS_IN_ROW];
    /* For several stages, so that few of them wait for global memory. */
    element elements[TABLE_BLOCK];
    plane_weights weights[TABLE_BLOCK];

    /* With the elements from `done` on, of the `total` that start at `first`. */
    __device__ void fill(const job &job, uint64_t first, unsigned done, unsigned total,
                         unsigned top, unsigned left)
    {
        if (done % TABLE_BLOCK == 0) {
            const uint64_t own = first + min(done + threadIdx.x, total - 1);
            elements[threadIdx.x] = job.elements[own];
            weights[threadIdx.x] = job.table.weights[own];
        }
        const unsigned line = threadIdx.x % TABLE_TILE;
        const float north = (top + line + 0.5F) * job.table.step;
        const float west = (left + line + 0.5F) * job.table.step;
        __syncthreads();
#pragma unroll
        for (unsigned i = 0; i < TABLE_STAGE; i += TABLE_BLOCK / TABLE_TILE) {
            const unsigned e = i + threadIdx.x / TABLE_TILE;
            const element p = elements[done % TABLE_BLOCK + e];
            const plane_weights shares = weights[done % TABLE_BLOCK + e];
            const phasor row = phasor_of(north * p.x);
#pragma unroll
            for (int n = 0; n < PLANES; n++)
                rows[e][n][line] = {shares.at[n] * row.re, shares.at[n] * row.im};
            columns[e][line % THREADS_IN_ROW].at[line / THREADS_IN_ROW] = phasor_of(west * p.y);
        }
        __syncthreads();
    }
};

/* For one node and plane, with a row's phase a and a column's b: the sums of cos(a) exp(ib) and of
 * sin(a) exp(ib). These four real numbers give the node and its three mirror images. */
struct node_sums {
    phasor cosine, sine;
};

/* A thread's nodes of one tile, in every plane. */
template <int PLANES> struct tile_sums {
    unsigned top, left; /* from the table's middle */
    node_sums sums[TABLE_COLUMNS][PLANES];

    /* The phase separates by axis, so each plane is a matrix product. */
    __device__ void add(const job &job, uint64_t first, unsigned done, unsigned total)
    {
        auto &stage = *(tile_stage<PLANES> *)memory;
        stage.fill(job, first, done, total, top, left);
        const unsigned count = min(total - done, (unsigned)TABLE_STAGE);
#pragma unroll 2
        for (unsigned e = 0; e < count; e++) {
            const own_columns columns = stage.columns[e][threadIdx.x % THREADS_IN_ROW];
#pragma unroll
            for (int n = 0; n < PLANES; n++) {
                const phasor weighted = stage.rows[e][n][threadIdx.x / THREADS_IN_ROW];
#pragma unroll
                for (int j = 0; j < TABLE_COLUMNS; j++) {
                    add_scaled(sums[j][n].cosine, columns.at[j], weighted.re);
                    add_scaled(sums[j][n].sine, columns.at[j], weighted.im);
                }
            }
        }
    }

    /* `lift` has each plane's phasor on this level. */
    __device__ void store_images(const table &t, phasor *level, int j, const phasor (&lift)[PLANES],
                                 bool adds) const
    {
        const unsigned row = top + threadIdx.x / THREADS_IN_ROW;
        const unsigned column = left + threadIdx.x % THREADS_IN_ROW + j * THREADS_IN_ROW;
        phasor cc = {}, cs = {}, sc = {}, ss = {};
#pragma unroll
        for (int n = 0; n < PLANES; n++) {
            add_scaled(cc, lift[n], sums[j][n].cosine.re);
            add_scaled(cs, lift[n], sums[j][n].cosine.im);
            add_scaled(sc, lift[n], sums[j][n].sine.re);
            add_scaled(ss, lift[n], sums[j][n].sine.im);
        }
#pragma unroll
        for (int a = -1; a <= 1; a += 2)
#pragma unroll
            for (int b = -1; b <= 1; b += 2) {
                phasor &node = level[(a > 0 ? t.half + row : t.half - 1 - row) * 2 * t.half +
                                     (b > 0 ? t.half + column : t.half - 1 - column)];
                const phasor before = adds ? node : phasor{};
                node = {cc.re - a * b * ss.re - a * sc.im - b * cs.im + before.re,
                        cc.im - a * b * ss.im + a * sc.re + b * cs.re + before.im};
            }
    }

    __device__ void store(const table &t, uint64_t station, float weight, bool adds) const
    {
#pragma unroll 1
        for (unsigned level = 0; level < t.levels; level++) {
            const float up = t.lowest + (level - 0.5F) * t.level_step;
            phasor lift[PLANES] = {};
#pragma unroll
            for (int n = 0; n < PLANES; n++)
                add_scaled(lift[n], phasor_of(up * t.heights[n]), weight);
#pragma unroll
            for (int j = 0; j < TABLE_COLUMNS; j++)
                store_images(t, level_of(t, station, level), j, lift, adds);
        }
    }
};

/* Large stations go first. */
template <int PLANES> static __device__ void tabulate(const job &job)
{
    const unsigned across = job.table.half / TABLE_TILE, tile = block_number() % (across * across);
    const uint64_t rank = block_number() / (across * across);
    if (rank >= job.obs.stations)
        return;
    const uint64_t station = job.by_size[rank], first = job.obs.first[station];
    const unsigned elements = job.obs.first[station + 1] - first;
    const bool is_used = is_tile_used(&job.table, tile / across, tile % across);
    for (unsigned run = 0; run < elements; run += TABLE_RUN) {
        const unsigned end = min(run + TABLE_RUN, elements);
        tile_sums<PLANES> sums = {tile / across * TABLE_TILE, tile % across * TABLE_TILE, {}};
        for (unsigned e = run; is_used && e < end; e += TABLE_STAGE)
            sums.add(job, first, e, elements);
        sums.store(job.table, station, 1 / (float)elements, run > 0);
    }
}

#define TABULATE_KERNEL(planes)                                                                    \
    extern "C" __global__ void __launch_bounds__(TABLE_BLOCK) tabulate_##planes(const job job)     \
    {                                                                                              \
        tabulate<planes>(job);                                                                     \
    }

TABULATE_KERNEL(2)
TABULATE_KERNEL(3)
TABULATE_KERNEL(4)
TABULATE_KERNEL(5)
TABULATE_KERNEL(6)
TABULATE_KERNEL(7)
TABULATE_KERNEL(8)
