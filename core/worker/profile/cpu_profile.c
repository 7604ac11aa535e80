#include "worker/profile/cpu_profile.h"

#include "protocol/metrics.h"
#include "spec/workload_spec.h"
#include "util/clock.h"
#include "util/stats.h"
#include "worker/device/cpu/cpu_state.h"
#include "worker/device/cpu/threads.h"
#include "worker/device/cpu/usage.h"
#include "worker/problem/buffers.h"
#include "worker/profile/core_model.h"
#include "worker/profile/perf_control.h"
#include "worker/profile/summary.h"

#include <errno.h>
#include <omp.h>
#include <stdlib.h>
#include <string.h>

#define TRACING_SECONDS 0.08
#define SAMPLING_SECONDS 0.15
#define EXPERIMENT_SECONDS 0.02
#define PERF_SECONDS 1.0
#define BATCH_SECONDS 1e-3
/* Calls that differ from the measured one by more than this factor are not the same work. */
#define MOST_DRIFT 2.0
/* What threads lose to each other changes with where a hypervisor puts their cores. */
#define MOST_DRIFT_OF_THREADS 6.0
/* Of the time. A thread that waits longer for its core looks like one with more work. */
#define MOST_DELAY 0.15
#define WORTH_AN_EXPERIMENT 0.15

enum {
    TRACING_TICKS = 60,
    SAMPLING_TICKS = 320,
    FEWEST_TICKS = 30,
    MOST_TIMES = 64
};

struct calls {
    struct problem *problem;
    bool is_hot;
    double measured_seconds;
    struct perf_control perf; /* all zero unless perf is watching */
    enum recording_mode mode;
    unsigned runs; /* of the engine, in a batch */
    /* Of the last series. */
    double median_seconds, count, page_faults;
    double delay; /* the share of the sampling for which a thread has waited for its core */
};

static bool run_batch(void *context)
{
    struct calls *calls = context;
    const long faults = page_faults_now();
    bool fine = true;
    perf_switch(&calls->perf, true);
    recording_set_mode(calls->mode);
    for (unsigned i = 0; fine && i < calls->runs; i++)
        fine = problem_run(calls->problem);
    recording_set_mode(RECORD_NOTHING);
    perf_switch(&calls->perf, false);
    calls->page_faults += (double)(page_faults_now() - faults);
    return fine;
}

/* A hot call is repeated at once, by the engine itself if it can do that. */
static bool time_batch(struct calls *calls, const struct spans *evicted, double *seconds)
{
    struct problem *problem = calls->problem;
    const double measured = calls->measured_seconds;
    const bool is_batched = calls->is_hot && !buffers_need_restoring(problem) && measured > 0;
    const unsigned repeats = is_batched ? (unsigned)fmin(ceil(BATCH_SECONDS / measured), 1e6) : 1;
    unsigned *own_repeats = &problem->instance->repeats;
    const struct timed_work work = {.call = run_batch,
                                    .context = calls,
                                    .repeats = 1,
                                    .evict = evicted->items,
                                    .evict_count = evicted->count,
                                    .footprint = &problem->instance->footprint};
    if (!buffers_restore(problem))
        return false;
    struct timing timing = {0};
    calls->runs = *own_repeats ? 1 : repeats;
    *own_repeats = *own_repeats ? repeats : 0;
    const bool fine = problem->device->time(&work, &timing);
    *own_repeats = *own_repeats > 0;
    calls->count += repeats;
    *seconds = timing.seconds / repeats;
    return fine;
}

/* At least one call, and then more until the time is up or the mode has that many ticks. */
static bool make_calls(struct calls *calls, enum recording_mode mode, double seconds, int ticks)
{
    calls->mode = mode;
    calls->count = calls->page_faults = 0;
    const struct spans evicted =
        calls->is_hot ? (struct spans){0} : buffers_spans(calls->problem, false);
    double times[MOST_TIMES];
    size_t count = 0;
    bool fine = true;
    const double end = seconds_now() + seconds;
    do
        fine = time_batch(calls, &evicted, &times[count++ % MOST_TIMES]);
    while (fine && seconds_now() < end && (!ticks || recording_ticks(mode) < ticks));
    calls->median_seconds = fine ? median_of(times, count < MOST_TIMES ? count : MOST_TIMES) : NAN;
    free(evicted.items);
    return fine;
}

bool show_to_perf(struct problem *problem, const struct case_request *request, double call_seconds)
{
    struct calls calls = {problem, .is_hot = request->hot, .measured_seconds = call_seconds};
    if (!perf_control_open(&calls.perf))
        return problem_stop(problem, STATUS_ERROR, "cannot reach perf: %s", strerror(errno));
    const bool fine = make_calls(&calls, RECORD_NOTHING, PERF_SECONDS, 0);
    perf_control_close(&calls.perf);
    return fine;
}

