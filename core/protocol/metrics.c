#include "protocol/metrics.h"

#include "util/json.h"

// clang-format off
#define COUNT(name, under, ...) {name, "", name, __VA_ARGS__, .group = (under)}
#define BYTES(name, under, ...) {name, "B", name, __VA_ARGS__, .group = (under)}
#define SHARE(name, under, ...) {name, "", name, __VA_ARGS__, .is_share = true, .group = (under)}
// clang-format on

const struct metric known_metrics[] = {
    {METRIC_JOULES, "J", "energy", "Energy per call (J)", POOL_TYPICAL_ROUND, .top_level = true},
    {METRIC_WORK_PER_JOULE, "", NULL, "Work per joule", POOL_TYPICAL_ROUND, .top_level = true},
    {METRIC_STAGE_SECONDS, "s", "stage", "Time of stage (s)", POOL_TYPICAL_ROUND,
     .is_beside_call = true},
    {METRIC_COLLECT_SECONDS, "s", "collect", "Time of collect (s)", POOL_TYPICAL_ROUND,
     .is_beside_call = true},
    COUNT(METRIC_LAUNCHES, GROUP_KERNELS, "Kernel launches per call"),
    COUNT(METRIC_REGISTERS, GROUP_KERNELS, "Registers per thread"),
    BYTES(METRIC_SPILL_BYTES, GROUP_KERNELS, "Local memory per thread (B)"),
    SHARE(METRIC_OCCUPANCY, GROUP_KERNELS, "Possible occupancy"),
    BYTES(METRIC_DRAM_BYTES, GROUP_TRAFFIC, "Main memory traffic (B)"),
    BYTES(METRIC_L2_BYTES, GROUP_TRAFFIC, "L2 traffic (B)"),
    BYTES(METRIC_L2_REQUESTED_BYTES, GROUP_TRAFFIC, "L2 traffic that L1 asked for (B)"),
    BYTES(METRIC_GLOBAL_BYTES, GROUP_TRAFFIC, "Global traffic in L1 (B)"),
    BYTES(METRIC_LOCAL_BYTES, GROUP_TRAFFIC, "Local traffic in L1 (B)"),
    COUNT(METRIC_COUNTED_FLOPS, GROUP_WORK, "Counted flops"),
    COUNT(METRIC_F32_FLOPS, GROUP_WORK, "Flops in f32"),
    COUNT(METRIC_F64_FLOPS, GROUP_WORK, "Flops in f64"),
    COUNT(METRIC_F16_FLOPS, GROUP_WORK, "Flops in 16 bits"),
    COUNT(METRIC_TENSOR_FLOPS, GROUP_WORK, "Flops on tensor cores"),
    COUNT(METRIC_SFU_OPS, GROUP_WORK, "Special-function operations"),
    COUNT(METRIC_ACTIVE_CYCLES, GROUP_USE, "Active cycles of a multiprocessor"),
    COUNT(METRIC_ATOMIC_CYCLES, GROUP_USE, "Cycles of the busiest atomic unit"),
    SHARE(METRIC_ACHIEVED_OCCUPANCY, GROUP_USE, "Achieved occupancy"),
    SHARE(METRIC_ISSUE_USE, GROUP_USE, "Use of the schedulers"),
    SHARE(METRIC_FMA_USE, GROUP_USE, "Use of the f32 units"),
    SHARE(METRIC_F64_USE, GROUP_USE, "Use of the f64 units"),
    SHARE(METRIC_ALU_USE, GROUP_USE, "Use of the integer units"),
    SHARE(METRIC_SFU_USE, GROUP_USE, "Use of the special-function units"),
    SHARE(METRIC_TENSOR_USE, GROUP_USE, "Use of the tensor cores"),
    SHARE(METRIC_L1_USE, GROUP_USE, "Use of L1 and shared memory"),
    SHARE(METRIC_SHARED_USE, GROUP_USE, "Use of shared memory"),
    SHARE(METRIC_SHARED_ATOMIC_USE, GROUP_USE, "Use of shared memory by atomics"),
    SHARE(METRIC_COALESCING, GROUP_ACCESS, "Used share of requested sectors"),
    COUNT(METRIC_SECTORS_PER_REQUEST, GROUP_ACCESS, "Sectors per request"),
    SHARE(METRIC_ATOMIC_REQUESTS, GROUP_ACCESS, "Atomic share of global requests"),
    SHARE(METRIC_BANK_CONFLICTS, GROUP_ACCESS, "Share of shared accesses lost to conflicts"),
    SHARE(METRIC_ACTIVE_LANES, GROUP_ACCESS, "Active share of a warp's lanes"),
    SHARE(METRIC_STALL_MEMORY, GROUP_STALLS, "Waiting for memory"),
    SHARE(METRIC_STALL_SHARED, GROUP_STALLS, "Waiting for shared memory or a special function"),
    SHARE(METRIC_STALL_QUEUE, GROUP_STALLS, "Waiting for a memory queue"),
    SHARE(METRIC_STALL_DEPENDENCY, GROUP_STALLS, "Waiting for an earlier instruction"),
    SHARE(METRIC_STALL_UNIT, GROUP_STALLS, "Waiting for an arithmetic unit"),
    SHARE(METRIC_STALL_BARRIER, GROUP_STALLS, "Waiting at a barrier"),
    SHARE(METRIC_STALL_FETCH, GROUP_STALLS, "Waiting for instructions"),
    COUNT(METRIC_INSTRUCTIONS, GROUP_LOSSES, "Instructions of warps"),
    COUNT(METRIC_F64_INSTRUCTIONS, GROUP_LOSSES, "Instructions in f64"),
    COUNT(METRIC_F64_CONVERSIONS, GROUP_LOSSES, "Conversions to and from f64"),
    COUNT(METRIC_TENSOR_INSTRUCTIONS, GROUP_LOSSES, "Instructions on tensor cores"),
    COUNT(METRIC_CACHE_LINES, GROUP_LOSSES, "Cache lines that requests touch"),
    COUNT(METRIC_SHARED_CYCLES, GROUP_LOSSES, "Cycles of shared memory"),
    COUNT(METRIC_SHARED_ATOMIC_CYCLES, GROUP_LOSSES, "Cycles of shared memory for atomics"),
    SHARE(METRIC_BALANCE, GROUP_LOSSES, "Working time of a multiprocessor, over the longest"),
    BYTES(METRIC_STREAMED_BYTES, GROUP_ACCESS, "Data that the inefficient loops touch (B)",
          .is_sampled = true),
    COUNT(METRIC_SPARSE_ACCESSES, GROUP_ACCESS, "Accesses that use little of a cache line",
          .is_sampled = true),
    BYTES(METRIC_STRIDE_BYTES, GROUP_ACCESS, "Stride of those accesses (B)", .is_sampled = true),
    COUNT(METRIC_PAGE_FAULTS, GROUP_ACCESS, "Page faults", .is_sampled = true),
    SHARE(METRIC_VECTOR_SHARE, GROUP_WORK, "Vector share of the instructions on data",
          .is_sampled = true),
    COUNT(METRIC_MISPREDICTIONS, GROUP_WORK, "Irregular branch outcomes", .is_sampled = true),
    COUNT(METRIC_WORKING_THREADS, GROUP_USE, "Threads that take part", .is_sampled = true),
    COUNT(METRIC_BUSY_THREADS, GROUP_USE, "Threads at work, on average", .is_sampled = true),
    SHARE(METRIC_LOST_SCALAR, GROUP_LOSSES, "Time lost to scalar code", .is_sampled = true),
    SHARE(METRIC_LOST_STRIDED, GROUP_LOSSES, "Time lost to strided or scattered access",
          .is_sampled = true),
    SHARE(METRIC_LOST_DEPENDENCY, GROUP_LOSSES, "Time lost to chains of dependent instructions",
          .is_sampled = true),
    SHARE(METRIC_LOST_BRANCHES, GROUP_LOSSES, "Time lost to mispredicted branches",
          .is_sampled = true),
    SHARE(METRIC_LOST_SLOW_INSTRUCTION, GROUP_LOSSES, "Time lost to slow instructions",
          .is_sampled = true),
    SHARE(METRIC_LOST_DENORMALS, GROUP_LOSSES, "Time lost to denormal numbers", .is_sampled = true),
    SHARE(METRIC_LOST_PAGE_FAULTS, GROUP_LOSSES, "Time lost to page faults", .is_sampled = true),
    SHARE(METRIC_LOST_CONTENTION, GROUP_LOSSES, "Time lost to contention between threads",
          .is_sampled = true),
    SHARE(METRIC_LOST_IMBALANCE, GROUP_LOSSES, "Time lost to uneven work", .is_sampled = true),
    SHARE(METRIC_LOST_SERIAL, GROUP_LOSSES, "Time lost to work on one thread", .is_sampled = true),
    {0},
};

