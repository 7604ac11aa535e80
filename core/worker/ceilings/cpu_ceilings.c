/* The CPU's ceilings. docs/ceilings.md gives the method. */
#include "worker/ceilings/ceilings.h"

#include "util/clock.h"
#include "util/memory.h"
#include "worker/ceilings/best_rates.h"
#include "worker/ceilings/cpu_kernels.h"

#include <math.h>
#include <omp.h>
#include <stdlib.h>

#define LEAST_MEMORY_BYTES (512 * MIB)
/* Short enough to fit in one of the scheduler's time slices on a busy machine. */
#define MEMORY_TRIAL_SECONDS 2e-3
#define CORE_TRIAL_SECONDS 0.4e-3
/* On an overloaded machine the threads wait for each other; no round starts after this long. */
#define PATIENCE_SECONDS 3.0

enum {
    ROUNDS = 8,
    TRIALS_PER_ROUND = 3,
    /* Arrays under this many times the caches are evicted before each trial. */
    CACHE_MULTIPLE = 4,
    /* Between two looks at the clock: long enough to hide it, short beside a trial. */
    STEP_TURNS = 4096,
    MEMORY_STEP_BYTES = 1 << 18,
    CACHE_STEP_BYTES = 1 << 21,
    PAGE_BYTES = 4096,
    /* Between two arrays, so that loads from one do not seem to depend on stores to the other. */
    SKEW_BYTES = PAGE_BYTES / 2
};

/* One thread's two arrays. All memory trials share the cursor, so none meets what is cached. */
struct slice {
    char *first;
    char *second;
    size_t bytes, cursor;
};

struct cpu_probe {
    int threads;
    struct span memory;
    bool cramped;
    struct slice *slices;
    struct roofs roofs;
};

struct trial {
    /* Does a little work and returns how much. */
    double (*step)(const struct trial *trial, struct slice *slice);
    double seconds;
    size_t most_steps; /* 0 for no limit */
    double (*peak)(int turns);
    const struct cpu_kernels *kernels;
    enum mix mix;
    size_t bytes; /* of each array, in a cache trial */

    const struct cpu_probe *probe;
    double rate;
};

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static double step_peak(const struct trial *trial, struct slice *slice)
{
    (void)slice;
    return trial->peak(STEP_TURNS);
}

static double step_memory(const struct trial *trial, struct slice *slice)
{
    const size_t at = slice->cursor, bytes = smaller(MEMORY_STEP_BYTES, slice->bytes - at);
    slice->cursor = (at + bytes) % slice->bytes;
    return trial->kernels->traffic(trial->mix, slice->first + at, slice->second + at, bytes, 1);
}

static double step_cache(const struct trial *trial, struct slice *slice)
{
    char *second = slice->first + trial->bytes + SKEW_BYTES;
    return trial->kernels->traffic(trial->mix, slice->first, second, trial->bytes,
                                   1 + CACHE_STEP_BYTES / trial->bytes);
}

/* Each thread works for the trial's time, not on an equal share, so that a slow core does not
 * hold back the others. The rate is all their work over the first start to the last end. */
static bool run_trial(void *context)
{
    struct trial *trial = context;
    double work = 0, first_start = INFINITY, last_end = 0;
#pragma omp parallel reduction(+ : work) reduction(min : first_start) reduction(max : last_end)
    {
        struct slice *slice = &trial->probe->slices[omp_get_thread_num()];
        if (trial->step != step_memory)
            trial->step(trial, slice); /* fills the cache, or wakes the vector unit */
#pragma omp barrier
        size_t steps = 0;
        first_start = seconds_now();
        do {
            work += trial->step(trial, slice);
            last_end = seconds_now();
        } while (last_end < first_start + trial->seconds && ++steps != trial->most_steps);
    }
    trial->rate = work / (last_end - first_start);
    return true;
}

static double rate_of(const struct cpu_probe *probe, struct trial trial)
{
    trial.probe = probe;
    run_trial(&trial);
    return trial.rate;
}

static void probe_peaks(struct cpu_probe *probe, const struct cpu_kernels *kernels)
{
    struct trial trial = {.step = step_peak, .seconds = CORE_TRIAL_SECONDS, .peak = kernels->f32};
    raise_roof(&probe->roofs.ops[UNIT_F32], rate_of(probe, trial));
    trial.peak = kernels->f64;
    raise_roof(&probe->roofs.ops[UNIT_F64], rate_of(probe, trial));
    trial.peak = kernels->i32;
    raise_roof(&probe->roofs.ops[UNIT_I32], rate_of(probe, trial));
}

/* With arrays that the caches could hold: one pass over them, from cold. */
static double cramped_rate(const struct cpu_probe *probe, struct trial trial)
{
    trial.probe = probe;
    trial.most_steps = 1 + (probe->slices[0].bytes - 1) / MEMORY_STEP_BYTES;
    const struct timed_work work = {.call = run_trial,
                                    .context = &trial,
                                    .repeats = 1,
                                    .mode = TIMING_WALL,
                                    .evict = &probe->memory,
                                    .evict_count = 1};
    struct timing timing;
    return device_cpu()->time(&work, &timing) ? trial.rate : 0;
}

