/* Timing on the GPU, and the checks that need its gate. */
#include "worker/device/cuda/cuda_private.h"

#include "util/clock.h"
#include "worker/device/support.h"

#include <math.h>

extern const unsigned char support_kernels_fatbin[];

/* The gate kernel gives up after this long, so a call that waits for the device cannot deadlock. */
#define GATE_LIMIT_SECONDS 0.1
#define OFF_STREAM_WAIT_SECONDS 1e-3
/* Longer than the turn that the driver gives each process. */
#define WATCH_SECONDS 6e-3
/* An idle device answers in less than this. */
#define IDLE_ANSWER_SECONDS 50e-6
/* The least differences that show work on another stream: between two waits of the host's, and
 * between two times of a call. */
#define LEAST_WAIT_SECONDS 3e-6
#define LEAST_GAIN_SECONDS 2e-6
#define LEAST_GAIN_SHARE 0.1

enum {
    /* One difference may be the host's doing, so each of this many must show it. */
    ATTEMPTS = 5
};

static struct {
    const struct gpu_extension *gpu;
    struct module *kernels;
    cudaStream_t side_stream;
    cudaEvent_t start, stop, all_done;
    /* The driver's, with cuCtxWaitEvent and cuCtxRecordEvent; NULL if it lacks those. */
    void *context;
    int (*hold_context)(void *context, cudaEvent_t event);
    int (*record_context)(void *context, cudaEvent_t event);
    struct gate *gate;
    unsigned long long *sum, *sum_on_host;
} timer;

static bool ok(cudaError_t status)
{
    return cuda_ok(status, "on the GPU");
}

/* A thread that has slept would be slow in what it does next. */
static void spin(double seconds)
{
    for (const double start = seconds_now(); seconds_now() - start < seconds;)
        continue;
}

static bool close_gate(void)
{
    *timer.gate = (struct gate){0};
    const struct gate_arguments arguments = {timer.gate, (long long)(1e9 * GATE_LIMIT_SECONDS)};
    const perflab_grid grid = perflab_cover(1, 1);
    return module_launch(timer.kernels, "hold_gate", &grid, &arguments, timer.gpu->stream) ==
           LAUNCH_OK;
}

static bool checksum_on(cudaStream_t stream, const struct span *spans, size_t count, uint64_t *sum)
{
    const perflab_grid grid = {.blocks = {4 * (uint64_t)timer.gpu->facts.multiprocessors},
                               .threads = {256}};
    bool fine = ok(cudaMemsetAsync(timer.sum, 0, sizeof *timer.sum, stream));
    for (size_t i = 0; fine && i < count; i++) {
        const struct checksum_arguments arguments = {spans[i].data, spans[i].bytes, timer.sum};
        fine = module_launch(timer.kernels, "add_checksum", &grid, &arguments, stream) == LAUNCH_OK;
    }
    fine = fine &&
           ok(cudaMemcpyAsync(timer.sum_on_host, timer.sum, sizeof *timer.sum, cudaMemcpyDefault,
                              stream)) &&
           ok(cudaStreamSynchronize(stream));
    *sum = *timer.sum_on_host;
    return fine;
}

bool timing_checksum(const void *memory, size_t bytes, uint64_t *sum)
{
    return checksum_on(timer.gpu->stream, &(struct span){(void *)memory, bytes}, 1, sum);
}

