#include "present/evidence.h"

#include "protocol/warning_codes.h"
#include "util/memory.h"

#include <ctype.h>
#include <math.h>

/* A kernel that takes this share of a call's time is taken to represent the call. */
#define MAIN_SHARE 0.6
/* Of a roof, what good code gets. */
#define REACHABLE_SHARE 0.85
/* A flaw is not named if the roofs leave less to gain. */
#define WORTH_FIXING 1.5

enum {
    WARP_LANES = 32
};

static void note_text(struct evidence *evidence, const char *name, double number, const char *text)
{
    if (isfinite(number) && evidence->count < MOST_FIGURES) {
        evidence->figures[evidence->count].name = name;
        evidence->figures[evidence->count++].value =
            (struct operand){.number = number, .text = text, .is_real = true};
    }
}

static double note(struct evidence *evidence, const char *name, double number)
{
    note_text(evidence, name, number, NULL);
    return number;
}

static double metric(const struct evidence *evidence, const char *name)
{
    const double value = fields_number(&evidence->outcome->metrics, name);
    return value >= 0 ? value : NAN;
}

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

/* Gives the time in which the GPU works. A cold call's time also includes an empty launch. */
static double note_roofs(struct evidence *evidence)
{
    const struct outcome *outcome = evidence->outcome;
    const double seconds = outcome->seconds.median;
    const double launch = outcome->ceiling->launch_seconds;
    const double launches = metric(evidence, METRIC_LAUNCHES);
    const bool is_cold = text_equal(outcome->record->cache, "cold");
    const double working = is_cold && launch > 0 ? fmax(seconds - launch, seconds / 2) : seconds;
    struct strings warnings = outcome_warnings(outcome);
    const bool memory = outcome->roof.memory_bound;
    const bool binds =
        outcome->roof.cache ||
        strings_find(&warnings, memory ? WARNING_CACHE_RESIDENT : WARNING_OVERSTATED_WORK) < 0;
    const double roof = note(evidence, "roof", binds ? outcome->roof.share : NAN);
    note(evidence, memory ? "memory_roof" : "arithmetic_roof", roof * seconds / working);
    note(evidence, "launch_bound", strings_find(&warnings, WARNING_LAUNCH_BOUND) >= 0);
    note(evidence, "launch_seconds", launch);
    note(evidence, "seconds", seconds);
    note(evidence, "host_seconds", outcome_host_seconds(outcome));
    note(evidence, "is_timed_with_host",
         strings_find(&warnings, WARNING_SYNCHRONISES) >= 0 ||
             strings_find(&warnings, WARNING_OTHER_STREAM) >= 0);
    note(evidence, "is_f32", text_equal(outcome->record->work.unit, "f32"));
    if (strings_find(&warnings, WARNING_THROTTLED) >= 0) {
        note(evidence, "lowered_clock", outcome->record->clock_hz);
        note(evidence, "peak_clock", outcome->record->host->gpu.peak_clock_hz);
    }
    double longest = note(evidence, "seconds_each", seconds / launches);
    const struct kernel_list *kernels = outcome_kernels(outcome);
    for (size_t i = 0; i < kernels->count; i++)
        longest = fmax(longest, seconds * kernels->items[i].share / kernels->items[i].launches);
    note(evidence, "longest_launch", longest);
    note(evidence, "passes", launches > 1 ? launches : NAN);
    strings_free(&warnings);
    return working;
}

static void note_main_kernel(struct evidence *evidence)
{
    const struct kernel_list *kernels = outcome_kernels(evidence->outcome);
    const struct kernel_facts *main = kernels->count ? kernels->items : NULL;
    for (size_t i = 1; i < kernels->count; i++)
        main = kernels->items[i].share > main->share ? &kernels->items[i] : main;
    if (!main || !(main->share >= MAIN_SHARE || kernels->count == 1))
        return;
    const int multiprocessors = evidence->outcome->record->host->gpu.multiprocessors;
    const double threads = extent_of(main->block);
    note(evidence, "multiprocessors", multiprocessors ? (double)multiprocessors : NAN);
    note(evidence, "main_share", main->share);
    note(evidence, "blocks", extent_of(main->grid));
    note(evidence, "threads", threads);
    note(evidence, "waves", main->waves);
    /* Blocks of equal length end together only if they fill the last wave, and each multiprocessor
     * gets as many. */
    const double each = extent_of(main->grid) / multiprocessors;
    note(evidence, "even_share",
         fmin(each / ceil(each), main->waves > 1 ? main->waves / ceil(main->waves) : 1));
    note(evidence, "room", main->occupancy);
    note(evidence, "main_registers", main->registers);
    note(evidence, "main_spills", main->spill_bytes > 0 ? main->spill_bytes : NAN);
    note_text(evidence, "room_limit", *main->occupancy_limit ? 0 : NAN, main->occupancy_limit);
}

