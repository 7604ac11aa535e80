/* Figures of a case besides its times. A record's `metrics` object is open: tables, exports and
 * charts show whatever it holds. A row in metrics.c gives a name its unit and its words. */
#ifndef PERFLAB_PROTOCOL_METRICS_H
#define PERFLAB_PROTOCOL_METRICS_H

#include <jansson.h>
#include <stdbool.h>

#define METRIC_STAGE_SECONDS "stage_seconds"
#define METRIC_COLLECT_SECONDS "collect_seconds"
#define METRIC_JOULES "joules"
#define METRIC_WORK_PER_JOULE "work_per_joule"

/* What the kernels of a call are like. */
#define METRIC_LAUNCHES "launches"
#define METRIC_REGISTERS "registers"
#define METRIC_SPILL_BYTES "spill_bytes"
#define METRIC_OCCUPANCY "occupancy"

/* From the GPU's counters. */
#define METRIC_DRAM_BYTES "dram_bytes"
#define METRIC_L2_BYTES "l2_bytes"
#define METRIC_L2_REQUESTED_BYTES "l2_requested_bytes"
#define METRIC_GLOBAL_BYTES "global_bytes"
#define METRIC_LOCAL_BYTES "local_bytes"
#define METRIC_COUNTED_FLOPS "counted_flops"
#define METRIC_F32_FLOPS "f32_flops"
#define METRIC_F64_FLOPS "f64_flops"
#define METRIC_F16_FLOPS "f16_flops"
#define METRIC_TENSOR_FLOPS "tensor_flops"
#define METRIC_SFU_OPS "sfu_ops"
#define METRIC_ACTIVE_CYCLES "active_cycles"
#define METRIC_ATOMIC_CYCLES "atomic_cycles"
#define METRIC_ACHIEVED_OCCUPANCY "achieved_occupancy"
#define METRIC_ISSUE_USE "issue_use"
#define METRIC_FMA_USE "fma_use"
#define METRIC_F64_USE "f64_use"
#define METRIC_ALU_USE "alu_use"
#define METRIC_SFU_USE "sfu_use"
#define METRIC_TENSOR_USE "tensor_use"
#define METRIC_L1_USE "l1_use"
#define METRIC_SHARED_USE "shared_use"
#define METRIC_SHARED_ATOMIC_USE "shared_atomic_use"
#define METRIC_COALESCING "coalescing"
#define METRIC_SECTORS_PER_REQUEST "sectors_per_request"
#define METRIC_ATOMIC_REQUESTS "atomic_requests"
#define METRIC_BANK_CONFLICTS "bank_conflicts"
#define METRIC_ACTIVE_LANES "active_lanes"
#define METRIC_STALL_MEMORY "stall_memory"
#define METRIC_STALL_SHARED "stall_shared"
#define METRIC_STALL_QUEUE "stall_queue"
#define METRIC_STALL_DEPENDENCY "stall_dependency"
#define METRIC_STALL_UNIT "stall_unit"
#define METRIC_STALL_BARRIER "stall_barrier"
#define METRIC_STALL_FETCH "stall_fetch"

/* From instrumented copies of a GPU's kernels, which also give some of the above. */
#define METRIC_INSTRUCTIONS "warp_instructions"
#define METRIC_F64_INSTRUCTIONS "f64_instructions"
#define METRIC_F64_CONVERSIONS "f64_conversions"
#define METRIC_TENSOR_INSTRUCTIONS "tensor_instructions"
#define METRIC_CACHE_LINES "requested_cache_lines"
#define METRIC_SHARED_CYCLES "shared_cycles"
#define METRIC_SHARED_ATOMIC_CYCLES "shared_atomic_cycles"
#define METRIC_BALANCE "multiprocessor_balance"

/* From sampling and tracing a CPU case. */
#define METRIC_BUSY_THREADS "busy_threads"
#define METRIC_WORKING_THREADS "working_threads"
#define METRIC_VECTOR_SHARE "vector_share"
#define METRIC_STREAMED_BYTES "streamed_bytes"
#define METRIC_SPARSE_ACCESSES "sparse_accesses"
#define METRIC_STRIDE_BYTES "stride_bytes"
#define METRIC_MISPREDICTIONS "mispredictions"
#define METRIC_PAGE_FAULTS "page_faults"
#define METRIC_LOST_SCALAR "lost_scalar"
#define METRIC_LOST_STRIDED "lost_strided"
#define METRIC_LOST_DEPENDENCY "lost_dependency"
#define METRIC_LOST_BRANCHES "lost_branches"
#define METRIC_LOST_SLOW_INSTRUCTION "lost_slow_instruction"
#define METRIC_LOST_DENORMALS "lost_denormals"
#define METRIC_LOST_PAGE_FAULTS "lost_page_faults"
#define METRIC_LOST_CONTENTION "lost_contention"
#define METRIC_LOST_IMBALANCE "lost_imbalance"
#define METRIC_LOST_SERIAL "lost_serial"

/* Before a name, where it might be taken for another column or another value of `y`. */
#define METRICS_PREFIX "metrics."

/* How the rounds of a case give one value. */
enum pooling {
    POOL_MEDIAN,
    POOL_TYPICAL_ROUND /* that whose time is nearest the median, for a figure that goes with its
                          time */
};

/* What `explain` lists a metric under. */
enum metric_group {
    GROUP_NONE,
    GROUP_KERNELS,
    GROUP_TRAFFIC,
    GROUP_WORK,
    GROUP_USE,
    GROUP_ACCESS,
    GROUP_STALLS,
    GROUP_LOSSES
};

struct metric {
    const char *name;
    const char *unit;    /* takes SI prefixes; "" for a count or a ratio */
    const char *heading; /* of its column; NULL keeps it out of the tables that people read */
    const char *label;   /* of its axis */
    enum pooling pooling;
    bool top_level;      /* format 1 gave it a field of its own, in records and exports, so there it
                            stays */
    bool is_beside_call; /* a time that a table shows only if it is not small beside the call's */
    bool is_share;
    bool is_sampled; /* on a CPU, and not counted on a GPU */
    enum metric_group group;
};

/* Ends with a NULL name. */
extern const struct metric known_metrics[];

/* A name that has no row is its own heading and label, and has no unit. */
struct metric metric_named(const char *name);

/* Each takes a reply, a record or an exported case, and knows where in it a metric belongs. */
void put_metric(json_t *record, const char *name, double value);
/* Takes over `value`. */
void put_metric_value(json_t *record, const char *name, json_t *value);
/* NaN if it has none. */
double get_metric(const json_t *record, const char *name);
/* Gives `record` those of a reply that it lacks. */
void adopt_metrics(json_t *record, const json_t *reply);
/* A new object with all that have a value. */
json_t *metrics_of(const json_t *record);

#endif
