/* gpu/tuned. A block takes one station and a tile of sights, lists those above the horizon, and
 * sums over the elements once for each channel or band of channels. With many sources the host
 * launches the table's kernels instead. */
#include "fast.cuh"
#include "table.cuh"

constexpr unsigned STAGE_GROUPS = 64; /* between two carries */

static __device__ wave scaled(wave q, float factor)
{
    return {q.x * factor, q.y * factor, q.z * factor};
}

/* A minimax fit, within 1.1e-6. */
static __device__ float cosine_of_turns(float phase)
{
    const float r = FRACTION(phase), w = r * r;
    return 1 + w * (-19.7390499F +
                    w * (64.9302826F + w * (-85.28685F + w * (58.8525505F + w * -21.1626015F))));
}

/* One channel. Two elements with phases m + d and m - d sum to 2 cos(d) exp(im), which takes three
 * special functions instead of four. The FMA units would idle, so they take some of the cos(d). */
struct one_channel {
    static constexpr int CHANNELS = 1, SIGHTS = CHANNEL_SIGHTS, GROUP = CHANNEL_GROUP;
    static constexpr int SUMS = 2, AT_ONCE = 2;
    static constexpr int RESIDENT_BLOCKS = 8; /* on a multiprocessor, which caps the registers */
    wave turns, radians;

    /* In whole groups, a couple is stored as its midpoint and half its difference. */
    static __device__ void stage(element *to, const element *from, unsigned count)
    {
        const unsigned whole = count - count % GROUP;
        __syncthreads();
        for (unsigned e = 2 * threadIdx.x; e < whole; e += 2 * TUNED_BLOCK) {
            const element p = from[e], q = from[e + 1];
            to[e] = {(p.x + q.x) / 2, (p.y + q.y) / 2, (p.z + q.z) / 2};
            to[e + 1] = {(p.x - q.x) / 2, (p.y - q.y) / 2, (p.z - q.z) / 2};
        }
        if (const unsigned e = whole + threadIdx.x; e < count)
            to[e] = from[e];
        __syncthreads();
    }

    __device__ void aim(const job &job, const ray &ray, uint64_t channel)
    {
        turns = wave_at(ray, detuning(&job, channel));
        radians = scaled(turns, (float)TURN);
    }

    __device__ void add_phasor(element p, float weight, float *sum) const
    {
        const float phase = phase_of(radians, p);
        sum[0] += weight * __cosf(phase);
        sum[1] += weight * __sinf(phase);
    }

    __device__ void add(element p, float *sum) const
    {
        add_phasor(p, 0.5F, sum);
    }

    __device__ void add_from_group(const element *group, int e, float *sum) const
    {
        const bool by_polynomial = e / 2 * POLYNOMIAL_COUPLES % GROUP_COUPLES < POLYNOMIAL_COUPLES;
        const element half = group[e + 1];
        add_phasor(group[e],
                   by_polynomial ? cosine_of_turns(phase_of(turns, half))
                                 : __cosf(phase_of(radians, half)),
                   sum);
    }

    static __device__ void finish(const float *sum, float *lengths)
    {
        lengths[0] = 2 * magnitude(sum[0], sum[1]);
    }
};

/* Evenly spaced channels, across which an element's phase advances in steps of b. Multiplying a
 * channel's phasor by 2 cos(jb) gives the sum of the phasors j channels below and j above it. So
 * the two middle channels and one real factor for each j yield every channel of the band. */