struct metric metric_named(const char *name)
{
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        if (text_equal(metric->name, name))
            return *metric;
    return (struct metric){.name = name, .unit = "", .heading = name, .label = name};
}

void put_metric_value(json_t *record, const char *name, json_t *value)
{
    json_t *holder = metric_named(name).top_level ? record : json_object_get(record, "metrics");
    if (!holder) {
        holder = json_object();
        json_object_set_new(record, "metrics", holder);
    }
    json_object_set_new(holder, name, value);
}

void put_metric(json_t *record, const char *name, double value)
{
    put_metric_value(record, name, isfinite(value) ? json_real(value) : json_null());
}

double get_metric(const json_t *record, const char *name)
{
    return get_number(metric_named(name).top_level ? record : json_object_get(record, "metrics"),
                      name);
}

void adopt_metrics(json_t *record, const json_t *reply)
{
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(reply, "metrics"), name, value)
        if (isnan(get_metric(record, name)))
            put_metric_value(record, name, json_incref(value));
}

json_t *metrics_of(const json_t *record)
{
    json_t *all = json_object();
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        if (isfinite(get_metric(record, metric->name)))
            put_number(all, metric->name, get_metric(record, metric->name));
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(record, "metrics"), name, value) {
        const bool is_scalar =
            json_is_number(value) || json_is_string(value) || json_is_boolean(value);
        if (is_scalar && !json_object_get(all, name))
            json_object_set(all, name, value);
    }
    return all;
}
