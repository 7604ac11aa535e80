/* A verdict's sentences on the GPU against the CPU, and on the speed-up over a baseline. */
#include "present/verdict.h"

#include <math.h>

static void say_answer(struct verdict *verdict, const struct device_comparison *comparison)
{
    const enum ranking alone = gpu_ranking(comparison, false);
    const enum ranking moved = gpu_ranking(comparison, true);
    const char *gpu = record_device_noun(comparison->alone->record);
    const bool needs_pins =
        comparison->pageable &&
        ranking_of(comparison->pageable->with_transfers, comparison->cpu->seconds) != RANKING_WINS;
    struct strbuf *text = next_sentence(verdict);
    if (moved == RANKING_WINS)
        strbuf_format(text, "The %s wins, even with transfers%s.", gpu,
                      needs_pins ? ", but only from pinned memory" : "");
    else if (alone == RANKING_WINS)
        strbuf_format(text, "The %s wins %sif the data stays in its memory.", gpu,
                      moved == RANKING_UNKNOWN ? "" : "only ");
    else if (moved == RANKING_TIES)
        strbuf_format(text, "The %s and the CPU tie.", gpu);
    else if (alone == RANKING_TIES && moved == RANKING_UNKNOWN)
        strbuf_format(text, "The %s and the CPU tie without transfers.", gpu);
    else
        strbuf_add(text,
                   alone == RANKING_TIES ? "The CPU wins if transfers count." : "The CPU wins.");
}

static void say_with_transfers(struct verdict *verdict, const struct device_comparison *comparison,
                               const struct outcome *gpu)
{
    struct strbuf *text = next_sentence(verdict);
    strbuf_format(text, "With transfers%s, ",
                  record_is_pageable(gpu->record) ? " from pageable memory"
                  : comparison->pageable          ? " from pinned memory"
                                                  : "");
    const bool is_topic =
        verdict->topic && text_equal(gpu->record->variant, verdict->topic->record->variant);
    strbuf_format(text, is_topic ? "it is " : "the %s is ", record_device_noun(gpu->record));
    add_relation(text, gpu->with_transfers, comparison->cpu->seconds);
    if (!is_topic) {
        strbuf_add(text, ", using ");
        add_swept_variant(verdict, gpu);
        verdict->topic = NULL;
    }
    strbuf_add(text, ".");
}

/* k calls on data that is moved once take k gpu + transfers, against k cpu. */
static double calls_per_transfer(const struct device_comparison *comparison,
                                 const struct outcome *gpu)
{
    const double transfers = fmax(gpu->with_transfers.median - gpu->seconds.median, 0);
    return floor(transfers / (comparison->cpu->seconds.median - gpu->seconds.median)) + 1;
}

static void say_calls_per_transfer(struct verdict *verdict,
                                   const struct device_comparison *comparison)
{
    const struct outcome *best = NULL;
    for (size_t i = 0; comparison->moved && i < comparison->problem->count; i++) {
        const struct outcome *gpu = comparison->problem->results[i];
        if (gpu->record->gpu && isfinite(gpu->with_transfers.median) &&
            ranking_of(gpu->seconds, comparison->cpu->seconds) == RANKING_WINS &&
            record_is_pageable(gpu->record) == record_is_pageable(comparison->moved->record) &&
            record_is_reduced_precision(gpu->record) ==
                record_is_reduced_precision(comparison->alone->record) &&
            (!best || calls_per_transfer(comparison, gpu) < calls_per_transfer(comparison, best)))
            best = gpu;
    }
    if (!best || gpu_ranking(comparison, true) == RANKING_WINS)
        return;
    /* One call is a tie at best, whatever the medians say. */
    strbuf_format(next_sentence(verdict),
                  "Transfers take %s, so the %s needs at least %.0f calls per transfer to win.",
                  si_text(fmax(best->with_transfers.median - best->seconds.median, 0), "s").text,
                  record_device_noun(best->record), fmax(2, calls_per_transfer(comparison, best)));
}