template <int PAIRS> struct band {
    static constexpr int CHANNELS = 2 * PAIRS, SUMS = 4 * PAIRS;
    static constexpr int SIGHTS = BAND_SIGHTS, GROUP = BAND_GROUP, AT_ONCE = 1;
    static constexpr int RESIDENT_BLOCKS = 3;
    wave lower, step;

    static __device__ void stage(element *to, const element *from, unsigned count)
    {
        stage_elements(to, from, count);
    }

    __device__ void aim(const job &job, const ray &ray, uint64_t channel)
    {
        lower = scaled(wave_at(ray, detuning(&job, channel + PAIRS - 1)), (float)TURN);
        step = scaled(ray.slope, (float)(TURN * job.bands.step));
    }

    __device__ void add(element p, float *sum) const
    {
        const float phase = phase_of(lower, p), b = phase_of(step, p);
        const float re = __cosf(phase), im = __sinf(phase), cosine = __cosf(b), sine = __sinf(b);
        const float middle[4] = {re, im, re * cosine - im * sine, im * cosine + re * sine};
        float factor[PAIRS] = {2, 2 * cosine};
#pragma unroll
        for (int j = 2; j < PAIRS; j++)
            factor[j] = NEXT_FACTOR(factor, j);
#pragma unroll
        for (int k = 0; k < SUMS; k++)
            sum[k] += k < 4 ? middle[k] : middle[k % 4] * factor[k / 4];
    }

    __device__ void add_from_group(const element *group, int e, float *sum) const
    {
        add(group[e], sum);
    }

    /* Works outwards, taking away the channel that lies j steps the other way. */
    static __device__ void finish(float *sum, float *lengths)
    {
#pragma unroll
        for (int k = 4; k < SUMS; k++)
            sum[k] -= sum[(k - 4) ^ 2];
#pragma unroll
        for (int j = 0; j < PAIRS; j++) {
            lengths[PAIRS - 1 - j] = magnitude(sum[4 * j], sum[4 * j + 1]);
            lengths[PAIRS + j] = magnitude(sum[4 * j + 2], sum[4 * j + 3]);
        }
    }
};

/* One thread's sums for its few sights. The `team` threads that share them take turns at groups
 * of elements, which keeps the GPU full when there are few sights. */
template <typename Method> struct sums {
    Method method[Method::SIGHTS];
    float part[Method::SIGHTS][Method::SUMS] = {};

    /* Used once a stage, so not worth registers. */
    static __device__ float &total(int i, int k)
    {
        __shared__ float totals[Method::SIGHTS][Method::SUMS][TUNED_BLOCK];
        return totals[i][k][threadIdx.x];
    }

    template <typename Step> __device__ void for_each_sum(Step step)
    {
#pragma unroll
        for (int i = 0; i < Method::SIGHTS; i++)
#pragma unroll
            for (int k = 0; k < Method::SUMS; k++)
                step(total(i, k), part[i][k]);
    }

    __device__ sums()
    {
        for_each_sum([](float &total, float &) { total = 0; });
    }

    __device__ void add_stage(const element *stage, unsigned count, unsigned team)
    {
        const unsigned member = threadIdx.x & (team - 1), whole = count - count % Method::GROUP;
#pragma unroll 1
        for (const element *group = stage + member * Method::GROUP; group < stage + whole;
             group += team * Method::GROUP) {
#pragma unroll
            for (int e = 0; e < Method::GROUP; e += Method::AT_ONCE)
#pragma unroll
                for (int i = 0; i < Method::SIGHTS; i++)
                    method[i].add_from_group(group, e, part[i]);
        }
#pragma unroll 1
        for (unsigned e = whole + member; e < count; e += team)
#pragma unroll
            for (int i = 0; i < Method::SIGHTS; i++)
                method[i].add(stage[e], part[i]);
        for_each_sum([](float &total, float &part) { carry(total, part); });
    }

    /* Leaves the team's whole sums in `part`. */
    __device__ void join(unsigned team)
    {
        for_each_sum([](float &total, float &part) { part = total; });
#pragma unroll 1
        for (unsigned distance = 1; distance < team; distance *= 2)
            for_each_sum(
                [=](float &, float &part) { part += __shfl_xor_sync(~0U, part, distance); });
    }
};

/* The sights of a tile that are above the horizon, packed so that whole warps can rest. */
template <int SIZE> struct sight_list {
    ray rays[SIZE];
    unsigned places[SIZE]; /* in the tile */
    unsigned count;

    __device__ void gather(const job &job, uint64_t station, uint64_t first_sight, unsigned tile)
    {
        if (threadIdx.x == 0)
            count = 0;
        __syncthreads();
        for (unsigned place = threadIdx.x; place < tile; place += TUNED_BLOCK) {
            const uint64_t sight = first_sight + place, time = sight / job.obs.sources;
            if (time >= job.obs.times)
                break;
            const direction s = direction_of(&job, station, time, sight % job.obs.sources);
            if (s.z < 0) {
                store_zeros(&job, sight, station);
                continue;
            }
            const unsigned slot = atomicAdd(&count, 1);
            rays[slot] = ray_of(&job, station, time, s);
            places[slot] = place;
        }
        __syncthreads();
    }
};

