/* The figures of a GPU's call, or of one of its kernels. */
#include "present/evidence_private.h"

#include "util/memory.h"

#include <math.h>

/* A kernel that takes this share of a call's time is taken to represent the call. */
#define MAIN_SHARE 0.6
/* The sum of its kernels' times, over a call's. */
#define OVERLAPPING 1.2
/* Shares of a part's limit: from which the rules call it busy; and at which no other could matter
 * much more. */
#define BUSY 0.6
#define NEARLY_FULL 0.8

enum {
    WARP_LANES = 32,
    CACHE_LINE_BYTES = 128,
    /* In each cycle of a multiprocessor. Chips with little f64 convert more slowly. */
    INSTRUCTIONS_ISSUED = 4,
    CONVERSIONS_OF_LANES = 16
};

struct named_share {
    const char *words;
    double value;
};

static struct named_share greatest(const struct named_share *all, size_t count)
{
    struct named_share most = {"", NAN};
    for (size_t i = 0; i < count; i++)
        if (isfinite(all[i].value) && !(all[i].value <= most.value))
            most = all[i];
    return most;
}

static void note_shape(struct evidence *evidence, const struct kernel_facts *main)
{
    const int multiprocessors = evidence->outcome->record->host->gpu.multiprocessors;
    const double threads = extent_of(main->block);
    evidence_note(evidence, "multiprocessors", multiprocessors ? (double)multiprocessors : NAN);
    evidence_note(evidence, "main_share", evidence->kernel ? 1 : main->share);
    evidence_note(evidence, "blocks", extent_of(main->grid));
    evidence_note(evidence, "threads", threads);
    evidence_note(evidence, "waves", main->waves);
    /* Blocks of equal length end together only if they fill the last wave, and each multiprocessor
     * gets as many. */
    const double each = extent_of(main->grid) / multiprocessors;
    evidence_note(evidence, "even_share",
                  fmin(each / ceil(each), main->waves > 1 ? main->waves / ceil(main->waves) : 1));
    evidence_note(evidence, "room", main->occupancy);
    evidence_note(evidence, "main_registers", main->registers);
    evidence_note(evidence, "main_spills", main->spill_bytes > 0 ? main->spill_bytes : NAN);
    evidence_note_text(evidence, "room_limit", *main->occupancy_limit ? 0 : NAN,
                       main->occupancy_limit);
}

/* A block that is no whole number of warps leaves lanes idle without any branch. */
static double lanes_of(const struct evidence *evidence)
{
    struct operand threads = {.number = WARP_LANES, .is_real = true};
    evidence_find(evidence, "threads", &threads);
    return evidence_metric(evidence, METRIC_ACTIVE_LANES) * ceil(threads.number / WARP_LANES) *
           WARP_LANES / threads.number;
}

static double l2_bandwidth(const struct ceiling *ceiling)
{
    for (size_t i = 0; i < ceiling->cache_count; i++)
        if (text_equal(ceiling->caches[i].name, "L2"))
            return ceiling->caches[i].per_second;
    return NAN;
}

static void note_traffic(struct evidence *evidence)
{
    const double bytes = evidence->outcome->record->work.bytes;
    const double global = evidence_metric(evidence, METRIC_GLOBAL_BYTES);
    const double local = evidence_metric(evidence, METRIC_LOCAL_BYTES);
    evidence_note(evidence, "traffic", evidence_metric(evidence, METRIC_DRAM_BYTES) / bytes);
    evidence_note(evidence, "l2_traffic",
                  evidence_metric(evidence, METRIC_L2_REQUESTED_BYTES) / bytes);
    evidence_note(evidence, "l1_traffic", global / bytes);
    /* Bulk copies bypass L1. */
    evidence_note(evidence, "local", local / (local + fmax(global, bytes)));
}

static void note_idle_time(struct evidence *evidence, double active_seconds)
{
    const double seconds =
        evidence->kernel ? evidence->kernel->seconds : evidence->outcome->seconds.median;
    evidence_note(evidence, "idle",
                  evidence_note(evidence, "idle_seconds", seconds - active_seconds) / seconds);
}

/* How near each part is to its limit. Counters give that for the cycles in which a multiprocessor
 * had a warp, and these are for the whole call. */
