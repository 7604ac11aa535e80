/* A verdict's sentences on speed-ups, and on how transfers and a first call reduce them. */
#include "present/verdict.h"

#include "present/wording.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Overlapping is mentioned if it could gain this much, and planning if it takes this share. */
#define WORTH_OVERLAPPING 1.1
#define WORTH_TELLING_APART 0.1

/* What follows "The GPU"; NULL if the CPU is the subject. */
static const char *gpus_answer(enum ranking alone, enum ranking moved)
{
    if (moved == RANKING_WINS)
        return "wins, transfers included";
    if (moved == RANKING_TIES)
        return alone == RANKING_WINS ? "wins while its data stays on it, and ties with transfers"
                                     : "and the CPU tie";
    if (alone == RANKING_WINS)
        return moved == RANKING_LOSES ? "wins only while its data stays on it"
                                      : "wins while its data stays on it";
    return alone == RANKING_TIES && moved != RANKING_LOSES ? "and the CPU tie, transfers aside"
                                                           : NULL;
}

static void add_answer(struct strbuf *text, const struct device_comparison *comparison)
{
    const enum ranking alone = gpu_ranking(comparison, false);
    const enum ranking moved = gpu_ranking(comparison, true);
    const char *answer = gpus_answer(alone, moved);
    const bool needs_pins =
        comparison->pageable && moved == RANKING_WINS &&
        ranking_of(comparison->pageable->with_transfers, comparison->cpu->seconds) != RANKING_WINS;
    if (answer)
        strbuf_format(text, "The %s %s%s. ", record_device_noun(comparison->alone->record), answer,
                      needs_pins ? ", but only from pinned memory" : "");
    else
        strbuf_add(text, alone == RANKING_TIES ? "The CPU wins with transfers, and ties without. "
                                               : "The CPU wins. ");
}

/* Adds "the speed-up of X over ", to begin a sentence or to go on with one. */
static void add_subject(struct verdict *verdict, const struct problem_group *problem,
                        const struct outcome *subject)
{
    strbuf_add(&verdict->text, turn_to(verdict, problem) ? "the speed-up of " : "The speed-up of ");
    add_swept_variant(verdict, subject);
    add_reduced(&verdict->text, subject);
    strbuf_add(&verdict->text, " over ");
}

static void add_baseline(struct strbuf *text, const struct outcome *subject)
{
    char *label = outcome_baseline_label(subject);
    strbuf_format(text, "%s%s", label, strchr(label, ',') ? "," : "");
    free(label);
}

static void add_speedups(struct strbuf *text, struct interval alone, struct interval moved)
{
    add_ratio(text, alone);
    if (isfinite(moved.median)) {
        strbuf_add(text, " alone, ");
        add_ratio(text, moved);
        strbuf_add(text, " with transfers");
    }
}

static void say_speedups(struct verdict *verdict, const struct device_comparison *comparison)
{
    struct strbuf *text = &verdict->text;
    const struct outcome *gpu = comparison->alone;
    const struct outcome *moved = comparison->moved;
    add_subject(verdict, comparison->problem, gpu);
    if (comparison->cpu == gpu->baseline)
        add_baseline(text, gpu);
    else
        add_swept_variant(verdict, comparison->cpu);
    strbuf_add(text, " is ");
    add_speedups(text, interval_ratio(comparison->cpu->seconds, gpu->seconds),
                 interval_ratio(comparison->cpu->seconds,
                                moved ? moved->with_transfers : (struct interval){NAN, NAN, NAN}));
    if (moved && record_is_pageable(moved->record))
        strbuf_add(text, " from pageable memory");
    if (moved && !text_equal(moved->record->variant, gpu->record->variant)) {
        strbuf_add(text, ", where ");
        add_swept_variant(verdict, moved);
        strbuf_add(text, " is best");
    }
    strbuf_add(text, ".");
    /* A baseline that is not the CPU's best flatters the GPU, so it comes second. */
    if (outcome_is_compared(gpu) && gpu->baseline != comparison->cpu) {
        strbuf_add(text, " Over the baseline, ");
        char *label = outcome_baseline_label(gpu);
        strbuf_format(text, "%s, it is %s alone.", label, times_text(gpu->speedup.median).text);
        free(label);
    }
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
                  "Transfers take %s, so the %s wins from %.0f calls per transfer.",
                  si_text(fmax(best->with_transfers.median - best->seconds.median, 0), "s").text,
                  record_device_noun(best->record), fmax(2, calls_per_transfer(comparison, best)));
}

/* With many calls in flight, the slowest of the three stages sets the pace. */
static void say_other_transfers(struct verdict *verdict, const struct device_comparison *comparison)
{
    const double cpu = comparison->cpu->seconds.median;
    if (comparison->pageable)
        strbuf_format(next_sentence(verdict),
                      "With transfers it is %s from pinned memory and %s from pageable memory.",
                      times_text(cpu / comparison->moved->with_transfers.median).text,
                      times_text(cpu / comparison->pageable->with_transfers.median).text);
    const struct outcome *gpu = comparison->moved;
    if (!gpu || record_is_pageable(gpu->record) ||
        !isfinite(gpu->record->upload.median + gpu->record->download.median))
        return;
    const double slowest =
        fmax(gpu->seconds.median, fmax(gpu->record->upload.median, gpu->record->download.median));
    if (gpu->with_transfers.median > WORTH_OVERLAPPING * slowest)
        strbuf_format(next_sentence(verdict),
                      "Overlapping transfers with the work could reach at most %s: a bound, not a "
                      "measurement.",
                      times_text(cpu / slowest).text);
}