/* A block that is no whole number of warps leaves lanes idle without any branch. */
static double lanes_of(const struct evidence *evidence)
{
    struct operand threads = {.number = WARP_LANES, .is_real = true};
    evidence_find(evidence, "threads", &threads);
    return metric(evidence, METRIC_ACTIVE_LANES) * ceil(threads.number / WARP_LANES) * WARP_LANES /
           threads.number;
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
    const double global = metric(evidence, METRIC_GLOBAL_BYTES);
    const double local = metric(evidence, METRIC_LOCAL_BYTES);
    note(evidence, "traffic", metric(evidence, METRIC_DRAM_BYTES) / bytes);
    note(evidence, "l2_traffic", metric(evidence, METRIC_L2_REQUESTED_BYTES) / bytes);
    note(evidence, "l1_traffic", global / bytes);
    /* Bulk copies bypass L1. */
    note(evidence, "local", local / (local + fmax(global, bytes)));
}

/* How near each part is to its limit. Counters give that for the cycles in which a multiprocessor
 * had a warp, and these are for the whole call. */
static void note_loads(struct evidence *evidence, double seconds)
{
    const struct outcome *outcome = evidence->outcome;
    const double cycles = seconds * outcome->record->clock_hz;
    const double active = note(evidence, "active", metric(evidence, METRIC_ACTIVE_CYCLES) / cycles);
    const double scale = fmin(1, active);
    const struct named_share units[] = {
        {"instruction issue", scale * metric(evidence, METRIC_ISSUE_USE)},
        {"f32 arithmetic", scale * metric(evidence, METRIC_FMA_USE)},
        {"f64 arithmetic", scale * metric(evidence, METRIC_F64_USE)},
        {"integer arithmetic", scale * metric(evidence, METRIC_ALU_USE)},
        {"the special-function unit", scale * metric(evidence, METRIC_SFU_USE)},
        {"tensor arithmetic", scale * metric(evidence, METRIC_TENSOR_USE)}};
    const double dram = metric(evidence, METRIC_DRAM_BYTES) / seconds /
                        roof_bandwidth(outcome->ceiling, outcome->record->work);
    const double l2 =
        metric(evidence, METRIC_L2_REQUESTED_BYTES) / seconds / l2_bandwidth(outcome->ceiling);
    const struct named_share parts[] = {
        greatest(units, COUNT_OF(units)),
        {"main memory", note(evidence, "dram", dram)},
        {"L2", note(evidence, "l2", l2)},
        {"L1 with shared memory", note(evidence, "l1", scale * metric(evidence, METRIC_L1_USE))},
        {"the atomic unit",
         note(evidence, "atomic", metric(evidence, METRIC_ATOMIC_CYCLES) / cycles)}};
    const struct named_share busiest = greatest(parts, COUNT_OF(parts));
    note(evidence, "compute", parts[0].value);
    note(evidence, "issue", units[0].value);
    note(evidence, "f64", units[2].value);
    note(evidence, "f64_or_conversions", fmax(units[2].value, units[4].value));
    note(evidence, "shared", scale * metric(evidence, METRIC_SHARED_USE));
    note(evidence, "shared_atomic", scale * metric(evidence, METRIC_SHARED_ATOMIC_USE));
    const double load = note(evidence, "busiest", isfinite(dram) ? busiest.value : NAN);
    note(evidence, "busiest_while_active", load / scale);
    const double idle_seconds =
        note(evidence, "idle_seconds", outcome->seconds.median - scale * seconds);
    note(evidence, "idle", idle_seconds / outcome->seconds.median);
    note_text(evidence, "busiest_part", busiest.value, busiest.words);
}

