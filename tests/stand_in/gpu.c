/* A GPU for a worker to be linked with in the place of CUDA. Its memory is the host's, and its
 * clock adds up what launches claim. It tests all that lies above the device's table, and nothing
 * below. A variant allocates on it by mapping OWN_BYTES at OWN_ADDRESS.
 *
 * STAND_IN_COUNTERS  a JSON object of metrics; or denied, absent, crash or hang
 * STAND_IN_PINNABLE  the most bytes that can be pinned at a time, as under WSL2
 * STAND_IN_EXCLUSIVE a file to lock: one process at a time has the GPU
 * STAND_IN_EMULATE   see emulator.h
 * STAND_IN_SOURCE    text to emulate, in the place of a module that nvcc compiled
 * STAND_IN_SFU       the special-function ceiling
 * STAND_IN_LOG       a file that gets a line "PROCESS EVENT" for each time and each use of a tool
 */
#include "emulator.h"
#include "launch.h"

#include "protocol/metrics.h"
#include "util/json.h"
#include "worker/ceilings/ceilings.h"
#include "worker/device/backends.h"
#include "worker/device/cpu/footprint.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

#define EMPTY_LAUNCH_SECONDS 3e-6
#define OWN_ADDRESS ((void *)0x200000000000)

enum {
    MULTIPROCESSORS = 100,
    OWN_BYTES = 1 << 20
};

static struct {
    double clock;
    struct kernel_tally *kernels; /* while a call is being listed */
    bool is_captured;
    bool may_patch, may_sample;
} state;

static void note(const char *event)
{
    FILE *log = getenv("STAND_IN_LOG") ? fopen(getenv("STAND_IN_LOG"), "ae") : NULL;
    if (log) {
        fprintf(log, "%ld %s\n", (long)getpid(), event);
        fclose(log);
    }
}

static bool counters_are(const char *word)
{
    return text_equal(getenv("STAND_IN_COUNTERS"), word);
}

static bool time_calls(const struct timed_work *work, struct timing *timing)
{
    note("time");
    state.clock = EMPTY_LAUNCH_SECONDS;
    for (unsigned i = 0; i < work->repeats; i++)
        if (!work->call(work->context))
            return false;
    *timing = (struct timing){.seconds = state.clock, .clock_hz = 1e9};
    return true;
}

static enum launch_result launch_call(struct module *module, const char *name,
                                      const perflab_kernel_call *call, int spills_below)
{
    const bool is_emulated = is_emulating();
    static const struct stand_in_launch emulated = {.seconds = 0.01};
    const struct stand_in_launch *launch = is_emulated ? &emulated : call->arguments[0];
    if (spills_below && launch->spill_bytes >= spills_below) {
        device_fail("%s spills %d bytes a thread", name, launch->spill_bytes);
        return LAUNCH_SPILLS;
    }
    if (state.is_captured && launch->waits)
        return LAUNCH_FAILED;
    if (!state.is_captured && is_emulated && !emulate_launch((const char *)module, call))
        return LAUNCH_FAILED;
    if (!state.is_captured && !is_emulated)
        launch->work(launch->context);
    state.clock += launch->seconds;
    const struct kernel_facts facts = {.name = name,
                                       .grid = {(double)call->grid.blocks[0], 1, 1},
                                       .block = {call->grid.threads[0], 1, 1},
                                       .registers = 32,
                                       .spill_bytes =
                                           state.is_captured ? (double)launch->spill_bytes : NAN,
                                       .occupancy = 1,
                                       .occupancy_limit = "",
                                       .waves = (double)call->grid.blocks[0] / MULTIPROCESSORS};
    if (state.kernels)
        kernel_tally_add(state.kernels, facts, state.is_captured ? NAN : launch->seconds);
    return LAUNCH_OK;
}

static bool find_allocation(const void *address, struct span *found)
{
    *found = (struct span){OWN_ADDRESS, OWN_BYTES};
    return span_holds(*found, address) && is_mapped(*found);
}

static bool timeline(const struct timed_work *work, struct kernel_tally *kernels)
{
    state.kernels = kernels;
    kernels->list.is_known = work->call(work->context);
    state.kernels = NULL;
    return kernels->list.is_known;
}

static enum trace_result trace(const struct timed_work *work, size_t *operations,
                               struct kernel_tally *kernels)
{
    note("trace");
    state.is_captured = true;
    const bool fine = timeline(work, kernels);
    state.is_captured = false;
    *operations = kernels->list.count;
    return fine ? TRACE_COUNTED : TRACE_REFUSED;
}

static bool run_timeline(const struct timed_work *work, json_t *reply)
{
    struct kernel_tally kernels = {0};
    const bool fine = timeline(work, &kernels);
    if (fine)
        kernel_tally_put(&kernels, reply);
    kernel_tally_free(&kernels);
    return fine;
}

static bool open_timeline(const struct case_request *request)
{
    state.may_patch = request->may_patch;
    state.may_sample = request->may_sample;
    note("tool");
    return !counters_are("absent") || device_fail("the library was not found");
}

