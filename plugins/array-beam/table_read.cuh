/* Interpolates the gains in the tables. It is part of table.cuh. */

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