static void say_first_call(struct verdict *verdict, const struct outcome *subject,
                           const struct outcome *alternative)
{
    const double own = outcome_first_call(subject);
    const double other = outcome_first_call(alternative);
    if (subject->record->warm_start || alternative->record->warm_start)
        strbuf_format(next_sentence(verdict),
                      "The first call gives no verdict: %s had a warm start.",
                      (subject->record->warm_start ? subject : alternative)->record->variant);
    if (!isfinite(own + other))
        return;
    const double own_preparation = outcome_first_preparation(subject);
    const double other_preparation = outcome_first_preparation(alternative);
    const double own_work = own - own_preparation;
    const double other_work = other - other_preparation;
    struct strbuf *text = next_sentence(verdict);
    if (own_work > 0 && other_work > 0 &&
        fmax(own_preparation / own, other_preparation / other) > WORTH_TELLING_APART)
        strbuf_format(text,
                      "The work of a first call is %s (%s against %s), after %s against %s of "
                      "planning and compiling.",
                      times_text(other_work / own_work).text, si_text(own_work, "s").text,
                      si_text(other_work, "s").text, si_text(own_preparation, "s").text,
                      si_text(other_preparation, "s").text);
    else
        strbuf_format(text, "The speed-up is %s on a first call (%s against %s)%s.",
                      times_text(other / own).text, si_text(own, "s").text,
                      si_text(other, "s").text,
                      isnan(own_work + other_work) ? ", any planning and compiling included" : "");
}

/* The largest problem with both devices. One that lacks the best CPU variant is a last resort. */
static struct device_comparison main_comparison(const struct verdict *verdict,
                                                const struct outcome **missing)
{
    const struct problem_groups *problems = verdict->problems;
    struct device_comparison largest = {0};
    for (size_t i = problems->count; i-- > 0;) {
        const struct device_comparison comparison = compare_devices(problems->items[i]);
        if (!has_both_devices(&comparison))
            continue;
        const struct outcome *absent = verdict->missing[i];
        if (!absent || !largest.problem) {
            largest = comparison;
            *missing = absent;
        }
        if (!absent)
            break;
    }
    return largest;
}

bool say_whether_gpu_wins(struct verdict *verdict)
{
    const struct outcome *missing = NULL;
    const struct device_comparison comparison = main_comparison(verdict, &missing);
    if (!comparison.problem)
        return false;
    if (missing) {
        strbuf_format(&verdict->text, "No problem has both the %s and ",
                      record_device_noun(comparison.alone->record));
        add_swept_variant(verdict, missing);
        strbuf_add(&verdict->text, ", which is the CPU's fastest elsewhere. ");
    } else {
        add_answer(&verdict->text, &comparison);
    }
    say_speedups(verdict, &comparison);
    end_line(verdict);
    if (!missing)
        say_calls_per_transfer(verdict, &comparison);
    say_other_transfers(verdict, &comparison);
    say_first_call(verdict, comparison.alone, comparison.cpu);
    end_line(verdict);
    add_break_even(&verdict->text, verdict->problems, &comparison);
    end_line(verdict);
    return true;
}

/* A slow baseline is often kept from the largest sizes, so look for the largest that has one. */
void say_speedup_over_baseline(struct verdict *verdict)
{
    const struct problem_groups *problems = verdict->problems;
    const struct problem_group *problem = NULL;
    const struct outcome *subject = NULL;
    for (size_t i = problems->count; !subject && i-- > 0;) {
        problem = problems->items[i];
        subject = problem_best(problem, outcome_is_compared);
    }
    /* Where the baseline is best, the runner-up has been named. */
    if (!subject ||
        (problem_best(problem, NULL) == subject->baseline && problem == verdict->in_view))
        return;
    if (case_ranking(subject, subject->baseline) == RANKING_LOSES) {
        turn_to(verdict, problem);
        add_swept_variant(verdict, subject->baseline);
        strbuf_add(&verdict->text, " is ");
        add_ratio(&verdict->text, interval_ratio(subject->seconds, subject->baseline->seconds));
        strbuf_add(&verdict->text, " as fast as ");
        add_swept_variant(verdict, subject);
        strbuf_add(&verdict->text, ".");
        end_line(verdict);
        return;
    }
    add_subject(verdict, problem, subject);
    add_baseline(&verdict->text, subject);
    strbuf_add(&verdict->text, " is ");
    add_speedups(&verdict->text, subject->speedup, subject->speedup_with_transfers);
    strbuf_add(&verdict->text, ".");
    const enum ranking ranking = case_ranking(subject, subject->baseline);
    if (ranking == RANKING_TIES)
        strbuf_add(&verdict->text, " That is a tie.");
    else if (ranking == RANKING_UNKNOWN)
        strbuf_add(&verdict->text, " Only the slower of the two is timed with its launch.");
    say_first_call(verdict, subject, subject->baseline);
    end_line(verdict);
}