static void note_loads(struct evidence *evidence, double seconds)
{
    const struct outcome *outcome = evidence->outcome;
    const double cycles = seconds * outcome->record->clock_hz;
    const double active =
        evidence_note(evidence, "active", evidence_metric(evidence, METRIC_ACTIVE_CYCLES) / cycles);
    const double scale = fmin(1, active);
    const struct named_share units[] = {
        {"instruction issue", scale * evidence_metric(evidence, METRIC_ISSUE_USE)},
        {"f32 arithmetic", scale * evidence_metric(evidence, METRIC_FMA_USE)},
        {"f64 arithmetic", scale * evidence_metric(evidence, METRIC_F64_USE)},
        {"integer arithmetic", scale * evidence_metric(evidence, METRIC_ALU_USE)},
        {"the special-function unit", scale * evidence_metric(evidence, METRIC_SFU_USE)},
        {"tensor arithmetic", scale * evidence_metric(evidence, METRIC_TENSOR_USE)}};
    const double full_traffic = seconds * roof_bandwidth(outcome->ceiling, outcome->record->work);
    const double dram = evidence_metric(evidence, METRIC_DRAM_BYTES) / full_traffic;
    /* Jetson's and GB10's chips cannot count that, but it is no more than what L2 is asked for. */
    const double most_dram =
        isfinite(dram) ? dram : evidence_metric(evidence, METRIC_L2_REQUESTED_BYTES) / full_traffic;
    const double l2 = evidence_metric(evidence, METRIC_L2_REQUESTED_BYTES) / seconds /
                      l2_bandwidth(outcome->ceiling);
    const struct named_share parts[] = {
        greatest(units, COUNT_OF(units)),
        {"main memory", evidence_note(evidence, "dram", dram)},
        {"main memory, if no request hits in L2", most_dram < BUSY ? most_dram : NAN},
        {"L2", evidence_note(evidence, "l2", l2)},
        {"L1 with shared memory",
         evidence_note(evidence, "l1", scale * evidence_metric(evidence, METRIC_L1_USE))},
        {"the atomic unit",
         evidence_note(evidence, "atomic",
                       evidence_metric(evidence, METRIC_ATOMIC_CYCLES) / cycles)}};
    const struct named_share busiest = greatest(parts, COUNT_OF(parts));
    evidence_note(evidence, "compute", parts[0].value);
    evidence_note(evidence, "issue", units[0].value);
    evidence_note(evidence, "f64", units[2].value);
    evidence_note(evidence, "f64_or_conversions", fmax(units[2].value, units[4].value));
    evidence_note(evidence, "shared", scale * evidence_metric(evidence, METRIC_SHARED_USE));
    evidence_note(evidence, "shared_atomic",
                  scale * evidence_metric(evidence, METRIC_SHARED_ATOMIC_USE));
    const bool is_known = most_dram <= busiest.value || busiest.value >= NEARLY_FULL;
    const double load =
        evidence_note(evidence, "busiest", isfinite(most_dram) && is_known ? busiest.value : NAN);
    if (isnan(dram) && isfinite(most_dram))
        evidence_note(evidence, "busiest_counted", busiest.value);
    evidence_note(evidence, "busiest_while_active", load / scale);
    note_idle_time(evidence, scale * seconds);
    evidence_note_text(evidence, "busiest_part", busiest.value, busiest.words);
}

static void note_stalls(struct evidence *evidence)
{
    const struct named_share stalls[] = {
        {"for memory", evidence_metric(evidence, METRIC_STALL_MEMORY)},
        {"for shared memory or a special function", evidence_metric(evidence, METRIC_STALL_SHARED)},
        {"for a memory queue", evidence_metric(evidence, METRIC_STALL_QUEUE)},
        {"for an earlier instruction", evidence_metric(evidence, METRIC_STALL_DEPENDENCY)},
        {"for an arithmetic unit", evidence_metric(evidence, METRIC_STALL_UNIT)},
        {"at barriers", evidence_metric(evidence, METRIC_STALL_BARRIER)},
        {"for instructions", evidence_metric(evidence, METRIC_STALL_FETCH)}};
    const struct named_share main = greatest(stalls, COUNT_OF(stalls));
    evidence_note(evidence, "stall", main.value);
    evidence_note_text(evidence, "stall_cause", main.value, main.words);
    evidence_note(evidence, "memory_stalls", stalls[0].value + stalls[2].value);
}

