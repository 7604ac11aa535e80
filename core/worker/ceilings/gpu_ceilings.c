/* The GPU's ceilings. docs/ceilings.md gives the method. */
#include "worker/ceilings/ceilings.h"

#include "util/clock.h"
#include "util/memory.h"
#include "util/stats.h"
#include "worker/ceilings/best_rates.h"
#include "worker/ceilings/gpu_kernels.h"
#include "worker/device/backends.h"

#include <math.h>

extern const unsigned char gpu_kernels_fatbin[];
extern const char opencl_kernels_source[];

static const struct {
    const void *image;
    const char *source;
} kernels_of[BACKEND_COUNT] = {[PERFLAB_CUDA] = {.image = gpu_kernels_fatbin},
                               [PERFLAB_OPENCL] = {.source = opencl_kernels_source}};

#define MEMORY_BYTES (4096 * MIB)
#define TRANSFER_BYTES (128 * MIB)
#define TRIAL_SECONDS 1.5e-3
#define CPU_TRIAL_SECONDS 15e-3 /* its threads take a while to wake */
#define REST_SECONDS 10e-3

enum {
    ROUNDS = 6,
    LAUNCH_SAMPLES = 31,
    /* Arrays under this many times the cache would measure some of the cache. */
    CACHE_MULTIPLE = 8,
    GUESSED_CACHE_MULTIPLE = 4, /* of an upper estimate */
    CACHE_PASSES = 256,
    /* Whole waves, whether a multiprocessor holds 1, 2, 3, 4, 6 or 8 blocks at a time. */
    BLOCKS_PER_MULTIPROCESSOR = 24
};

static const struct traffic_kernel {
    const char *name;
    unsigned vectors; /* of each array, for a thread */
    bool is_copy;
} traffic_kernels[] = {
    {"write_1", 1, false}, /* first, since it gives the others their data */
    {"read_1", 1, false},  {"read_4", 4, false}, {"copy_1", 1, true}, {"copy_4", 4, true},
};

/* `chips` lists the compute capabilities on which the kernel reaches the unit's full rate; none
 * means all. Data-centre Blackwell needs instructions that no kernel here has. */
static const struct arithmetic_kernel {
    const char *name;
    enum unit unit;
    int chips[6];
} arithmetic_kernels[] = {
    {"fma_f32_4", UNIT_F32, {0}},
    {"fma_f32_16", UNIT_F32, {0}},
    {"fma_f64_8", UNIT_F64, {0}},
    {"integer_products", UNIT_I32, {0}},
    {"integer_mix", UNIT_I32, {0}},
    {"cosine", UNIT_SFU, {0}},
    {"mma_f64_ampere", UNIT_F64_TENSOR, {80}},
    {"mma_f64_shallow", UNIT_F64_TENSOR, {90, 100}},
    {"mma_f64_deep", UNIT_F64_TENSOR, {90, 100}},
    {"mma_f64", UNIT_F64_TENSOR, {90, 100}},
    {"mma_f16_turing", UNIT_F16, {75}},
    {"mma_f16", UNIT_F16, {80, 86, 87, 89, 120, 121}},
    {"mma_bf16", UNIT_BF16, {80, 86, 87, 89, 120, 121}},
    {"mma_tf32", UNIT_TF32, {80, 86, 87, 89, 120, 121}},
    {"mma_fp8", UNIT_FP8, {89}},
    {"mma_int8_turing", UNIT_INT8, {75}},
    {"mma_int8", UNIT_INT8, {80, 86, 87, 89, 120, 121}},
    {"wgmma_fp8", UNIT_FP8, {90}},
    {"wgmma_int8", UNIT_INT8, {90}},
    {"wgmma_f16", UNIT_F16, {90}},
    {"wgmma_bf16", UNIT_BF16, {90}},
    {"wgmma_tf32", UNIT_TF32, {90}},
};

struct gpu_probe {
    const struct device *device;
    struct module *module;
    struct probe_result *result;
    struct span memory; /* on the device */
    struct span pinned; /* on the host; empty if it could not be had */
    struct pace {
        uint32_t turns, ops_per_turn;
    } paces[COUNT_OF(arithmetic_kernels)];
    struct roofs roofs;
};

struct launch {
    const struct gpu_probe *probe;
    const char *kernel;
    perflab_grid grid;
    /* The address of each member of its arguments. OpenCL takes them one by one, and CUDA takes the
     * first as that of the whole struct. */
    void *members[3];
};

