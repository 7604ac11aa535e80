/* Tabulates each station's beam, and interpolates the gains from that. */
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

/* 2^(factor (sqrt(square) - 1)). The usual functions would spend most of their time on denormals.
 */
static __device__ float semicircle_power(float square, float factor)
{
#ifdef __CUDA_ARCH__
    float result = __saturatef(square);
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(result));
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(fmaf(factor, result, -factor)));
    return result;
#else
    return exp2f(factor * (sqrtf(fmaxf(square, 0)) - 1));
#endif
}

/* The weight of a tap at that distance in steps: the exponential of a semicircle (Barnett, Magland
 * and af Klinteberg, 2019), with their width for a table twice as fine as its band needs. */
static __device__ float window(float distance)
{
    constexpr float RADIUS = TABLE_TAPS / 2, LOG2_E = 1.44269504F;
    return semicircle_power(1 - distance * distance * (1 / (RADIUS * RADIUS)),
                            2.3F * TABLE_TAPS * LOG2_E);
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

static __device__ phasor *level_of(const table &t, uint64_t station, unsigned level)
{
    return t.values + (station * t.levels + level) * (4 * t.half * t.half);
}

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

/* The whole part of `place`, from 0 to `last` whatever the inputs are. */
static __device__ unsigned cell_of(float place, unsigned last)
{
    return (unsigned)fminf(fmaxf(place, 0), (float)last);
}

/* In steps, from the table's middle and from its lowest level. */
struct place {
    float row, column, level;
};

/* As exact as a division, once the divisor's inverse is known. */
static __device__ float quotient(float x, float divisor, float inverse)
{
    const float rough = x * inverse;
    return fmaf(fmaf(-rough, divisor, x), inverse, rough);
}

/* The nodes around a place, with a row and a column to spare. So they also serve for any place
 * within half a step, and a source moves less than that between neighbouring times. */
struct patch {
    /* A spline's piece, taken this far beyond its end, errs by 2.4e-6. */
    static constexpr float OVERHANG = 0.05F;
    unsigned row, column, level;
    place middle;

    __device__ patch(const table &t, place around)
    {
        const unsigned last = 2 * t.half - PATCH_EDGE;
        const float offset = t.half - 0.5F - PATCH_EDGE / 2;
        row = cell_of(around.row + offset + 0.5F, last);
        column = cell_of(around.column + offset + 0.5F, last);
        level = cell_of(around.level, t.levels - LEVEL_TAPS);
        middle = {row - offset, column - offset, level + 0.5F};
    }

    __device__ place from_middle(place p) const
    {
        return {p.row - middle.row, p.column - middle.column, p.level - middle.level};
    }

    __device__ bool serves(place p) const
    {
        const place d = from_middle(p);
        return fabsf(d.row) <= 1 && fabsf(d.column) <= 1 && fabsf(d.level) <= 0.5F + OVERHANG;
    }

    __device__ void interpolate(const table &t, uint64_t station,
                                const place (&places)[LOOKUP_TIMES],
                                phasor (&sums)[LOOKUP_TIMES]) const
    {
        float across[LOOKUP_TIMES][PATCH_EDGE], spline[LOOKUP_TIMES][LEVEL_TAPS];
#pragma unroll
        for (int i = 0; i < LOOKUP_TIMES; i++) {
            const place d = from_middle(places[i]);
            const float above = 0.5F + d.level, below = 0.5F - d.level;
            spline[i][0] = below * below / 2;
            spline[i][1] = 0.5F + above * below;
            spline[i][2] = above * above / 2;
#pragma unroll
            for (int j = 0; j < PATCH_EDGE; j++)
                across[i][j] = window(d.column + (PATCH_EDGE / 2 - j));
        }
        const unsigned edge = 2 * t.half;
        const phasor *nodes = level_of(t, station, level) + (row * edge + column);
#pragma unroll
        for (int r = 0; r < PATCH_EDGE; r++, nodes += edge) {
            phasor rows[LOOKUP_TIMES] = {};
#pragma unroll
            for (int l = 0; l < LEVEL_TAPS; l++) {
                phasor lines[LOOKUP_TIMES] = {};
#pragma unroll
                for (int j = 0; j < PATCH_EDGE; j++) {
                    const phasor node = (nodes + l * edge * edge)[j];
#pragma unroll
                    for (int i = 0; i < LOOKUP_TIMES; i++)
                        add_scaled(lines[i], node, across[i][j]);
                }
#pragma unroll
                for (int i = 0; i < LOOKUP_TIMES; i++)
                    add_scaled(rows[i], lines[i], spline[i][l]);
            }
#pragma unroll
            for (int i = 0; i < LOOKUP_TIMES; i++)
                add_scaled(sums[i], rows[i],
                           window(from_middle(places[i]).row + (PATCH_EDGE / 2 - r)));
        }
    }
};

/* Sets the gains whose bits are in `wanted`. Each patch serves the first that is left, and any
 * others that it can. */
static __device__ void find_gains(const table &t, uint64_t station,
                                  const place (&places)[LOOKUP_TIMES], unsigned wanted,
                                  float *gains)
{
#pragma unroll 1
    while (wanted) {
        const unsigned first = wanted & -wanted;
        place leader = places[0];
#pragma unroll
        for (int i = 1; i < LOOKUP_TIMES; i++)
            leader = first >> i & 1 ? places[i] : leader;
        const patch nodes(t, leader);
        phasor sums[LOOKUP_TIMES] = {};
        nodes.interpolate(t, station, places, sums);
#pragma unroll
        for (int i = 0; i < LOOKUP_TIMES; i++)
            if (first >> i & 1 || (wanted >> i & 1 && nodes.serves(places[i]))) {
                gains[i * LOOKUP_LANES] = magnitude(sums[i].re, sums[i].im);
                wanted &= ~(1U << i);
            }
    }
}

/* A thread takes a few neighbouring times of one source, and a warp takes one station. The block
 * then writes neighbouring stations together. Blocks finish one group of stations before the next,
 * so that its tables stay in the L2 cache. */
extern "C" __global__ void __launch_bounds__(LOOKUP_BLOCK, 2) look_up(const job job)
{
    const observation &obs = job.obs;
    const table &t = job.table;
    const uint64_t spans = (obs.times + LOOKUP_TIMES - 1) / LOOKUP_TIMES;
    const uint64_t tiles = (spans * obs.sources + LOOKUP_LANES - 1) / LOOKUP_LANES;
    const uint64_t first_station = block_number() / tiles * LOOKUP_STATIONS;
    const unsigned warp = threadIdx.x / LOOKUP_LANES, lane = threadIdx.x % LOOKUP_LANES;
    const uint64_t station = first_station + warp;
    const uint64_t index = block_number() % tiles * LOOKUP_LANES + lane, source = index / spans;

    auto &stage = *(lookup_stage *)memory;
    unsigned risen = 0;
    ray rays[LOOKUP_TIMES];
    uint64_t sights[LOOKUP_TIMES];
#pragma unroll
    for (int i = 0; i < LOOKUP_TIMES; i++) {
        const uint64_t time = index % spans * LOOKUP_TIMES + i;
        const bool exists = source < obs.sources && time < obs.times;
        sights[i] = exists ? time * obs.sources + source : ~0ULL;
        const uint64_t at = min(station, obs.stations - 1), when = min(time, obs.times - 1);
        const direction s = direction_of(&job, at, when, min(source, obs.sources - 1));
        risen |= (exists && station < obs.stations && s.z >= 0) << i;
        rays[i] = ray_of(&job, at, when, s);
    }
#pragma unroll
    for (int i = 0; i < LOOKUP_TIMES; i++)
        if (warp == 0)
            stage.sights[i * LOOKUP_LANES + lane] = sights[i];
    const unsigned to_station = threadIdx.x % LOOKUP_STATIONS;
    const float to_steps = 1 / t.step, to_levels = 1 / t.level_step;
    for (uint64_t channel = 0; channel < obs.channels; channel++) {
        if (channel > 0)
            __syncthreads();
        place places[LOOKUP_TIMES];
#pragma unroll
        for (int i = 0; i < LOOKUP_TIMES; i++) {
            const wave q = wave_at(rays[i], detuning(&job, channel));
            places[i] = {quotient(q.x, t.step, to_steps), quotient(q.y, t.step, to_steps),
                         (q.z - t.lowest) * to_levels};
            stage.gains[warp][i * LOOKUP_LANES + lane] = 0;
        }
        find_gains(t, station, places, risen, stage.gains[warp] + lane);
        __syncthreads();
        for (unsigned i = threadIdx.x / LOOKUP_STATIONS; i < LOOKUP_SIGHTS; i += LOOKUP_LANES)
            if (first_station + to_station < obs.stations && stage.sights[i] != ~0ULL)
                *gain_at(&job, stage.sights[i], channel, first_station + to_station) =
                    stage.gains[to_station][i];
    }
}
