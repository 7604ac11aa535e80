/* The paragraph of a paper that says how and on what its figures were taken. Each sentence follows
 * from the records. It names no folder, user or host, since the paper may be reviewed blind. */
#include "present/escape.h"
#include "present/methods_software.h"
#include "present/present.h"
#include "present/wording.h"
#include "protocol/warning_codes.h"
#include "query/captions.h"
#include "util/memory.h"
#include "util/scan.h"

#include <math.h>
#include <string.h>

enum {
    LONGEST_UNBROKEN_FLAG = 30
};

/* The warnings that bear on a time or a check, and do not make a case suspect. */
static const struct {
    const char *code, *clause;
} CAVEATS[] = {
    {WARNING_SHARED_CPU, "other work shared the cores"},
    {WARNING_SHARED_GPU, "other work shared the device"},
    {WARNING_THROTTLED, "the clock rate dropped"},
    {WARNING_NOISY, "the time did not settle"},
    {WARNING_UNEVEN, "some calls were far slower"},
    {WARNING_DRIFT, "the time drifted"},
    {WARNING_TIMER_FLOOR, "reading the clock is a notable part of the time"},
    {WARNING_LAUNCH_BOUND, "the launch is much of the time"},
    {WARNING_OTHER_STREAM, "the host timed the call with its launch"},
    {WARNING_SYNCHRONISES, "the time includes the launch"},
    {WARNING_CALLS_OVERLAP, "successive calls overlapped"},
    {WARNING_BURST, "sampling was too brief for a power limit to act"},
    {WARNING_FP_MODE, "the floating-point mode changed"},
    {WARNING_ABOVE_ROOF, "the rate exceeded the roof"},
    {WARNING_OVERSTATED_WORK, "counters saw far less work than was declared"},
    {WARNING_FEWER_THREADS, "fewer threads would have been faster"},
    {WARNING_FAILED_RIVAL, "another thread count or library failed"},
    {WARNING_UNEXAMINED, "the result could not be checked on modified inputs"},
    {WARNING_MEAN_TIME, "the time is a mean"},
};

struct range {
    double least, most;
};

/* Of the ok cases, but for `failed` and `skipped`. */
struct method_facts {
    const char *gpu_noun;
    size_t count, on_gpu, cold, with_interval, best_threads, searched, pageable, moved;
    size_t suspect, failed, skipped, imported, references, sampled, by_identity;
    size_t from_turns;
    size_t caveats[COUNT_OF(CAVEATS)];
    struct range rounds, samples, threads, offered_threads;
    struct strings tools, devices, systems, reference_names, interval_sources;
    struct tally machines;
    struct arena arena;
};

static void widen(struct range *range, double value)
{
    *range = (struct range){fmin(range->least, value), fmax(range->most, value)};
}

static void add_range(struct strbuf *text, struct range range)
{
    strbuf_format(text, range.least < range.most ? "%.0f to %.0f" : "%.0f", range.least,
                  range.most);
}

/* "Linux 6.8.0". What follows a kernel's version is the choice of whoever built it. */
static const char *system_of(const struct host *host, struct arena *arena)
{
    const char *release = host->system + strcspn(host->system, " ");
    const size_t digits = *release ? strspn(release + 1, DIGITS ".") : 0;
    return arena_format(arena, "%.*s", (int)(release - host->system + (digits ? digits + 1 : 0)),
                        host->system);
}

static void note_host(struct method_facts *facts, const struct record *record)
{
    const struct host *host = record->host;
    struct arena *arena = &facts->arena;
    if (record->gpu)
        facts->gpu_noun = host->gpu.noun;
    if (record->gpu && *host->gpu.name)
        add_once(&facts->devices,
                 arena_format(arena, "the %s %s%s", host->gpu.noun, host->gpu.name,
                              host->gpu.backend == PERFLAB_OPENCL && host->gpu.is_true_gpu
                                  ? " through OpenCL"
                                  : ""));
    if (*host->cpu.name)
        add_once(&facts->devices,
                 host->cpu.cores ? arena_format(arena, "the CPU %s (%d core%s)", host->cpu.name,
                                                host->cpu.cores, plural(host->cpu.cores))
                                 : arena_format(arena, "the CPU %s", host->cpu.name));
    add_once(&facts->tools,
             *host->imported
                 ? arena_format(arena, "another tool (%s)", host->imported)
                 : arena_format(arena, "perflab%s%s", *host->perflab ? " " : "", host->perflab));
    if (*host->system)
        add_once(&facts->systems, system_of(host, arena));
    tally_add(&facts->machines, *host->imported ? "" : exact_text((double)record->machine).text);
}