static bool open_counters(const struct case_request *request)
{
    return open_timeline(request) && (!counters_are("denied") || device_fail("they are forbidden"));
}

static bool count(const struct timed_work *work, json_t *reply)
{
    note(state.may_patch ? "count" : "count-unpatched");
    if (counters_are("crash"))
        raise(SIGKILL);
    if (counters_are("hang"))
        pause();
    const char *given = getenv("STAND_IN_COUNTERS");
    json_t *found = json_pack("{so}", "metrics", json_loads(given ? given : "{}", 0, NULL));
    adopt_metrics(reply, found);
    json_decref(found);
    return work->restore(work->context) && work->call(work->context);
}

/* STAND_IN_LINES is the reply. */
static bool locate(const struct timed_work *work, json_t *reply)
{
    note(!state.may_sample ? "locate-unsampled" : state.may_patch ? "locate" : "locate-unpatched");
    const char *given = getenv("STAND_IN_LINES");
    if (text_equal(given, "crash"))
        raise(SIGKILL);
    json_object_update_new(
        reply, json_loads(given ? given : "{\"lines_problem\": \"it has none\"}", 0, NULL));
    return work->restore(work->context) && work->call(work->context);
}

static bool profile(const struct timed_work *work, json_t *reply)
{
    (void)reply;
    note("profile");
    return work->call(work->context);
}

static json_t *describe(void)
{
    return json_pack("{ss si si}", "name", "Stand-in GPU", "capability", 90, "multiprocessors",
                     MULTIPROCESSORS);
}

static bool pin(void *memory, size_t bytes)
{
    const char *limit = getenv("STAND_IN_PINNABLE");
    return (memory && (!limit || bytes <= strtoull(limit, NULL, 10))) ||
           device_fail("pinning memory: out of memory");
}

static void unpin(void *memory)
{
    (void)memory;
}

static struct module *load(const void *image)
{
    const char *source = getenv("STAND_IN_SOURCE");
    return (struct module *)(source ? source : image);
}

static void unload(struct module *module)
{
    (void)module;
}

static void *use_stream(uint32_t variant_flags)
{
    (void)variant_flags;
    return NULL;
}

static double lost_share(void)
{
    return 0;
}

static bool finds_off_stream_work(const struct timed_work *work, const struct span *outputs,
                                  size_t output_count, bool *found)
{
    (void)outputs, (void)output_count;
    *found = false;
    return work->call(work->context);
}

static void forget_cache_hints(void)
{
}

static bool fill_shared_memory(int byte)
{
    (void)byte;
    return true;
}

static bool is_admitted(void)
{
    static int lock = -1;
    const char *path = getenv("STAND_IN_EXCLUSIVE");
    if (path && lock < 0)
        lock = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    return !path || flock(lock, LOCK_EX | LOCK_NB) == 0 ||
           device_fail("opening the GPU: it is busy or unavailable");
}

static const struct device *open_stand_in(int index)
{
    static const struct gpu_extension extension = {.facts = {.name = "Stand-in GPU",
                                                             .capability = 90,
                                                             .multiprocessors = MULTIPROCESSORS,
                                                             .cache_bytes = 1,
                                                             .max_shared_bytes = 227 << 10},
                                                   .describe = describe,
                                                   .pin = pin,
                                                   .unpin = unpin,
                                                   .load = load,
                                                   .unload = unload,
                                                   .launch_call = launch_call,
                                                   .find_allocation = find_allocation,
                                                   .use_stream = use_stream,
                                                   .lost_share = lost_share,
                                                   .finds_off_stream_work = finds_off_stream_work,
                                                   .trace = trace,
                                                   .forget_cache_hints = forget_cache_hints,
                                                   .fill_shared_memory = fill_shared_memory};
    static struct device device;
    device = *device_cpu();
    device.time = time_calls;
    static const struct profiler profilers[PROFILER_KINDS] = {
        [PROFILER_TIMELINE] = {open_timeline, run_timeline},
        [PROFILER_COUNTERS] = {open_counters, count},
        [PROFILER_LINES] = {open_timeline, locate},
        [PROFILER_EXTERNAL].run = profile};
    device.profilers = profilers;
    device.gpu = &extension;
    if (index != 0)
        device_fail("there is no GPU %d", index);
    return index == 0 && is_admitted() ? &device : NULL;
}

__attribute__((constructor)) static void replace_cuda(void)
{
    backends[PERFLAB_CUDA].open = open_stand_in;
    if (is_emulating())
        backends[PERFLAB_CUDA].compile = keep_source;
}

/* Takes the place of the one in libworker.a. */
json_t *ceilings_of_gpu(const struct device *gpu)
{
    (void)gpu;
    note("ceilings");
    const char *sfu = getenv("STAND_IN_SFU");
    return json_pack("{ss si sf s{sf sf} sf}", "device", "gpu", "threads", 0, "bytes_per_s", 1e9,
                     "ops_per_s", "f32", 1e10, "sfu", sfu ? strtod(sfu, NULL) : 1e9,
                     "launch_seconds", EMPTY_LAUNCH_SECONDS);
}