struct transfer {
    const struct gpu_probe *probe;
    void *to, *from;
};

static const struct backend_info *backend_of(const struct gpu_probe *probe)
{
    return backend_info(probe->device->gpu->backend);
}

/* Those for a driver's compiler are portable, and reach only its f32 and f64 units. */
static bool has_portable_kernels(const struct gpu_extension *gpu)
{
    return kernels_of[gpu->backend].source;
}

/* Of one access by a thread. A CPU device runs a thread as one iteration of a loop. */
static size_t vector_bytes(const struct gpu_probe *probe)
{
    const size_t preferred = probe->device->gpu->facts.vector_bytes;
    return preferred > PROBE_VECTOR_BYTES ? preferred : PROBE_VECTOR_BYTES;
}

static bool enqueue_launch(void *context)
{
    const struct launch *launch = context;
    const struct gpu_probe *probe = launch->probe;
    perflab_kernel_call call = {
        .kernel = launch->kernel, .grid = launch->grid, .arguments = launch->members};
    for (size_t i = 0; backend_of(probe)->counts_arguments && i < COUNT_OF(launch->members); i++)
        call.argument_count += launch->members[i] != NULL;
    return probe->device->gpu->launch_call(probe->module, launch->kernel, &call, 0) == LAUNCH_OK;
}

static bool enqueue_transfer(void *context)
{
    const struct transfer *transfer = context;
    const struct gpu_probe *probe = transfer->probe;
    return probe->device->copy(transfer->to, transfer->from, probe->pinned.bytes);
}

/* Under a profiler launches wait, and the gate must be left out. */
static bool time_alone(const struct gpu_probe *probe, bool (*call)(void *), void *context,
                       double *seconds)
{
    struct timed_work work = {.call = call, .context = context, .repeats = 1, .mode = TIMING_GATED};
    struct timing timing = {0};
    if (!probe->device->time(&work, &timing))
        return false;
    work.mode = TIMING_UNGATED;
    if (timing.gate_expired && !probe->device->time(&work, &timing))
        return false;
    *seconds = timing.seconds;
    return true;
}

/* The untimed call loads the kernel, and leaves as much unwritten in the cache as the timed one
 * will. */
static bool time_call(const struct gpu_probe *probe, bool (*call)(void *), void *context,
                      double *seconds)
{
    return call(context) && time_alone(probe, call, context, seconds);
}

/* Takes `bytes` of the device's memory as two arrays, and goes over them `passes` times. */
static bool time_traffic(const struct gpu_probe *probe, const struct traffic_kernel *kernel,
                         size_t bytes, unsigned passes, double *rate)
{
    const size_t block_bytes = PROBE_THREADS * vector_bytes(probe) * kernel->vectors;
    const size_t blocks = bytes / 2 / block_bytes;
    char *first = probe->memory.data;
    struct traffic_arguments arguments = {first, first + blocks * block_bytes, probe->result};
    struct launch launch = {probe,
                            kernel->name,
                            {{blocks, passes}, {PROBE_THREADS}, 0},
                            {&arguments.first, &arguments.second, &arguments.result}};
    double seconds;
    if (!time_call(probe, enqueue_launch, &launch, &seconds))
        return false;
    *rate = 2.0 * (double)(blocks * block_bytes) * passes / seconds;
    return true;
}

static bool probe_memory(struct gpu_probe *probe)
{
    const size_t multiple =
        backend_of(probe)->knows_cache_size ? CACHE_MULTIPLE : GUESSED_CACHE_MULTIPLE;
    if (probe->memory.bytes < multiple * probe->device->gpu->facts.cache_bytes)
        return true;
    for (size_t i = 0; i < COUNT_OF(traffic_kernels); i++) {
        double rate;
        if (!time_traffic(probe, &traffic_kernels[i], probe->memory.bytes, 1, &rate))
            return false;
        raise_roof(&probe->roofs.memory, rate);
        if (traffic_kernels[i].is_copy)
            raise_roof(&probe->roofs.copy, rate);
    }
    return true;
}