static void note_sampling(struct method_facts *facts, const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    const char *source = interval_source(outcome);
    facts->cold += text_equal(record->cache, "cold");
    facts->from_turns += record->is_from_turns;
    facts->with_interval += source != NULL;
    if (source)
        add_once(&facts->interval_sources, source);
    widen(&facts->rounds, (double)outcome->round_count);
    for (size_t i = 0; i < outcome->round_count; i++) {
        const struct record *round = outcome->rounds[i];
        widen(&facts->samples, round->is_from_turns ? NAN : round->samples);
        if (round->threads) {
            widen(&facts->threads, record_working_threads(round));
            widen(&facts->offered_threads, round->threads);
        }
    }
}

static void note_case(struct method_facts *facts, const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    facts->count++;
    facts->on_gpu += record->gpu;
    facts->best_threads += text_equal(record->threads_setting, "best");
    facts->searched += record->phase == PHASE_FINAL;
    facts->moved += isfinite(outcome->with_transfers.median) != 0;
    facts->pageable += isfinite(outcome->with_transfers.median) && record_is_pageable(record);
    facts->suspect += outcome->suspect;
    facts->imported += *record->host->imported != '\0';
    facts->references += record->is_reference;
    if (record->is_reference)
        add_once(&facts->reference_names, record->variant);
    facts->sampled += text_equal(record->coverage, "sampled");
    facts->by_identity += text_equal(record->coverage, "identity");
    struct strings warnings = outcome_warnings(outcome);
    for (size_t i = 0; i < COUNT_OF(CAVEATS); i++)
        facts->caveats[i] += strings_find(&warnings, CAVEATS[i].code) >= 0;
    strings_free(&warnings);
    note_sampling(facts, outcome);
}

static struct method_facts facts_of(const struct study *study)
{
    const struct range none = {NAN, NAN};
    struct method_facts facts = {
        .rounds = none, .samples = none, .threads = none, .offered_threads = none};
    const struct record *last = NULL;
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct record *record = study->outcomes[i].record;
        facts.failed += status_failed(record->status);
        facts.skipped += record->status == STATUS_SKIPPED;
        if (record->status != STATUS_OK)
            continue;
        note_case(&facts, &study->outcomes[i]);
        if (!last || last->host != record->host || last->gpu != record->gpu)
            note_host(&facts, record);
        last = record;
    }
    return facts;
}

static void add_list(struct strbuf *text, const char *lead, const struct strings *items,
                     struct arena *arena)
{
    if (items->count)
        strbuf_format(text, "%s%s", lead, prose_list(arena, items, items->count));
}

static void add_setting(struct strbuf *text, const struct study *study, struct method_facts *facts)
{
    add_list(text, "Measurements were taken with ", &facts->tools, &facts->arena);
    if (facts->machines.names.count > 1)
        strbuf_format(text, " on %zu machines", facts->machines.names.count);
    add_list(text, facts->machines.names.count > 1 ? ", with " : " on ", &facts->devices,
             &facts->arena);
    add_list(text, " under ", &facts->systems, &facts->arena);
    struct strbuf version = {0};
    add_version(&version, study->results);
    strbuf_format(text, "%s%s.", version.length ? ", at " : "", strbuf_text(&version));
    strbuf_free(&version);
    add_software(text, study);
}

static void add_verification(struct strbuf *text, const struct method_facts *facts)
{
    if (facts->references == facts->count) {
        strbuf_add(text, " Only the reference was timed, so no result was verified.");
        return;
    }
    strbuf_add(text, " Each result");
    if (facts->reference_names.count == 1)
        strbuf_format(text, " but that of the reference, %s,", facts->reference_names.items[0]);
    else if (facts->references)
        strbuf_add(text, " but those of the references");
    strbuf_add(text, " was verified before and after timing");
    if (facts->sampled || facts->by_identity)
        strbuf_format(
            text, ", in %s cases %s%s%s",
            facts->sampled + facts->by_identity + facts->references < facts->count ? "some" : "all",
            facts->sampled ? "on a sample of its elements" : "",
            facts->sampled && facts->by_identity ? " or " : "",
            facts->by_identity ? "through a mathematical identity" : "");
    strbuf_add(text, ".");
}

static void add_sampling(struct strbuf *text, const struct method_facts *facts)
{
    strbuf_add(text, facts->samples.most == 1 ? " A time is " : " A time is the median of ");
    if (facts->samples.least > 0) {
        add_range(text, facts->samples);
        strbuf_add(text, " ");
    }
    strbuf_format(text, "sample%s%s", plural(facts->samples.most),
                  facts->cold == facts->count ? ", each one call after a cache flush"
                  : facts->cold ? ": one call after a cache flush in cold cases, and calls back to "
                                  "back in hot ones"
                                : " of calls back to back, with warm caches");
    if (facts->rounds.most > 1) {
        strbuf_add(text, ", and then the median over ");
        add_range(text, facts->rounds);
        strbuf_add(text, " rounds in separate processes");
    }
    if (facts->from_turns)
        strbuf_format(text, ", or in %zu close case%s the median of six interleaved repeats",
                      facts->from_turns, plural((double)facts->from_turns));
    strbuf_add(text, ".");
}