/* The least that each part must be loaded, to do what the instrumented code was seen to do. */
static void note_estimated_loads(struct evidence *evidence, double seconds)
{
    const struct outcome *outcome = evidence->outcome;
    const struct host *host = outcome->record->host;
    const double clock =
        outcome->record->clock_hz > 0 ? outcome->record->clock_hz : host->gpu.peak_clock_hz;
    const double cycles = seconds * clock * host->gpu.multiprocessors;
    const double instructions = evidence_metric(evidence, METRIC_INSTRUCTIONS);
    if (!(instructions > 0))
        return;
    const double global = evidence_metric(evidence, METRIC_GLOBAL_BYTES),
                 local = evidence_metric(evidence, METRIC_LOCAL_BYTES);
    const double f64 = 2 * WARP_LANES * evidence_metric(evidence, METRIC_F64_INSTRUCTIONS) /
                       seconds / ceiling_rate(outcome->ceiling, "f64");
    const struct named_share parts[] = {
        {"instruction issue",
         evidence_note(evidence, "least_issue", instructions / INSTRUCTIONS_ISSUED / cycles)},
        {"f64 arithmetic",
         evidence_note(evidence, "least_f64",
                       fmax(f64, evidence_metric(evidence, METRIC_F64_CONVERSIONS) * WARP_LANES /
                                     CONVERSIONS_OF_LANES / cycles))},
        {"shared memory", evidence_note(evidence, "least_shared",
                                        evidence_metric(evidence, METRIC_SHARED_CYCLES) / cycles)},
        {"L1",
         evidence_note(evidence, "least_l1",
                       (evidence_metric(evidence, METRIC_CACHE_LINES) + local / CACHE_LINE_BYTES) /
                           cycles)}};
    const struct named_share busiest = greatest(parts, COUNT_OF(parts));
    evidence_note(evidence, "least_busiest", busiest.value);
    evidence_note_text(evidence, "least_busiest_part", busiest.value, busiest.words);
    evidence_note(evidence, "least_shared_atomic",
                  evidence_metric(evidence, METRIC_SHARED_ATOMIC_CYCLES) / cycles);
    evidence_note(evidence, "requested",
                  (global + local) / seconds /
                      roof_bandwidth(outcome->ceiling, outcome->record->work));
    const bool is_counted = isfinite(evidence_metric(evidence, METRIC_ACTIVE_CYCLES));
    evidence_note(evidence, "is_instrumented", !is_counted);
    if (!is_counted)
        note_idle_time(
            evidence,
            seconds * evidence_note(evidence, "active", evidence_metric(evidence, METRIC_BALANCE)));
}

static void note_figures(struct evidence *evidence, double seconds)
{
    evidence_note(evidence, "lanes", lanes_of(evidence));
    note_traffic(evidence);
    note_estimated_loads(evidence, seconds);
    note_loads(evidence, seconds);
    note_stalls(evidence);
}

bool runs_in_series(const struct outcome *outcome)
{
    const struct kernel_list *kernels = outcome_kernels(outcome);
    return kernels->count &&
           kernels->items->seconds / kernels->items->share <= OVERLAPPING * outcome->seconds.median;
}

void note_call_figures(struct evidence *evidence, double working)
{
    const struct outcome *outcome = evidence->outcome;
    const double seconds = outcome->seconds.median,
                 launches = evidence_metric(evidence, METRIC_LAUNCHES);
    double longest = evidence_note(evidence, "seconds_each", seconds / launches);
    const struct kernel_list *kernels = outcome_kernels(outcome);
    for (size_t i = 0; i < kernels->count; i++)
        longest = fmax(longest, seconds * kernels->items[i].share / kernels->items[i].launches);
    evidence_note(evidence, "longest_launch", longest);
    evidence_note(evidence, "passes", launches > 1 ? launches : NAN);
    const struct kernel_facts *main = kernels->count ? kernels->items : NULL;
    for (size_t i = 1; i < kernels->count; i++)
        main = kernels->items[i].share > main->share ? &kernels->items[i] : main;
    const double busy = main ? main->seconds / main->share : NAN;
    evidence_note(evidence, "between_kernels", 1 - busy / seconds);
    evidence_note(evidence, "in_series", runs_in_series(outcome));
    evidence_note(evidence, "is_untraced", isnan(busy));
    if (main && (main->share >= MAIN_SHARE || kernels->count == 1))
        note_shape(evidence, main);
    note_figures(evidence, working);
}

/* No work is declared for a kernel. Its roof is the time that its own traffic and launches need. */
struct evidence kernel_evidence_of(const struct outcome *outcome, const struct kernel_facts *kernel)
{
    struct evidence evidence = {.outcome = outcome, .kernel = kernel};
    const double launch =
        evidence_note(&evidence, "launch_seconds", outcome->ceiling->launch_seconds);
    const double seconds = evidence_note(&evidence, "seconds", kernel->seconds);
    const double bytes = fmin(evidence_metric(&evidence, METRIC_DRAM_BYTES),
                              evidence_metric(&evidence, METRIC_COALESCING) *
                                  evidence_metric(&evidence, METRIC_GLOBAL_BYTES));
    const double least = fmax(kernel->launches * launch,
                              bytes / roof_bandwidth(outcome->ceiling, outcome->record->work));
    evidence_note(&evidence, "to_the_roof", fmax(1, seconds / least));
    evidence_note(&evidence, "launches", kernel->launches);
    evidence_note(&evidence, "launch_bound", seconds < kernel->launches * launch);
    evidence_note(&evidence, "in_series", runs_in_series(outcome));
    evidence_note(&evidence, "is_timed_with_host", false);
    evidence_note(&evidence, "is_f32", text_equal(outcome->record->work.unit, "f32"));
    note_shape(&evidence, kernel);
    note_figures(&evidence, seconds);
    return evidence;
}