/* A quarter of the cache, since large chips split it in two and may keep a line in both halves. */
static bool probe_cache(struct gpu_probe *probe)
{
    struct cache_roof *cache = &probe->roofs.caches[1];
    cache->bytes = probe->device->gpu->facts.cache_bytes;
    if (!backend_of(probe)->knows_cache_size || cache->bytes < MIB / 2 ||
        cache->bytes / 4 > probe->memory.bytes)
        return true;
    for (size_t i = 0; i < COUNT_OF(traffic_kernels); i++) {
        double rate;
        if (!time_traffic(probe, &traffic_kernels[i], cache->bytes / 4, CACHE_PASSES, &rate))
            return false;
        raise_roof(&cache->rate, rate);
    }
    return true;
}

static uint64_t arithmetic_threads(const struct gpu_probe *probe)
{
    return (uint64_t)probe->device->gpu->facts.multiprocessors * BLOCKS_PER_MULTIPROCESSOR *
           PROBE_THREADS;
}

static bool time_turns(const struct gpu_probe *probe, const char *kernel, uint32_t turns,
                       double *seconds)
{
    struct arithmetic_arguments arguments = {probe->result, turns};
    struct launch launch = {probe,
                            kernel,
                            perflab_cover(arithmetic_threads(probe), PROBE_THREADS),
                            {&arguments.result, &arguments.turns}};
    return time_alone(probe, enqueue_launch, &launch, seconds);
}

static bool suits_chip(const struct arithmetic_kernel *kernel, const struct gpu_extension *gpu)
{
    if (has_portable_kernels(gpu))
        return kernel->unit == UNIT_F32 || (kernel->unit == UNIT_F64 && !gpu->lacks_f64);
    for (size_t i = 0; i < COUNT_OF(kernel->chips); i++)
        if (kernel->chips[i] == gpu->facts.capability)
            return true;
    return kernel->chips[0] == 0;
}

/* Has each kernel that suits the chip say how much a turn of its loop does. */
static bool find_units(struct gpu_probe *probe)
{
    const struct device *device = probe->device;
    for (size_t i = 0; i < COUNT_OF(arithmetic_kernels); i++) {
        if (!suits_chip(&arithmetic_kernels[i], device->gpu))
            continue;
        struct arithmetic_arguments arguments = {probe->result, 1};
        struct launch launch = {probe,
                                arithmetic_kernels[i].name,
                                {{1}, {PROBE_THREADS}, 0},
                                {&arguments.result, &arguments.turns}};
        struct probe_result result;
        if (!device->fill(probe->result, 0, sizeof result) || !enqueue_launch(&launch) ||
            !device->copy(&result, probe->result, sizeof result) || !device->wait())
            return false;
        probe->paces[i] = (struct pace){4, result.ops_per_turn};
    }
    return true;
}

/* Each trial sets the length of the next, since units differ a thousandfold in speed. */
static bool probe_arithmetic(struct gpu_probe *probe)
{
    const double wanted = probe->device->gpu->is_cpu ? CPU_TRIAL_SECONDS : TRIAL_SECONDS;
    for (size_t i = 0; i < COUNT_OF(arithmetic_kernels); i++) {
        struct pace *pace = &probe->paces[i];
        double seconds;
        if (pace->ops_per_turn == 0)
            continue;
        if (!time_turns(probe, arithmetic_kernels[i].name, pace->turns, &seconds))
            return false;
        const double ops = (double)arithmetic_threads(probe) * pace->turns * pace->ops_per_turn;
        raise_roof(&probe->roofs.ops[arithmetic_kernels[i].unit], ops / seconds);
        pace->turns = (uint32_t)fmin(fmax(8, pace->turns * wanted / seconds), 1e5);
    }
    return true;
}

static bool probe_transfer(struct gpu_probe *probe, void *to, void *from, double *roof)
{
    struct transfer transfer = {probe, to, from};
    double seconds;
    if (probe->pinned.bytes == 0)
        return true;
    if (!time_call(probe, enqueue_transfer, &transfer, &seconds))
        return false;
    raise_roof(roof, (double)probe->pinned.bytes / seconds);
    return true;
}

/* The median, since results are medians and this is what they are set against. */
static bool probe_launch(struct gpu_probe *probe)
{
    struct arithmetic_arguments arguments = {0};
    struct launch launch = {probe, "empty", {{1}, {1}, 0}, {&arguments.result, &arguments.turns}};
    double seconds[LAUNCH_SAMPLES];
    for (int i = 0; i < LAUNCH_SAMPLES; i++)
        if (!time_call(probe, enqueue_launch, &launch, &seconds[i]))
            return false;
    probe->roofs.launch_seconds = median_of(seconds, LAUNCH_SAMPLES);
    return true;
}