static void add_intervals(struct strbuf *text, struct method_facts *facts)
{
    if (facts->interval_sources.count)
        strbuf_format(text, " The 95%% confidence intervals are %s%s.",
                      arena_adopt(&facts->arena, strings_join(&facts->interval_sources, " or ")),
                      facts->with_interval < facts->count ? ", where samples sufficed" : "");
    else
        strbuf_add(text, " Samples were too few for intervals.");
}

static void add_devices(struct strbuf *text, const struct method_facts *facts)
{
    if (facts->on_gpu)
        strbuf_format(text, " %s times leave out transfers.", facts->gpu_noun);
    if (facts->moved)
        strbuf_format(
            text,
            " Times with transfers add the launch, and the copies from and to %s host memory.",
            facts->pageable == facts->moved ? "pageable"
            : facts->pageable               ? "pinned or, where so marked, pageable"
                                            : "pinned");
    if (facts->threads.most > 0) {
        strbuf_add(text, " CPU variants ran on ");
        add_range(text, facts->threads);
        strbuf_format(text, " pinned thread%s", plural(facts->threads.most));
        if (facts->offered_threads.most > facts->threads.most)
            strbuf_format(text, ", of %.0f offered", facts->offered_threads.most);
        strbuf_add(text, facts->best_threads ? "; best is the fastest count of those tried." : ".");
    }
    if (facts->searched)
        strbuf_add(text, " Tuned variants use the best configuration that a search found.");
}

static void add_caveats(struct strbuf *text, struct method_facts *facts)
{
    struct strings clauses = {0};
    bool has_total = false;
    for (size_t i = 0; i < COUNT_OF(CAVEATS); i++) {
        const size_t count = facts->caveats[i];
        if (count == facts->count)
            strings_format(&clauses, "in every case, %s", CAVEATS[i].clause);
        else if (count && !has_total)
            strings_format(&clauses, "in %zu of %zu cases, %s", count, facts->count,
                           CAVEATS[i].clause);
        else if (count)
            strings_format(&clauses, "in %zu, %s", count, CAVEATS[i].clause);
        has_total |= count && count < facts->count;
    }
    if (clauses.count)
        strbuf_format(text, " I%s.", arena_adopt(&facts->arena, strings_join(&clauses, "; ")) + 1);
    strings_free(&clauses);
}

static void add_count(struct strbuf *text, size_t count, const char *kind, const char *fate)
{
    if (count)
        strbuf_format(text, " %zu %s case%s %s.", count, kind, count == 1 ? " is" : "s are", fate);
}

/* A line must not break at the hyphen that begins a flag. */
static void write_paragraph(FILE *to, const char *text)
{
    struct strings words = strings_split(text, " ");
    fputs("\\begin{sloppypar}\n", to);
    for (size_t i = 0; i < words.count; i++) {
        const bool is_kept =
            *words.items[i] == '-' && strlen(words.items[i]) <= LONGEST_UNBROKEN_FLAG;
        fprintf(to, "%s%s", i ? " " : "", is_kept ? "\\mbox{" : "");
        write_latex_text(to, words.items[i]);
        fputs(is_kept ? "}" : "", to);
    }
    fputs("\n\\end{sloppypar}\n", to);
    strings_free(&words);
}

void export_methods(FILE *to, const struct study *study)
{
    struct method_facts facts = facts_of(study);
    struct strbuf text = {0};
    if (facts.count)
        add_setting(&text, study, &facts);
    else
        strbuf_add(&text, "No case gave a result.");
    if (facts.imported) {
        strbuf_add(&text, " The times were imported, and perflab verified none of the results.");
    } else if (facts.count) {
        add_verification(&text, &facts);
        add_sampling(&text, &facts);
        add_intervals(&text, &facts);
        add_devices(&text, &facts);
    }
    if (facts.count)
        add_caveats(&text, &facts);
    if (facts.failed && facts.skipped)
        strbuf_format(&text, " %zu failed and %zu skipped cases are left out.", facts.failed,
                      facts.skipped);
    else
        add_count(&text, facts.failed + facts.skipped, facts.failed ? "failed" : "skipped",
                  "left out");
    add_count(&text, facts.suspect, "suspect", "not ranked");
    if (*shortfall_text(study))
        strbuf_format(&text, " %s", shortfall_text(study));
    write_paragraph(to, strbuf_text(&text));
    strbuf_free(&text);
    struct strings *lists[] = {&facts.tools, &facts.devices, &facts.systems, &facts.reference_names,
                               &facts.interval_sources};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        strings_free(lists[i]);
    tally_free(&facts.machines);
    arena_free(&facts.arena);
}
