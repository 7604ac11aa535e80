/* The CPU variants. */
#include "fast.h"
#include "problem.h"
#include "simd.h"
#include "variants.h"

enum {
    TILE = 256,       /* the most sights that cpu/simd takes at a time */
    TASKS_TO_FILL = 8 /* for each thread */
};

/* Inside a parallel region. */
static void find_angles(const struct job *job)
{
#pragma omp for
    for (uint64_t i = 0; i < angle_count(&job->obs); i++)
        find_angle(job, i);
}

static float naive_gain(const struct job *job, uint64_t station, struct wave q)
{
    const uint64_t first = job->obs.first[station], end = job->obs.first[station + 1];
    double re = 0, im = 0;
    for (uint64_t e = first; e < end; e++) {
        const struct element p = job->elements[e];
        const float phase = q.x * p.x + q.y * p.y + q.z * p.z;
        re += cosf(phase);
        im += sinf(phase);
    }
    return (float)(sqrt(re * re + im * im) / (double)(end - first));
}

perflab_status naive_prepare(perflab_case *c, struct job *job)
{
    (void)job;
    c->executed_ops = c->items * PHASE_FLOPS; /* the sums and the library's work are in f64 */
    return PERFLAB_OK;
}

perflab_status naive_run(perflab_case *c, const struct job *job)
{
    (void)c;
    const struct observation *obs = &job->obs;
#pragma omp parallel
    {
        find_angles(job);
#pragma omp for collapse(2) schedule(dynamic, 16)
        for (uint64_t sight = 0; sight < obs->times * obs->sources; sight++) {
            for (uint64_t n = 0; n < obs->stations; n++) {
                const uint64_t t = sight / obs->sources;
                const struct direction s = direction_of(job, n, t, sight % obs->sources);
                for (uint64_t j = 0; j < obs->channels; j++) {
                    const struct wave q = wave_of(job, n, t, s, obs->frequencies[j], TURN);
                    *gain_at(job, sight, j, n) = s.z < 0 ? 0 : naive_gain(job, n, q);
                }
            }
        }
    }
    return PERFLAB_OK;
}

perflab_status simd_prepare(perflab_case *c, struct job *job)
{
    job->bands = ((const struct problem *)c->problem)->bands;
    const uint32_t pairs = job->bands.pairs;
    const double passes = (double)pass_count(job->obs.channels, pairs);
    c->executed_ops = c->items / (double)job->obs.channels * passes * simd_flops(pairs);
    return PERFLAB_OK;
}

static void add_ray(struct bundle *bundle, uint64_t sight, struct ray ray)
{
    const int lane = bundle->count++;
    bundle->sights[lane] = sight;
    bundle->base[0][lane] = ray.base.x;
    bundle->base[1][lane] = ray.base.y;
    bundle->base[2][lane] = ray.base.z;
    bundle->slope[0][lane] = ray.slope.x;
    bundle->slope[1][lane] = ray.slope.y;
    bundle->slope[2][lane] = ray.slope.z;
}

/* Packs the sights that are above the horizon into whole vectors. */
static void sum_tile(const struct job *job, const struct simd_kernel *kernel, uint64_t station,
                     uint64_t begin, uint64_t end)
{
    struct bundle bundle = {.station = station};
    for (uint64_t sight = begin; sight < end; sight++) {
        const uint64_t t = sight / job->obs.sources;
        const struct direction s = direction_of(job, station, t, sight % job->obs.sources);
        if (s.z < 0)
            store_zeros(job, sight, station);
        else
            add_ray(&bundle, sight, ray_of(job, station, t, s));
        if (bundle.count == kernel->lanes || (bundle.count > 0 && sight + 1 == end)) {
            kernel->sum(job, &bundle);
            bundle.count = 0;
        }
    }
}

/* The stations of a tile share cache lines of the output, so one thread takes them all, unless
 * that would leave others idle. */
static uint64_t tasks_at_a_time(const perflab_case *c, uint64_t tiles, uint64_t stations)
{
    return tiles < (uint64_t)c->threads * TASKS_TO_FILL ? 1 : stations;
}

perflab_status simd_run(perflab_case *c, const struct job *job)
{
    const struct simd_kernel *kernel = simd_kernel(c->simd);
    const uint64_t sights = job->obs.times * job->obs.sources, stations = job->obs.stations;
    uint64_t tile = TILE;
    while (tile > MAX_LANES && sights / tile < (uint64_t)c->threads * TASKS_TO_FILL)
        tile /= 2;
    const uint64_t tiles = (sights + tile - 1) / tile;
#pragma omp parallel
    {
        find_angles(job);
#pragma omp for schedule(dynamic, tasks_at_a_time(c, tiles, stations))
        for (uint64_t task = 0; task < tiles * stations; task++) {
            const uint64_t begin = task / stations * tile;
            sum_tile(job, kernel, task % stations, begin,
                     begin + tile < sights ? begin + tile : sights);
        }
    }
    return PERFLAB_OK;
}