static bool probe_all(struct gpu_probe *probe)
{
    void *host = probe->pinned.data, *card = probe->memory.data;
    for (int round = 0; round < ROUNDS; round++) {
        if (!probe_memory(probe) || !probe_cache(probe) ||
            !probe_transfer(probe, host, card, &probe->roofs.download) ||
            !probe_transfer(probe, card, host, &probe->roofs.upload) || !probe_arithmetic(probe))
            return false;
        /* The tensor kernels draw the most power; let the clock recover. */
        sleep_seconds(REST_SECONDS);
    }
    return probe_launch(probe);
}

static void take_pinned(struct gpu_probe *probe)
{
    const struct device *cpu = device_cpu();
    const struct gpu_extension *gpu = probe->device->gpu;
    const size_t most = probe->memory.bytes < TRANSFER_BYTES ? probe->memory.bytes : TRANSFER_BYTES;
    if (!gpu->pin) {
        probe->pinned.data = gpu->allocate_pinned(most);
        probe->pinned.bytes = probe->pinned.data ? most : 0;
        return;
    }
    const struct span pinned = take_memory(cpu, MIB, most);
    if (pinned.data && gpu->pin(pinned.data, pinned.bytes))
        probe->pinned = pinned;
    else if (pinned.data)
        cpu->release(pinned.data, pinned.bytes);
}

static struct module *load_portable_kernels(const struct gpu_probe *probe)
{
    const struct gpu_extension *gpu = probe->device->gpu;
    const uint32_t preferred = gpu->facts.vector_bytes / sizeof(float);
    char *defines =
        format_text("-DTHREADS=%d -DWORDS=%zu -DF32_LANES=%u -DF64_LANES=%u", PROBE_THREADS,
                    vector_bytes(probe) / sizeof(uint32_t), preferred ? preferred : 1,
                    gpu->lacks_f64  ? 0
                    : preferred > 1 ? preferred / 2
                                    : 1);
    struct module *module = compile_and_load(gpu, backends[gpu->backend].compile,
                                             kernels_of[gpu->backend].source, defines);
    free(defines);
    return module;
}

/* An OpenCL device may be a hundred times slower than a card, and so gets no more than it needs. */
static size_t wanted_memory(const struct gpu_probe *probe)
{
    const size_t enough =
        (size_t)2 * CACHE_MULTIPLE * probe->device->gpu->facts.cache_bytes + 8 * MIB;
    return has_portable_kernels(probe->device->gpu) && enough < MEMORY_BYTES ? enough
                                                                             : MEMORY_BYTES;
}

static bool open_probe(struct gpu_probe *probe)
{
    const struct device *device = probe->device;
    probe->module = has_portable_kernels(device->gpu)
                        ? load_portable_kernels(probe)
                        : device->gpu->load(kernels_of[device->gpu->backend].image);
    if (!probe->module)
        return false;
    probe->result = device->allocate(sizeof *probe->result);
    if (!probe->result)
        return false;
    probe->memory = take_memory(device, MIB, wanted_memory(probe));
    if (!probe->memory.data)
        return false;
    take_pinned(probe);
    double rate;
    return time_traffic(probe, &traffic_kernels[0], probe->memory.bytes, 1, &rate);
}

static void close_probe(const struct gpu_probe *probe)
{
    const struct device *device = probe->device;
    if (probe->pinned.data && !device->gpu->pin) {
        device->gpu->release_pinned(probe->pinned.data);
    } else if (probe->pinned.data) {
        device->gpu->unpin(probe->pinned.data);
        device_cpu()->release(probe->pinned.data, probe->pinned.bytes);
    }
    if (probe->memory.data)
        device->release(probe->memory.data, probe->memory.bytes);
    if (probe->result)
        device->release(probe->result, sizeof *probe->result);
    if (probe->module)
        device->gpu->unload(probe->module);
}

json_t *ceilings_of_gpu(const struct device *gpu)
{
    struct gpu_probe probe = {.device = gpu};
    const bool measured = open_probe(&probe) && find_units(&probe) && probe_all(&probe);
    close_probe(&probe);
    return measured ? roofs_to_json(&probe.roofs, 0) : NULL;
}