static void probe_memory(struct cpu_probe *probe, const struct cpu_kernels *kernels)
{
    static const struct {
        enum mix mix;
        bool is_copy;
        bool leaves_writes; /* in the caches, for the next trial to pay for */
    } mixes[] = {
        {MIX_READ, false, false},
        {MIX_READ_AHEAD, false, false},
        {MIX_STREAM_COPY, true, false},
        {MIX_STREAM_COPY_AHEAD, true, false},
        {MIX_STREAM_WRITE, false, false},
        {MIX_COPY, true, true},
        /* After the copy, so that they inherit as many writes as they leave. */
        {MIX_UPDATE, false, true},
        {MIX_UPDATE_AHEAD, false, true},
    };
    for (size_t i = 0; i < COUNT_OF(mixes); i++) {
        if (probe->cramped && mixes[i].leaves_writes)
            continue;
        const struct trial trial = {.step = step_memory,
                                    .seconds = MEMORY_TRIAL_SECONDS,
                                    .kernels = kernels,
                                    .mix = mixes[i].mix};
        for (int repeat = 0; repeat < TRIALS_PER_ROUND; repeat++) {
            const double rate = probe->cramped ? cramped_rate(probe, trial) : rate_of(probe, trial);
            raise_roof(&probe->roofs.memory, rate);
            if (mixes[i].is_copy)
                raise_roof(&probe->roofs.copy, rate);
        }
    }
}

static void probe_caches(struct cpu_probe *probe, const struct cpu_kernels *kernels)
{
    uint64_t inner = 0;
    for (int level = 0; level < CACHE_LEVELS; level++) {
        struct cache_roof *cache = &probe->roofs.caches[level];
        if (cache->bytes == 0)
            continue;
        /* Well inside this level, and as far beyond the inner one as that allows. */
        const size_t half = inner + cache->bytes / 2;
        const size_t all_threads = inner > 0 ? smaller(half, 4 * inner) : half;
        const size_t bytes = all_threads / probe->threads / 2 / PAGE_BYTES * PAGE_BYTES;
        inner = cache->bytes;
        if (bytes == 0 || bytes > probe->slices[0].bytes)
            continue;
        for (enum mix mix = MIX_READ; mix <= MIX_UPDATE; mix++)
            raise_roof(&cache->rate, rate_of(probe, (struct trial){.step = step_cache,
                                                                   .seconds = CORE_TRIAL_SECONDS,
                                                                   .kernels = kernels,
                                                                   .mix = mix,
                                                                   .bytes = bytes}));
    }
}

/* Each thread is the first to touch its own slice, which puts the pages on its NUMA node. */
static void share_out_memory(struct cpu_probe *probe)
{
    const size_t share = probe->memory.bytes / probe->threads / PAGE_BYTES * PAGE_BYTES;
    const size_t bytes = (share - PAGE_BYTES) / 2 / PAGE_BYTES * PAGE_BYTES;
#pragma omp parallel for schedule(static)
    for (int thread = 0; thread < probe->threads; thread++) {
        char *start = (char *)probe->memory.data + thread * share;
        probe->slices[thread] = (struct slice){start, start + bytes + SKEW_BYTES, bytes, 0};
        for (size_t i = 0; i < PAGE_BYTES / sizeof(float); i++)
            ((float *)start)[i] = 1.5F + sinf((float)i);
        for (size_t at = PAGE_BYTES; at < share; at += PAGE_BYTES)
            memcpy(start + at, start, PAGE_BYTES);
    }
}

static bool open_probe(struct cpu_probe *probe)
{
    uint64_t cached = 0;
    for (int level = 0; level < CACHE_LEVELS; level++) {
        probe->roofs.caches[level].bytes = threads_cache_bytes(level + 1, probe->threads);
        cached += probe->roofs.caches[level].bytes;
    }
    const size_t enough = CACHE_MULTIPLE * cached;
    probe->memory = take_memory(device_cpu(), (size_t)probe->threads * MIB,
                                enough < LEAST_MEMORY_BYTES ? LEAST_MEMORY_BYTES : enough + MIB);
    if (!probe->memory.data)
        return false;
    probe->cramped = probe->memory.bytes < enough;
    probe->slices = allocate_zeroed(probe->threads, sizeof *probe->slices);
    share_out_memory(probe);
    return true;
}

json_t *ceilings_of_cpu(int threads)
{
    struct cpu_probe probe = {.threads = threads};
    threads_use(threads);
    if (!open_probe(&probe))
        return NULL;
    const perflab_simd widest = threads_simd();
    const double deadline = seconds_now() + PATIENCE_SECONDS;
    for (int round = 0; round < ROUNDS && seconds_now() < deadline; round++) {
        for (int trial = 0; trial < TRIALS_PER_ROUND; trial++) {
            /* Narrower vectors can win, where a core slows its clock for the widest. */
            for (int simd = PERFLAB_PORTABLE; simd <= (int)widest; simd++)
                probe_peaks(&probe, cpu_kernels_for(simd));
            probe_caches(&probe, cpu_kernels_for(widest));
        }
        probe_memory(&probe, cpu_kernels_for(widest));
    }
    free(probe.slices);
    device_cpu()->release(probe.memory.data, probe.memory.bytes);
    return roofs_to_json(&probe.roofs, threads);
}