bool timing_start(const struct gpu_extension *gpu)
{
    timer.gpu = gpu;
    int (*get_context)(void **) = driver_function("cuCtxGetCurrent");
    timer.hold_context = driver_function("cuCtxWaitEvent");
    timer.record_context = driver_function("cuCtxRecordEvent");
    if (timer.hold_context && timer.record_context)
        get_context(&timer.context);
    if (!(timer.kernels = module_load(support_kernels_fatbin)) ||
        !ok(cudaStreamCreateWithFlags(&timer.side_stream, cudaStreamNonBlocking)) ||
        !ok(cudaEventCreate(&timer.start)) || !ok(cudaEventCreate(&timer.stop)) ||
        !ok(cudaEventCreateWithFlags(&timer.all_done, cudaEventDisableTiming)) ||
        !ok(cudaHostAlloc((void **)&timer.gate, sizeof *timer.gate, cudaHostAllocMapped)) ||
        !ok(cudaMallocHost((void **)&timer.sum_on_host, sizeof *timer.sum)) ||
        !ok(cudaMalloc((void **)&timer.sum, sizeof *timer.sum)) || !cache_start(gpu, timer.kernels))
        return false;
    /* A kernel's first launch may wait for the device, so neither may be behind the gate. */
    uint64_t unused = 0;
    if (!timing_checksum(timer.sum, 0, &unused) || !close_gate())
        return false;
    timer.gate->open = 1;
    return ok(cudaDeviceSynchronize());
}

static bool finish_timing(bool queued, bool gated, struct timing *timing)
{
    timer.gate->open = 1;
    float milliseconds = 0;
    if (!queued || !ok(cudaDeviceSynchronize()) ||
        !ok(cudaEventElapsedTime(&milliseconds, timer.start, timer.stop)))
        return false;
    timing->seconds = 1e-3 * milliseconds;
    if (gated) {
        timing->gate_expired = timer.gate->expired;
        timing->clock_hz = 1e9 * (double)timer.gate->cycles / (double)timer.gate->nanoseconds;
    }
    return true;
}

static bool start_clock(bool holds_all_streams)
{
    return ok(cudaEventRecord(timer.start, timer.gpu->stream)) &&
           (!holds_all_streams || !timer.context ||
            ok((cudaError_t)timer.hold_context(timer.context, timer.start)));
}

/* The gate opens `hold_seconds` after the work is queued. */
static bool time_with_events(const struct timed_work *work, double hold_seconds,
                             struct timing *timing)
{
    cudaStream_t stream = timer.gpu->stream;
    const bool gated = work->mode == TIMING_GATED;
    bool queued = (!gated || close_gate()) && start_clock(work->holds_all_streams);
    const double start = seconds_now();
    queued = queued && call_repeatedly(work);
    const double enqueue_seconds = seconds_now() - start;
    queued = queued && ok(cudaEventRecord(timer.stop, stream));
    spin(hold_seconds);
    const bool fine = finish_timing(queued, gated, timing);
    timing->enqueue_seconds = gated ? enqueue_seconds : 0;
    return fine;
}

bool timing_time(const struct timed_work *work, struct timing *timing)
{
    *timing = (struct timing){0};
    if (work->evict_count && !cache_flush(work->written_share))
        return false;
    const bool needs_host =
        work->mode == TIMING_WALL || (work->holds_all_streams && !timer.context);
    return needs_host ? time_on_host(work, cuda_wait, timing) : time_with_events(work, 0, timing);
}

/* Catches work on the outputs, however short: nothing that is ordered on the stream can write while
 * the gate holds. */
static bool writes_past_gate(const struct timed_work *work, const struct span *outputs,
                             size_t count, bool *found)
{
    uint64_t before = 0;
    uint64_t after = 0;
    bool fine = ok(cudaDeviceSynchronize()) &&
                checksum_on(timer.side_stream, outputs, count, &before) && close_gate() &&
                work->call(work->context);
    sleep_seconds(OFF_STREAM_WAIT_SECONDS);
    fine = fine && checksum_on(timer.side_stream, outputs, count, &after);
    timer.gate->open = 1;
    fine = fine && ok(cudaDeviceSynchronize());
    *found = fine && !timer.gate->expired && before != after;
    return fine;
}

static bool restore(const struct timed_work *work)
{
    return work->restore(work->context) && ok(cudaDeviceSynchronize());
}

