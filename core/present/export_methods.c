/* The paragraph of a paper that says how and on what its figures were taken. */
#include "present/escape.h"
#include "present/present.h"
#include "present/wording.h"
#include "util/scan.h"

#include <math.h>
#include <string.h>

struct range {
    double least, most;
};

/* Of the ok cases. */
struct method_facts {
    const char *gpu_noun;
    size_t count, on_gpu, cold, with_interval, best_threads, searched, pageable, moved;
    size_t suspect, failed, unverified, partly_verified, with_roof, from_turns;
    struct range rounds, samples, threads;
    struct strings machines, software, tools;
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

static void add_formatted(struct strings *names, char *text)
{
    add_once(names, text);
    free(text);
}

static void note_host(struct method_facts *facts, const struct record *record)
{
    const struct host *host = record->host;
    if (record->gpu && *host->gpu.name)
        add_formatted(&facts->machines,
                      format_text("the %s %s%s", host->gpu.noun, host->gpu.name,
                                  host->gpu.backend == PERFLAB_OPENCL && host->gpu.is_true_gpu
                                      ? " through OpenCL"
                                      : ""));
    if (record->gpu)
        facts->gpu_noun = host->gpu.noun;
    if (*host->cpu.name)
        add_formatted(&facts->machines, host->cpu.cores
                                            ? format_text("the CPU %s (%d core%s)", host->cpu.name,
                                                          host->cpu.cores, plural(host->cpu.cores))
                                            : format_text("the CPU %s", host->cpu.name));
    add_formatted(&facts->tools,
                  *host->imported
                      ? format_text("another tool (%s)", host->imported)
                      : format_text("perflab%s%s", *host->perflab ? " " : "", host->perflab));
    if (*host->system)
        add_once(&facts->software, host->system);
    if (record->gpu && host->gpu.backend != PERFLAB_CUDA)
        add_formatted(&facts->software,
                      format_text("%s with driver %s", host->gpu.runtime, host->gpu.driver));
    else if (record->gpu && *host->gpu.runtime)
        add_formatted(&facts->software, format_text("CUDA %s with a driver for CUDA %s",
                                                    host->gpu.runtime, host->gpu.driver));
    for (size_t i = 0; i < host->libraries.count; i++) {
        const struct field *library = &host->libraries.items[i];
        add_formatted(&facts->software, format_text("%s %s", library->name, library->text));
    }
}

static struct method_facts facts_of(const struct study *study)
{
    struct method_facts facts = {
        .rounds = {NAN, NAN}, .samples = {NAN, NAN}, .threads = {NAN, NAN}};
    const struct record *last = NULL;
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct outcome *outcome = &study->outcomes[i];
        const struct record *record = outcome->record;
        facts.failed += status_failed(record->status);
        if (!outcome_is_ok(outcome))
            continue;
        facts.count++;
        facts.on_gpu += record->gpu;
        facts.cold += text_equal(record->cache, "cold");
        facts.with_interval += isfinite(outcome->seconds.low) != 0;
        facts.best_threads += text_equal(record->threads_setting, "best");
        facts.searched += record->phase == PHASE_FINAL;
        facts.moved += isfinite(outcome->with_transfers.median) != 0;
        facts.pageable += record_is_pageable(record);
        facts.from_turns += record->is_from_turns;
        facts.suspect += outcome->suspect;
        facts.unverified += *record->host->imported != '\0';
        facts.partly_verified += text_equal(record->coverage, "sampled");
        facts.with_roof += isfinite(outcome->roof.share) != 0;
        widen(&facts.rounds, (double)outcome->round_count);
        widen(&facts.threads, record->threads ? (double)record->threads : NAN);
        widen(&facts.samples, record->samples);
        if (!last || last->host != record->host || last->gpu != record->gpu)
            note_host(&facts, record);
        last = record;
    }
    return facts;
}

static void add_list(struct strbuf *text, const char *lead, const struct strings *items,
                     const char *separator)
{
    for (size_t i = 0; i < items->count; i++)
        strbuf_format(text, "%s%s%s", i ? separator : lead,
                      i && i + 1 == items->count ? "and " : "", items->items[i]);
}