static bool try_without_denormals(struct calls *calls, struct blame *blame)
{
    struct instance *instance = calls->problem->instance;
    const unsigned own_mode = instance->denormal_mode;
    if (!make_calls(calls, RECORD_NOTHING, EXPERIMENT_SECONDS, 0))
        return false;
    const double as_it_is = fmin(calls->median_seconds, blame->call.seconds);
    instance->denormal_mode = FLUSH_DENORMAL_RESULTS | FLUSH_DENORMAL_INPUTS;
    problem_restore_threads(calls->problem);
    const bool fine = make_calls(calls, RECORD_NOTHING, EXPERIMENT_SECONDS, 0);
    instance->denormal_mode = own_mode;
    problem_restore_threads(calls->problem);
    confirm_suspicion(blame, CAUSE_DENORMALS, 1 - calls->median_seconds / as_it_is);
    return fine;
}

/* Without contention, each busy thread would be as fast as one alone. */
static bool try_one_thread(struct calls *calls, struct blame *blame)
{
    struct problem *problem = calls->problem;
    struct variant_choice alone = problem->instance->choice;
    alone.threads = 1;
    problem_release(problem);
    /* This also holds for a region that names its own number of threads. */
    const int levels = omp_get_max_active_levels();
    omp_set_max_active_levels(0);
    const bool fine = problem_choose(problem, &alone) && problem_prepare(problem) &&
                      make_calls(calls, RECORD_NOTHING, EXPERIMENT_SECONDS, 0);
    omp_set_max_active_levels(levels);
    if (!fine)
        return false;
    const double threads = fmax(1, fmin(blame->busy_threads, blame->call.threads));
    confirm_suspicion(blame, CAUSE_CONTENTION,
                      1 - calls->median_seconds / threads / blame->call.seconds);
    return true;
}

static struct call_facts facts_of(const struct calls *calls)
{
    const perflab_case *c = &calls->problem->c;
    /* With AVX-512, compilers choose between 32 and 64 bytes. */
    static const double vector_bytes[] = {
        [PERFLAB_PORTABLE] = 16, [PERFLAB_AVX2] = 32, [PERFLAB_AVX512] = 45};
    return (struct call_facts){.seconds = calls->measured_seconds,
                               .clock_hz = measure_clock_hz(),
                               .flops = c->executed_ops,
                               .bytes = c->bytes,
                               .threads = c->threads,
                               .is_hot = calls->is_hot,
                               .vector_bytes = vector_bytes[c->simd]};
}

/* Tracing comes first, and so also warms the variant up. */
static bool record(struct calls *calls, struct recording *recording)
{
    struct problem *problem = calls->problem;
    threads_settle();
    if (!recording_open())
        return problem_stop(problem, STATUS_SKIPPED, "the sampling timer could not be created: %s",
                            strerror(errno));
    bool fine = can_decode() ? make_calls(calls, RECORD_TRACES, TRACING_SECONDS, TRACING_TICKS)
                             : make_calls(calls, RECORD_NOTHING, 0, 0);
    const struct delays delays = delays_now(problem->c.threads);
    const double start = seconds_now();
    fine = fine && make_calls(calls, RECORD_SAMPLES, SAMPLING_SECONDS, SAMPLING_TICKS);
    calls->delay = delays_worst_since(&delays, problem->c.threads) / (seconds_now() - start);
    free(delays.items);
    *recording = recording_close();
    const double drift = calls->median_seconds / calls->measured_seconds;
    const char *doubt =
        recording_ticks(RECORD_SAMPLES) < FEWEST_TICKS
            ? "its calls are too short to be sampled; try cache = hot"
        : fmax(drift, 1 / drift) > (problem->c.threads > 1 ? MOST_DRIFT_OF_THREADS : MOST_DRIFT)
            ? "its calls ran at a different speed while they were profiled"
            : NULL;
    return fine && (!doubt || problem_stop(problem, STATUS_SKIPPED, "%s", doubt));
}

bool profile_on_cpu(struct problem *problem, const struct case_request *request, json_t *figures)
{
    struct calls calls = {problem, .is_hot = request->hot,
                          .measured_seconds = request->perturbation.call_seconds};
    struct recording recording = {0};
    if (!record(&calls, &recording))
        return false;
    const struct variant_spec *spec = is_plugins_variant(problem) ? NULL : problem->c.variant->data;
    struct symbols *symbols = symbols_open(problem->loaded->handle ? problem->loaded->path : NULL,
                                           spec ? spec->place.file : NULL);
    if (!symbols)
        return problem_stop(problem, STATUS_SKIPPED, "libdw (part of elfutils) is not installed");
    put_metric(figures, METRIC_PAGE_FAULTS, round(calls.page_faults / calls.count));
    const struct call_facts call = facts_of(&calls);
    struct blame blame = blame_of(&recording, symbols, &call);
    const bool is_disturbed = blame.working_threads > 1 && calls.delay > MOST_DELAY;
    const bool fine = (!is_disturbed || problem_stop(problem, STATUS_SKIPPED,
                                                     "other programs were using its cores")) &&
                      (suspected_share(&blame, CAUSE_DENORMALS) < WORTH_AN_EXPERIMENT ||
                       try_without_denormals(&calls, &blame)) &&
                      (suspected_share(&blame, CAUSE_CONTENTION) < WORTH_AN_EXPERIMENT ||
                       try_one_thread(&calls, &blame));
    if (fine)
        put_summary(&blame, figures);
    blame_free(&blame);
    return fine;
}
