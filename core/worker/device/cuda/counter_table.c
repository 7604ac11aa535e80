#include "worker/device/cuda/counter_table.h"

#include "protocol/metrics.h"
#include "util/memory.h"
#include "util/scan.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define PERCENT ".avg.pct_of_peak_sustained_active"
#define THREADS_THAT(operations) "smsp__sass_thread_inst_executed_op_" operations "_pred_on.sum"
#define SECTORS(kind) "l1tex__t_sectors_pipe_lsu_mem_" kind ".sum"
#define REQUESTS(kind) "l1tex__t_requests_pipe_lsu_mem_" kind ".sum"
#define STALLED(reasons) "smsp__warps_issue_stalled_@(" reasons ").sum"
#define PATCHED_SECTORS "smsp__sass_sectors_mem_global.sum"
#define ACTIVE_CYCLES "sm__cycles_active.avg"
#define WARP_CYCLES "smsp__warps_active.sum"
/* Of floating point, and each operation once: chips split them in different ways. */
#define TENSOR_FLOPS "sm__ops_path_tensor_src_!(int*|*sparsity*|*realtime).sum"

enum {
    SECTOR_BYTES = 32,
    WARP_LANES = 32
};

/* A metric is the sum of its rows. A row is the weighted sum of the counters that its pattern
 * matches, over that of `per`. */
static const struct term {
    const char *metric;
    double weight;
    const char *counters, *per;
} terms[] = {
    {METRIC_DRAM_BYTES, 1, "dram__bytes.sum", NULL},
    {METRIC_L2_BYTES, 1, "lts__t_bytes.sum", NULL},
    {METRIC_L2_REQUESTED_BYTES, SECTOR_BYTES, "lts__t_sectors_srcunit_tex.sum", NULL},
    {METRIC_GLOBAL_BYTES, SECTOR_BYTES, SECTORS("global_op_@(ld|st|atom|red)"), NULL},
    {METRIC_LOCAL_BYTES, SECTOR_BYTES, SECTORS("local_op_@(ld|st)"), NULL},

    {METRIC_F32_FLOPS, 1, THREADS_THAT("f@(add|mul)"), NULL},
    {METRIC_F32_FLOPS, 2, THREADS_THAT("f@(fma|add2|mul2)"), NULL},
    {METRIC_F32_FLOPS, 4, THREADS_THAT("ffma2"), NULL},
    {METRIC_F64_FLOPS, 1, THREADS_THAT("d@(add|mul)"), NULL},
    {METRIC_F64_FLOPS, 2, THREADS_THAT("dfma"), NULL},
    {METRIC_F16_FLOPS, 2, THREADS_THAT("h@(add|mul)"), NULL},
    {METRIC_F16_FLOPS, 4, THREADS_THAT("hfma"), NULL},
    {METRIC_TENSOR_FLOPS, 1, TENSOR_FLOPS, NULL},
    {METRIC_SFU_OPS, WARP_LANES, "sm__inst_executed_pipe_xu.sum", NULL},

    {METRIC_ACTIVE_CYCLES, 1, ACTIVE_CYCLES, NULL},
    {METRIC_ATOMIC_CYCLES, 1, "lts__d_atomic_input_cycles_active.max", NULL},
    {METRIC_ACHIEVED_OCCUPANCY, 0.01, "sm__warps_active" PERCENT, NULL},
    {METRIC_ISSUE_USE, 0.01, "smsp__issue_active" PERCENT, NULL},
    {METRIC_FMA_USE, 0.01, "sm__pipe_fma_cycles_active" PERCENT, NULL},
    {METRIC_F64_USE, 0.01, "sm__pipe_fp64_cycles_active" PERCENT, NULL},
    {METRIC_ALU_USE, 0.01, "sm__pipe_alu_cycles_active" PERCENT, NULL},
    {METRIC_SFU_USE, 0.01, "sm__inst_executed_pipe_xu" PERCENT, NULL},
    {METRIC_TENSOR_USE, 0.01, "sm__pipe_tensor_cycles_active" PERCENT, NULL},
    {METRIC_L1_USE, 0.01, "l1tex__data_pipe_lsu_wavefronts" PERCENT, NULL},
    {METRIC_SHARED_USE, 0.01, "l1tex__data_pipe_lsu_wavefronts_mem_shared" PERCENT, NULL},
    {METRIC_SHARED_ATOMIC_USE, 0.01, "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_atom" PERCENT,
     NULL},

    {METRIC_COALESCING, 1.0 / SECTOR_BYTES, "smsp__sass_data_bytes_mem_global.sum",
     PATCHED_SECTORS},
    {METRIC_SECTORS_PER_REQUEST, 1, SECTORS("global_op_@(ld|st)"), REQUESTS("global_op_@(ld|st)")},
    {METRIC_ATOMIC_REQUESTS, 1, REQUESTS("global_op_@(atom|red)"),
     REQUESTS("global_op_@(ld|st|atom|red)")},
    {METRIC_BANK_CONFLICTS, 1, "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
     "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum"},
    {METRIC_ACTIVE_LANES, 1.0 / WARP_LANES, "smsp__thread_inst_executed_pred_on.sum",
     "smsp__inst_executed.sum"},

    {METRIC_STALL_MEMORY, 1, STALLED("long_scoreboard|drain"), WARP_CYCLES},
    {METRIC_STALL_SHARED, 1, STALLED("short_scoreboard"), WARP_CYCLES},
    {METRIC_STALL_QUEUE, 1, STALLED("lg_throttle|mio_throttle|tex_throttle"), WARP_CYCLES},
    {METRIC_STALL_DEPENDENCY, 1, STALLED("wait"), WARP_CYCLES},
    {METRIC_STALL_UNIT, 1, STALLED("math_pipe_throttle|gmma"), WARP_CYCLES},
    {METRIC_STALL_BARRIER, 1, STALLED("barrier|membar"), WARP_CYCLES},
    {METRIC_STALL_FETCH, 1, STALLED("no_instruction|branch_resolving|imc_miss"), WARP_CYCLES},
};

