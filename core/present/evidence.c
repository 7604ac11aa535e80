#include "present/evidence_private.h"

#include "protocol/warning_codes.h"
#include "util/memory.h"

#include <ctype.h>
#include <math.h>

/* Of a roof, what good code gets. */
#define REACHABLE_SHARE 0.85
/* A fault is not named if the roofs leave less to gain. */
#define WORTH_FIXING 1.5

void evidence_note_text(struct evidence *evidence, const char *name, double number,
                        const char *text)
{
    if (isfinite(number) && evidence->count < MOST_FIGURES) {
        evidence->figures[evidence->count].name = name;
        evidence->figures[evidence->count++].value =
            (struct operand){.number = number, .text = text, .is_real = true};
    }
}

double evidence_note(struct evidence *evidence, const char *name, double number)
{
    evidence_note_text(evidence, name, number, NULL);
    return number;
}

double evidence_metric(const struct evidence *evidence, const char *name)
{
    const struct kernel_facts *kernel = evidence->kernel;
    double value = kernel ? NAN : fields_number(&evidence->outcome->metrics, name);
    for (size_t i = 0; kernel && i < kernel->metric_count; i++)
        value = text_equal(kernel->metrics[i].name, name) ? kernel->metrics[i].value : value;
    return value >= 0 ? value : NAN;
}

/* Gives the time in which the GPU works. A cold call's time also includes an empty launch. */
static double note_roofs(struct evidence *evidence)
{
    const struct outcome *outcome = evidence->outcome;
    const double seconds = outcome->seconds.median;
    const double launch = outcome->ceiling->launch_seconds;
    const bool is_cold = text_equal(outcome->record->cache, "cold");
    const double working = is_cold && launch > 0 ? fmax(seconds - launch, seconds / 2) : seconds;
    struct strings warnings = outcome_warnings(outcome);
    const bool memory = outcome->roof.memory_bound;
    const bool binds =
        outcome->roof.cache ||
        strings_find(&warnings, memory ? WARNING_CACHE_RESIDENT : WARNING_OVERSTATED_WORK) < 0;
    const double roof = evidence_note(evidence, "roof", binds ? outcome->roof.share : NAN);
    evidence_note(evidence, memory ? "memory_roof" : "arithmetic_roof", roof * seconds / working);
    evidence_note(evidence, "to_the_roof", 1 / roof);
    if (outcome->record->gpu)
        evidence_note(evidence, "headroom", REACHABLE_SHARE / roof);
    evidence_note(evidence, "launch_bound", strings_find(&warnings, WARNING_LAUNCH_BOUND) >= 0);
    evidence_note(evidence, "launch_seconds", launch);
    evidence_note(evidence, "seconds", seconds);
    evidence_note(evidence, "host_seconds", outcome_host_seconds(outcome));
    evidence_note(evidence, "is_timed_with_host",
                  strings_find(&warnings, WARNING_SYNCHRONISES) >= 0 ||
                      strings_find(&warnings, WARNING_OTHER_STREAM) >= 0);
    evidence_note(evidence, "is_f32", text_equal(outcome->record->work.unit, "f32"));
    if (strings_find(&warnings, WARNING_THROTTLED) >= 0) {
        evidence_note(evidence, "lowered_clock", outcome->record->clock_hz);
        evidence_note(evidence, "peak_clock", outcome->record->host->gpu.peak_clock_hz);
    }
    strings_free(&warnings);
    return working;
}

/* A variant that works on one of its threads is compared with the roofs of one. Where those were
 * not measured, a core is taken to have its share of the arithmetic and of its caches, and three
 * times its share of the bandwidth of memory. */
static struct roof roof_in_reach(const struct evidence *evidence, struct work work, bool in_cache)
{
    const struct outcome *outcome = evidence->outcome;
    const struct ceiling *of_one = host_ceiling(outcome->record->host, false, 1);
    const bool is_alone = evidence_metric(evidence, METRIC_WORKING_THREADS) == 1;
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
    const double streamed = evidence_metric(evidence, METRIC_STREAMED_BYTES);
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
    evidence_note(evidence, "headroom", REACHABLE_SHARE / nearest);
    evidence_note(evidence, "near_a_limit", REACHABLE_SHARE / nearest < WORTH_FIXING);
    evidence_note(evidence, "threads", record->threads);
    evidence_note(evidence, "asked_threads",
                  isdigit((unsigned char)*record->threads_setting) ? record->threads : 1);
    evidence_note(evidence, "serial_share",
                  evidence_metric(evidence, METRIC_LOST_SERIAL) / (1 - 1.0 / record->threads));
    double most = NAN;
    for (enum cause cause = 0; cause <= CAUSE_SLOW_INSTRUCTION; cause++)
        most = fmax(most, evidence_metric(evidence, cause_names[cause].metric));
    evidence_note(evidence, "most_modelled", most);
}

struct evidence evidence_of(const struct outcome *outcome)
{
    struct evidence evidence = {.outcome = outcome};
    const double seconds = note_roofs(&evidence);
    if (outcome->record->gpu)
        note_call_figures(&evidence, seconds);
    else
        note_cpu_figures(&evidence);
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
    const double number =
        metric_named(name).group == GROUP_NONE ? NAN : evidence_metric(known, name);
    if (isfinite(number))
        *value = (struct operand){.number = number, .is_real = true};
    return isfinite(number);
}