/* Neighbouring blocks take neighbouring stations, so that their stores merge in the L2 cache. The
 * last ones go from large stations to small, so that the multiprocessors finish together. */
static __device__ bool find_task(const job &job, uint64_t &station, uint64_t &tile)
{
    const uint64_t block = block_number(), early_blocks = job.early_tiles * job.obs.stations;
    if (block < early_blocks) {
        tile = block / job.obs.stations;
        station = block % job.obs.stations;
        return true;
    }
    const uint64_t rank = (block - early_blocks) / job.late_tiles;
    if (rank >= job.obs.stations)
        return false;
    tile = job.early_tiles + (block - early_blocks) % job.late_tiles;
    station = job.by_size[rank];
    return true;
}

template <typename Method> static __device__ void sum_tile(const job &job)
{
    constexpr int SIGHTS = Method::SIGHTS, STAGE = STAGE_GROUPS * Method::GROUP;
    __shared__ element stage[STAGE];
    __shared__ sight_list<TUNED_BLOCK * SIGHTS> list;

    const unsigned team = 1U << job.team_bits, tile = TUNED_BLOCK * SIGHTS >> job.team_bits;
    uint64_t station, tile_number;
    if (!find_task(job, station, tile_number))
        return;
    const uint64_t first_sight = tile_number * tile;
    list.gather(job, station, first_sight, tile);
    const unsigned listed = list.count;
    if (listed == 0)
        return;

    /* Warps are rotated, so that the resting ones do not all belong to one scheduler. */
    const unsigned thread = (threadIdx.x + 32 * blockIdx.x) % TUNED_BLOCK;
    const unsigned slot = (thread >> job.team_bits) * SIGHTS;
    const bool warp_works = ((thread & ~31U) >> job.team_bits) * SIGHTS < listed;
    const uint64_t first = job.obs.first[station], elements = job.obs.first[station + 1] - first;
    const float weight = 1 / (float)elements;

    for (uint64_t channel = 0; channel < job.obs.channels; channel += Method::CHANNELS) {
        sums<Method> sum;
#pragma unroll
        for (int i = 0; i < SIGHTS; i++)
            sum.method[i].aim(job, list.rays[min(slot + i, listed - 1)], channel);
        for (uint64_t start = 0; start < elements; start += STAGE) {
            const unsigned count = min(elements - start, (uint64_t)STAGE);
            Method::stage(stage, job.elements + first + start, count);
            if (warp_works)
                sum.add_stage(stage, count, team);
        }
        sum.join(team);
#pragma unroll
        for (int i = 0; i < SIGHTS; i++) {
            if (slot + i >= listed || (thread & (team - 1)) != 0)
                break;
            float *gains = gain_at(&job, first_sight + list.places[slot + i], channel, station);
            float lengths[Method::CHANNELS];
            Method::finish(sum.part[i], lengths);
#pragma unroll
            for (int j = 0; j < Method::CHANNELS; j++)
                if (channel + j < job.obs.channels)
                    gains[j * job.obs.stations] = weight * lengths[j];
        }
    }
}

#define TUNED_KERNEL(pairs, Method)                                                                \
    extern "C" __global__ void __launch_bounds__(TUNED_BLOCK, Method::RESIDENT_BLOCKS)             \
        tuned_##pairs(const job job)                                                               \
    {                                                                                              \
        sum_tile<Method>(job);                                                                     \
    }

TUNED_KERNEL(0, one_channel)
TUNED_KERNEL(2, band<2>)
TUNED_KERNEL(3, band<3>)
TUNED_KERNEL(4, band<4>)
TUNED_KERNEL(5, band<5>)
TUNED_KERNEL(6, band<6>)
TUNED_KERNEL(7, band<7>)
TUNED_KERNEL(8, band<8>)