static bool matches(const char *pattern, const char *counter)
{
    return pattern && fnmatch(pattern, counter, FNM_EXTMATCH) == 0;
}

static bool needs_patches(const struct term *term)
{
    return strstr(term->counters, "_sass_");
}

static void add_matching(struct strings *wanted, const char *pattern,
                         const struct strings *base_metrics)
{
    const char *rollup = strchr(pattern, '.');
    char *base = format_text("%.*s", (int)(rollup - pattern), pattern);
    for (size_t i = 0; i < base_metrics->count; i++) {
        if (!matches(base, base_metrics->items[i]))
            continue;
        char *counter = format_text("%s%s", base_metrics->items[i], rollup);
        add_once(wanted, counter);
        free(counter);
    }
    free(base);
}

struct strings counters_wanted(const struct strings *base_metrics, bool may_patch)
{
    struct strings wanted = {0};
    for (const struct term *term = terms; term < terms + COUNT_OF(terms); term++) {
        if (needs_patches(term) && !may_patch)
            continue;
        add_matching(&wanted, term->counters, base_metrics);
        if (term->per)
            add_matching(&wanted, term->per, base_metrics);
    }
    return wanted;
}

/* False if the chip has none that matches. */
static bool sum_matching(const char *pattern, const struct strings *counters, const double *values,
                         double *sum)
{
    bool any = false;
    *sum = 0;
    for (size_t i = 0; i < counters->count; i++) {
        if (matches(pattern, counters->items[i])) {
            *sum += values[i];
            any = true;
        }
    }
    return any;
}

/* A percentage is of the active cycles. */
void counters_add(const struct strings *counters, double *sums, const double *values)
{
    double before = 0, added = 0;
    sum_matching(ACTIVE_CYCLES, counters, sums, &before);
    sum_matching(ACTIVE_CYCLES, counters, values, &added);
    for (size_t i = 0; i < counters->count; i++)
        sums[i] = strstr(counters->items[i], PERCENT) && before > 0
                      ? (sums[i] * before + values[i] * added) / (before + added)
                      : sums[i] + values[i];
}

static void put_if_finite(json_t *reply, const char *metric, double value)
{
    if (isfinite(value))
        put_metric(reply, metric, value);
}

/* A kernel that cannot be patched reads zero in the counters that need it. */
static bool was_patched(const struct strings *counters, const double *values)
{
    double by_patches = 0;
    double by_hardware = 0;
    return !sum_matching(PATCHED_SECTORS, counters, values, &by_patches) || by_patches > 0 ||
           !sum_matching(SECTORS("global_op_@(ld|st)"), counters, values, &by_hardware) ||
           by_hardware == 0;
}

void counters_put(const struct strings *counters, const double *values, json_t *reply)
{
    const struct term *end = terms + COUNT_OF(terms);
    const bool is_patched = was_patched(counters, values);
    for (const struct term *term = terms; term < end;) {
        const char *metric = term->metric;
        double value = 0;
        bool any = false;
        for (; term < end && text_equal(term->metric, metric); term++) {
            double sum = 0;
            double per = 1;
            any |= (is_patched || !needs_patches(term)) &&
                   sum_matching(term->counters, counters, values, &sum);
            if (term->per)
                sum_matching(term->per, counters, values, &per);
            value += term->weight * sum / per;
        }
        put_if_finite(reply, metric, any ? value : NAN);
    }
    /* Compilers load constants with 16-bit multiply-adds, so those would count where none are. */
    put_if_finite(reply, METRIC_COUNTED_FLOPS,
                  get_metric(reply, METRIC_F32_FLOPS) + get_metric(reply, METRIC_F64_FLOPS) +
                      fmax(0, get_metric(reply, METRIC_TENSOR_FLOPS)));
}
