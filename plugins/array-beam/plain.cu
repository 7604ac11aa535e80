/* gpu/reduce and gpu/direct: a library sine and cosine for every term. */
#include "fast.h"
#include "kernels.cuh"

constexpr unsigned STAGE = 256; /* elements between two carries */

struct phasor_sum {
    float2 total = {0, 0}, part = {0, 0};

    __device__ void add(wave q, element p)
    {
        float sine, cosine;
        sincosf(phase_of(q, p), &sine, &cosine);
        part.x += cosine;
        part.y += sine;
    }

    __device__ void settle()
    {
        carry(total.x, part.x);
        carry(total.y, part.y);
    }
};

/* False if the source is below the horizon. A row is sight * channels + channel. */
static __device__ bool find_wave(const job &job, uint64_t row, uint64_t station, wave &q)
{
    const uint64_t sight = row / job.obs.channels, time = sight / job.obs.sources;
    const direction s = direction_of(&job, station, time, sight % job.obs.sources);
    q = wave_of(&job, station, time, s, job.obs.frequencies[row % job.obs.channels], TURN);
    return s.z >= 0;
}

static __device__ uint64_t row_count(const job &job)
{
    return job.obs.times * job.obs.sources * job.obs.channels;
}

/* A block an output. */
extern "C" __global__ void __launch_bounds__(REDUCE_BLOCK) reduce(const job job)
{
    __shared__ float2 tree[REDUCE_BLOCK];
    const uint64_t output = block_number();
    const uint64_t row = output / job.obs.stations, station = output % job.obs.stations;
    if (row >= row_count(job))
        return;
    const uint64_t first = job.obs.first[station], end = job.obs.first[station + 1];
    phasor_sum sum;
    wave q;
    const bool up = find_wave(job, row, station, q);
    for (uint64_t start = first; up && start < end; start += STAGE * REDUCE_BLOCK) {
        const element *elements = job.elements + start;
        const unsigned count = min(end - start, (uint64_t)STAGE * REDUCE_BLOCK);
        for (unsigned e = threadIdx.x; e < count; e += REDUCE_BLOCK)
            sum.add(q, elements[e]);
        sum.settle();
    }
    tree[threadIdx.x] = sum.total;
    for (unsigned half = REDUCE_BLOCK / 2; half > 0; half /= 2) {
        __syncthreads();
        if (threadIdx.x < half) {
            tree[threadIdx.x].x += tree[threadIdx.x + half].x;
            tree[threadIdx.x].y += tree[threadIdx.x + half].y;
        }
    }
    if (threadIdx.x == 0)
        job.gains[output] = hypotf(tree[0].x, tree[0].y) / (end - first);
}

/* A thread an output. A block keeps to one station, so that its threads read the same elements. */
template <bool SHARED> static __device__ void direct(const job &job)
{
    __shared__ element stage[SHARED ? STAGE : 1];
    const uint64_t station = block_number() % job.obs.stations;
    const uint64_t row = block_number() / job.obs.stations * blockDim.x + threadIdx.x;
    const uint64_t first = job.obs.first[station], end = job.obs.first[station + 1];
    const bool inside = row < row_count(job);
    phasor_sum sum;
    wave q;
    const bool up = inside && find_wave(job, row, station, q);
    for (uint64_t start = first; start < end; start += STAGE) {
        const unsigned count = min(end - start, (uint64_t)STAGE);
        if (SHARED)
            stage_elements(stage, job.elements + start, count);
        const element *elements = SHARED ? stage : job.elements + start;
        for (unsigned e = 0; up && e < count; e++)
            sum.add(q, elements[e]);
        sum.settle();
    }
    if (inside)
        job.gains[row * job.obs.stations + station] =
            hypotf(sum.total.x, sum.total.y) / (end - first);
}

extern "C" __global__ void __launch_bounds__(1024) direct_global(const job job)
{
    direct<false>(job);
}

extern "C" __global__ void __launch_bounds__(1024) direct_shared(const job job)
{
    direct<true>(job);
}