/* Makes a call, and times the wait for the device that begins `pause` after the stream's end. */
static bool time_rest_of_device(const struct timed_work *work, double pause, double *shortest)
{
    if (!restore(work) || !work->call(work->context) ||
        !ok(cudaEventRecord(timer.stop, timer.gpu->stream)) ||
        !ok(cudaEventSynchronize(timer.stop)))
        return false;
    spin(pause);
    const double start = seconds_now();
    const bool fine = ok(cudaDeviceSynchronize());
    *shortest = fmin(*shortest, seconds_now() - start);
    return fine;
}

/* Catches work that is not joined. A short wait may be the driver's own, which a pause does not
 * shorten. */
static bool outlasts_stream(const struct timed_work *work, bool *found)
{
    double at_once = INFINITY, later = INFINITY;
    *found = true;
    for (int attempt = 0; *found && attempt < ATTEMPTS; attempt++) {
        if (!time_rest_of_device(work, 0, &at_once))
            return false;
        const bool is_short = at_once > LEAST_WAIT_SECONDS && at_once < IDLE_ANSWER_SECONDS;
        if (is_short && !time_rest_of_device(work, IDLE_ANSWER_SECONDS, &later))
            return false;
        *found = at_once > fmin(IDLE_ANSWER_SECONDS, later + LEAST_WAIT_SECONDS);
    }
    return true;
}

/* Times a call with every stream behind the gate, and until every stream has ended. A driver for
 * CUDA 12.4 or older cannot do that, so only the timed stream counts. */
static bool time_all_streams(const struct timed_work *work, struct timing *timing)
{
    if (!timer.context)
        return time_with_events(work, 0, timing);
    cudaStream_t stream = timer.gpu->stream;
    const bool queued = close_gate() && start_clock(true) && call_repeatedly(work) &&
                        ok((cudaError_t)timer.record_context(timer.context, timer.all_done)) &&
                        ok(cudaStreamWaitEvent(stream, timer.all_done, 0)) &&
                        ok(cudaEventRecord(timer.stop, stream));
    return finish_timing(queued, true, timing);
}

/* Catches work that is not forked from the stream. That runs while the gate holds, so a long hold
 * takes it off the clock; and a call that waits for it stalls once every stream is held. */
static bool runs_beside_stream(const struct timed_work *work, bool *found)
{
    struct timed_work one = *work;
    one.repeats = 1;
    one.mode = TIMING_GATED;
    double whole = INFINITY;
    *found = true;
    for (int attempt = 0; *found && attempt < ATTEMPTS; attempt++) {
        struct timing all = {0}, held = {0};
        if (!restore(work) || !time_all_streams(&one, &all) || !restore(work) ||
            !time_with_events(&one, OFF_STREAM_WAIT_SECONDS, &held))
            return false;
        whole = fmin(whole, all.seconds);
        *found = !held.gate_expired &&
                 (all.gate_expired ||
                  whole - held.seconds > LEAST_GAIN_SECONDS + LEAST_GAIN_SHARE * whole);
    }
    return true;
}

bool timing_finds_off_stream_work(const struct timed_work *work, const struct span *outputs,
                                  size_t output_count, bool *found)
{
    /* JAX's callbacks on the host would pass for work that outlasts the stream. */
    if (work->holds_all_streams) {
        *found = !timer.context;
        return true;
    }
    const double start = seconds_now();
    if (!writes_past_gate(work, outputs, output_count, found))
        return false;
    /* A head start is no large share of a long call, and one that waits for the gate has none. */
    const bool is_short = seconds_now() - start < GATE_LIMIT_SECONDS / 10;
    return (*found || outlasts_stream(work, found)) &&
           (*found || !is_short || runs_beside_stream(work, found));
}

double timing_lost_share(void)
{
    const struct watch_arguments arguments = {(long long)(1e9 * WATCH_SECONDS), timer.sum_on_host};
    const perflab_grid grid = perflab_cover(1, 1);
    if (module_launch(timer.kernels, "watch_for_gaps", &grid, &arguments, timer.gpu->stream) !=
            LAUNCH_OK ||
        !ok(cudaDeviceSynchronize()))
        return 0;
    return 1e-9 * (double)*timer.sum_on_host / WATCH_SECONDS;
}
