/* gpu/table. Tabulates each station's beam, and interpolates the gains from that. */
#include "fast.cuh"

extern __shared__ element memory[];

static __device__ phasor phasor_of(float turns)
{
    const float radians = FRACTION(turns) * (float)TURN;
    return {__cosf(radians), __sinf(radians)};
}

static __device__ void add_scaled(phasor &sum, phasor z, float weight)
{
    sum.re += weight * z.re;
    sum.im += weight * z.im;
}

/* The weight of a tap at that distance in steps: the exponential of a semicircle (Barnett, Magland
 * and af Klinteberg, 2019), with their width for a table twice as fine as its band needs. */
static __device__ float window(float distance)
{
    const float t = distance * (2.0F / TABLE_TAPS);
    return __expf(2.3F * TABLE_TAPS * (fast_root(fmaxf(1 - t * t, 0)) - 1));
}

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

    __device__ void fill(const job &job, uint64_t first, unsigned count, unsigned top,
                         unsigned left)
    {
        const unsigned line = threadIdx.x % TABLE_TILE;
        const float north = (top + line + 0.5F) * job.table.step;
        const float west = (left + line + 0.5F) * job.table.step;
        __syncthreads();
        for (unsigned e = threadIdx.x / TABLE_TILE; e < count; e += TABLE_BLOCK / TABLE_TILE) {
            const element p = job.elements[first + e];
            const plane_weights weights = job.table.weights[first + e];
            const phasor row = phasor_of(north * p.x);
#pragma unroll
            for (int n = 0; n < PLANES; n++)
                rows[e][n][line] = {weights.at[n] * row.re, weights.at[n] * row.im};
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

static __device__ phasor *level_of(const table &t, uint64_t station, unsigned level)
{
    return t.values + (station * t.levels + level) * (4 * t.half * t.half);
}

/* A thread's nodes of one tile, in every plane. */
template <int PLANES> struct tile_sums {
    unsigned top, left; /* from the table's middle */
    node_sums sums[TABLE_COLUMNS][PLANES];

    /* The phase separates by axis, so each plane is a matrix product. */
    __device__ void add(const job &job, uint64_t first, unsigned count)
    {
        auto &stage = *(tile_stage<PLANES> *)memory;
        stage.fill(job, first, count, top, left);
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
    for (unsigned run = 0; run < elements; run += TABLE_RUN) {
        const unsigned end = min(run + TABLE_RUN, elements);
        tile_sums<PLANES> sums = {tile / across * TABLE_TILE, tile % across * TABLE_TILE, {}};
        for (unsigned e = run; e < end; e += TABLE_STAGE)
            sums.add(job, first + e, min(end - e, (unsigned)TABLE_STAGE));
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

/* The whole part of `place`, from 0 to `last` whatever the inputs are. */
static __device__ unsigned cell_of(float place, unsigned last)
{
    return (unsigned)fminf(fmaxf(place, 0), (float)last);
}

struct taps {
    unsigned first;
    float weights[TABLE_TAPS];

    __device__ taps(const table &t, float q)
    {
        const float steps = q / t.step, middle = t.half - 0.5F;
        first = cell_of(steps + middle - (TABLE_TAPS / 2 - 1), 2 * t.half - TABLE_TAPS);
#pragma unroll
        for (int i = 0; i < TABLE_TAPS; i++)
            weights[i] = window(steps - (first - middle) - i);
    }
};

static __device__ float interpolate(const table &t, uint64_t station, wave q)
{
    const taps rows(t, q.x), columns(t, q.y);
    const float place = (q.z - t.lowest) / t.level_step;
    const unsigned level = cell_of(place, t.levels - LEVEL_TAPS), edge = 2 * t.half;
    const float above = place - level, below = 1 - above;
    const float spline[LEVEL_TAPS] = {below * below / 2, 0.5F + above * below, above * above / 2};
    phasor sum = {};
#pragma unroll
    for (int l = 0; l < LEVEL_TAPS; l++) {
        const phasor *row = level_of(t, station, level + l) + (rows.first * edge + columns.first);
#pragma unroll
        for (int i = 0; i < TABLE_TAPS; i++, row += edge) {
            phasor line = {};
#pragma unroll
            for (int j = 0; j < TABLE_TAPS; j++)
                add_scaled(line, row[j], columns.weights[j]);
            add_scaled(sum, line, spline[l] * rows.weights[i]);
        }
    }
    return magnitude(sum.re, sum.im);
}

/* A warp takes one station, and a source's times in turn, which lie close together in the table.
 * The block then writes neighbouring stations together. Blocks finish one group of stations before
 * the next, so that its tables stay in the L2 cache. */
extern "C" __global__ void __launch_bounds__(LOOKUP_BLOCK) look_up(const job job)
{
    const observation &obs = job.obs;
    const uint64_t sights = obs.times * obs.sources;
    const uint64_t tiles = (sights + LOOKUP_SIGHTS - 1) / LOOKUP_SIGHTS;
    const uint64_t first_station = block_number() / tiles * LOOKUP_STATIONS;
    const uint64_t first_index = block_number() % tiles * LOOKUP_SIGHTS;
    const unsigned warp = threadIdx.x / LOOKUP_SIGHTS, lane = threadIdx.x % LOOKUP_SIGHTS;
    const uint64_t station = first_station + warp, index = first_index + lane;
    const uint64_t source = index / obs.times, time = index % obs.times;

    auto &stage = *(lookup_stage *)memory;
    if (warp == 0)
        stage.sights[lane] = time * obs.sources + source;
    bool is_up = false;
    ray ray = {};
    if (station < obs.stations && index < sights) {
        const direction s = direction_of(&job, station, time, source);
        is_up = s.z >= 0;
        ray = ray_of(&job, station, time, s);
    }
    const unsigned to_station = threadIdx.x % LOOKUP_STATIONS,
                   to_sight = threadIdx.x / LOOKUP_STATIONS;
    const bool writes =
        first_station + to_station < obs.stations && first_index + to_sight < sights;
    for (uint64_t channel = 0; channel < obs.channels; channel++) {
        if (channel > 0)
            __syncthreads();
        stage.gains[warp][lane] =
            is_up ? interpolate(job.table, station, wave_at(ray, detuning(&job, channel))) : 0;
        __syncthreads();
        if (writes)
            *gain_at(&job, stage.sights[to_sight], channel, first_station + to_station) =
                stage.gains[to_station][to_sight];
    }
}