static void note_stalls(struct evidence *evidence)
{
    const struct named_share stalls[] = {
        {"for memory", metric(evidence, METRIC_STALL_MEMORY)},
        {"for shared memory or a special function", metric(evidence, METRIC_STALL_SHARED)},
        {"for a memory queue", metric(evidence, METRIC_STALL_QUEUE)},
        {"for an earlier instruction", metric(evidence, METRIC_STALL_DEPENDENCY)},
        {"for an arithmetic unit", metric(evidence, METRIC_STALL_UNIT)},
        {"at barriers", metric(evidence, METRIC_STALL_BARRIER)},
        {"for instructions", metric(evidence, METRIC_STALL_FETCH)}};
    const struct named_share main = greatest(stalls, COUNT_OF(stalls));
    note(evidence, "stall", main.value);
    note_text(evidence, "stall_cause", main.value, main.words);
    note(evidence, "memory_stalls", stalls[0].value + stalls[2].value);
}

/* A variant that works on one of its threads is set against the roofs of one. Where those were not
 * measured, a core is taken to have its share of the arithmetic and of its caches, and three times
 * its share of the bandwidth of memory. */
static struct roof roof_in_reach(const struct evidence *evidence, struct work work, bool in_cache)
{
    const struct outcome *outcome = evidence->outcome;
    const struct ceiling *of_one = host_ceiling(outcome->record->host, false, 1);
    const bool is_alone = metric(evidence, METRIC_WORKING_THREADS) == 1;
    const struct ceiling *ceiling = is_alone && of_one != &no_ceiling ? of_one : outcome->ceiling;
    struct roof roof = (in_cache ? cache_roof_of : roof_of)(ceiling, work, outcome->seconds.median);
    const double threads = is_alone ? ceiling->threads : 1;
    roof.share *= roof.memory_bound && !roof.cache ? fmax(1, threads / 3) : threads;
    return roof;
}

static void note_cpu_figures(struct evidence *evidence)
{
    const struct outcome *outcome = evidence->outcome;
    const struct record *record = outcome->record;
    const struct ceiling *ceiling = outcome->ceiling;
    const double streamed = metric(evidence, METRIC_STREAMED_BYTES);
    const bool stays_in_cache = strings_find(&record->warnings, WARNING_CACHE_RESIDENT) >= 0;
    const struct roof declared = roof_in_reach(evidence, record->work, stays_in_cache);
    /* Data that is used again comes from the cache that holds it all. */
    const double cached =
        ceiling->cache_count ? ceiling->caches[ceiling->cache_count - 1].bytes : 0;
    const struct work data = {record->work.bytes > 0 ? record->work.bytes : cached, .unit = "",
                              .copy_share = NAN};
    const double traffic =
        roof_in_reach(evidence, data, data.bytes <= cached).share * streamed / data.bytes;
    const double nearest = fmax(declared.share, traffic);
    note(evidence, "headroom", REACHABLE_SHARE / nearest);
    note(evidence, "near_a_limit", REACHABLE_SHARE / nearest < WORTH_FIXING);
    note(evidence, "threads", record->threads);
    note(evidence, "asked_threads",
         isdigit((unsigned char)*record->threads_setting) ? record->threads : 1);
    note(evidence, "serial_share",
         metric(evidence, METRIC_LOST_SERIAL) / (1 - 1.0 / record->threads));
    double most = NAN;
    for (enum cause cause = 0; cause <= CAUSE_SLOW_INSTRUCTION; cause++)
        most = fmax(most, metric(evidence, cause_names[cause].metric));
    note(evidence, "most_modelled", most);
}

struct evidence evidence_of(const struct outcome *outcome)
{
    struct evidence evidence = {.outcome = outcome};
    const double seconds = note_roofs(&evidence);
    if (!outcome->record->gpu) {
        note_cpu_figures(&evidence);
        return evidence;
    }
    note_main_kernel(&evidence);
    note(&evidence, "lanes", lanes_of(&evidence));
    note_traffic(&evidence);
    note_loads(&evidence, seconds);
    note_stalls(&evidence);
    return evidence;
}

bool evidence_find(const void *evidence, const char *name, struct operand *value)
{
    const struct evidence *known = evidence;
    for (size_t i = 0; i < known->count; i++) {
        if (text_equal(known->figures[i].name, name)) {
            *value = known->figures[i].value;
            return true;
        }
    }
    /* Another tool's metric must not pass for a figure of that name. */
    const double number = metric_named(name).group == GROUP_NONE ? NAN : metric(known, name);
    if (isfinite(number))
        *value = (struct operand){.number = number, .is_real = true};
    return isfinite(number);
}