/* Only where it reverses the answer: the exports have every first call. */
static void say_first_call(struct verdict *verdict, const struct device_comparison *comparison)
{
    const double gpu = outcome_first_call(comparison->alone);
    const double cpu = outcome_first_call(comparison->cpu);
    if (gpu_ranking(comparison, true) == RANKING_WINS && gpu > CLEARLY_SLOWER * cpu)
        strbuf_format(next_sentence(verdict),
                      "The first call is slower on the %s: %s against %s, with any planning and "
                      "compiling.",
                      record_device_noun(comparison->alone->record), si_text(gpu, "s").text,
                      si_text(cpu, "s").text);
}

/* A problem that lacks the best CPU variant is a last resort. */
struct device_comparison main_comparison(const struct verdict *verdict)
{
    struct device_comparison largest = {0};
    for (size_t i = verdict->problems->count; i-- > 0;) {
        struct device_comparison comparison = compare_devices(verdict->problems->items[i]);
        comparison.missing = verdict->missing[i];
        if (has_both_devices(&comparison) && !comparison.missing)
            return comparison;
        if (has_both_devices(&comparison) && !largest.problem)
            largest = comparison;
    }
    return largest;
}

/* Beating one thread of plain code does not show that the GPU is worth using. Failing to does show
 * that it is not. */
static void say_serial_reference(struct verdict *verdict,
                                 const struct device_comparison *comparison)
{
    const struct record *reference = comparison->cpu->record;
    const char *gpu = record_device_noun(comparison->alone->record);
    const enum ranking moved = gpu_ranking(comparison, true);
    struct strbuf *text = &verdict->text;
    strbuf_format(text, "%she only CPU result is the reference, %s, which takes %s on one thread.",
                  turn_to(verdict, comparison->problem) ? "t" : "T", reference->variant,
                  si_text(comparison->cpu->seconds.median, "s").text);
    if (gpu_ranking(comparison, false) != RANKING_WINS)
        strbuf_format(text, " The %s does not beat it.", gpu);
    else if (moved == RANKING_LOSES || moved == RANKING_TIES)
        strbuf_format(text, " With transfers, the %s does not beat it.", gpu);
    else
        strbuf_format(text, " To compare the %s with the whole CPU, add a parallel CPU variant.",
                      gpu);
    end_line(verdict);
}

void say_whether_gpu_wins(struct verdict *verdict, const struct device_comparison *comparison)
{
    if (has_only_serial_reference(comparison)) {
        say_serial_reference(verdict, comparison);
        return;
    }
    if (comparison->missing)
        strbuf_format(&verdict->text,
                      "%s is the fastest CPU variant elsewhere, but shares no problem with the %s.",
                      comparison->missing->record->variant,
                      record_device_noun(comparison->alone->record));
    else
        say_answer(verdict, comparison);
    if (say_comparison(verdict, comparison->problem, comparison->alone, comparison->cpu) ||
        comparison->pageable) {
        if (comparison->moved)
            say_with_transfers(verdict, comparison, comparison->moved);
        if (comparison->pageable)
            say_with_transfers(verdict, comparison, comparison->pageable);
    }
    if (!comparison->missing)
        say_calls_per_transfer(verdict, comparison);
    say_first_call(verdict, comparison);
    end_line(verdict);
    add_break_even(&verdict->text, verdict->problems, comparison);
    end_line(verdict);
}

/* A slow baseline is often kept from the largest sizes, so look for the largest that has one. */
void say_speedup_over_baseline(struct verdict *verdict)
{
    for (size_t i = verdict->problems->count; i-- > 0;) {
        const struct problem_group *problem = verdict->problems->items[i];
        const struct outcome *subject = problem_best(problem, outcome_is_compared);
        if (!subject)
            continue;
        if (!named_baseline(subject) && ranks_before(subject->baseline, subject))
            say_comparison(verdict, problem, subject->baseline, subject);
        else
            say_comparison_with_transfers(verdict, problem, subject, subject->baseline);
        end_line(verdict);
        return;
    }
}