static void add_setting(struct strbuf *text, const struct study *study,
                        const struct method_facts *facts)
{
    add_list(text, "Measurements were taken with ", &facts->tools, ", ");
    add_list(text, " on ", &facts->machines, facts->machines.count > 2 ? ", " : " ");
    add_list(text, ". The software was ", &facts->software, "; ");
    struct strbuf version = {0};
    add_version(&version, study->results);
    if (version.length)
        strbuf_format(text, ". The code measured has %s", strbuf_text(&version));
    strbuf_free(&version);
    strbuf_add(text, ".");
}

static void add_sampling(struct strbuf *text, const struct method_facts *facts)
{
    strbuf_add(text, " Each result was verified against a reference before and after timing");
    strbuf_add(text, facts->partly_verified ? ", in some cases on a sample of its elements." : ".");
    strbuf_add(text, " A time is the median of ");
    if (facts->samples.least > 0) {
        add_range(text, facts->samples);
        strbuf_add(text, " ");
    }
    strbuf_add(text, facts->cold == facts->count
                         ? "samples, each one call after a flush of the caches"
                     : facts->cold ? "samples: one call after a flush of the caches in cold "
                                     "cases, and calls back to back in hot ones"
                                   : "samples of calls back to back, with warm caches");
    if (facts->rounds.most > 1) {
        strbuf_add(text, ", and then the median over ");
        add_range(text, facts->rounds);
        strbuf_add(text, " rounds in separate processes");
    }
    strbuf_add(text, ".");
    if (facts->with_interval)
        strbuf_format(
            text, " Intervals are 95%% confidence intervals of the median, %s%s.",
            facts->rounds.most == 1   ? "within one process"
            : facts->rounds.least > 1 ? "between rounds"
                                      : "between rounds where there are several",
            facts->with_interval < facts->count ? "; a case with under ten samples has none" : "");
    if (facts->from_turns)
        strbuf_add(text, " Where the leading variants were close, they were measured again in six "
                         "alternating turns, which give their times and intervals.");
}

static void add_devices(struct strbuf *text, const struct method_facts *facts)
{
    if (facts->on_gpu)
        strbuf_format(text, " %s times are of the device alone.", facts->gpu_noun);
    if (facts->moved)
        strbuf_format(
            text,
            " Times with transfers add the launch, and the copies from and to %s host memory.",
            facts->pageable >= facts->moved ? "pageable"
            : facts->pageable               ? "pinned or, where so marked, pageable"
                                            : "pinned");
    if (facts->threads.most > 0) {
        strbuf_add(text, " CPU variants ran on ");
        add_range(text, facts->threads);
        strbuf_format(text, " pinned thread%s%s.", plural(facts->threads.most),
                      facts->best_threads ? "; best stands for the fastest count of those tried"
                                          : "");
    }
    if (facts->searched)
        strbuf_add(
            text,
            " Tuned variants have the best configuration that a search found for each problem.");
    if (facts->with_roof)
        strbuf_add(text, " Roofs were measured on the same machine, in the same run.");
}

void export_methods(FILE *to, const struct study *study)
{
    struct method_facts facts = facts_of(study);
    struct strbuf text = {0};
    if (facts.count)
        add_setting(&text, study, &facts);
    else
        strbuf_add(&text, "No case gave a result.");
    if (facts.unverified) {
        strbuf_add(&text, " The times were imported, and perflab verified none of the results.");
    } else if (facts.count) {
        add_sampling(&text, &facts);
        add_devices(&text, &facts);
    }
    if (facts.failed)
        strbuf_format(&text, " %zu failed case%s left out.", facts.failed,
                      facts.failed == 1 ? " is" : "s are");
    if (facts.suspect)
        strbuf_format(&text, " %zu suspect case%s not ranked.", facts.suspect,
                      facts.suspect == 1 ? " is" : "s are");
    write_latex_text(to, strbuf_text(&text));
    putc('\n', to);
    strbuf_free(&text);
    strings_free(&facts.machines);
    strings_free(&facts.software);
    strings_free(&facts.tools);
}
