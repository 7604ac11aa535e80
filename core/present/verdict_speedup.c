/* A verdict's sentences on speed-ups, and on what transfers and a first call leave of them. */
#include "present/verdict.h"

#include "present/wording.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An overlap is worth a word if it could gain this much, and so is planning this share. */
#define WORTH_OVERLAPPING 1.1
#define WORTH_TELLING_APART 0.1

/* What follows "The GPU"; NULL if the CPU is the subject. */
static const char *gpus_answer(enum standing alone, enum standing moved)
{
    if (moved == STANDING_WINS)
        return "wins, transfers included";
    if (moved == STANDING_TIES)
        return alone == STANDING_WINS ? "wins while its data stays on it, and ties with transfers"
                                      : "and the CPU tie";
    if (alone == STANDING_WINS)
        return moved == STANDING_LOSES ? "wins only while its data stays on it"
                                       : "wins while its data stays on it";
    return alone == STANDING_TIES && moved != STANDING_LOSES ? "and the CPU tie, transfers aside"
                                                             : NULL;
}

static void add_answer(struct strbuf *text, const struct contest *contest)
{
    const enum standing alone = contest_standing(contest, false);
    const enum standing moved = contest_standing(contest, true);
    const char *answer = gpus_answer(alone, moved);
    const bool needs_pins =
        contest->pageable && moved == STANDING_WINS &&
        standing_of(contest->pageable->with_transfers, contest->cpu->seconds) != STANDING_WINS;
    if (answer)
        strbuf_format(text, "The %s %s%s. ", record_device_noun(contest->alone->record), answer,
                      needs_pins ? ", but only from pinned memory" : "");
    else
        strbuf_add(text, alone == STANDING_TIES ? "The CPU wins with transfers, and ties without. "
                                                : "The CPU wins. ");
}

/* Adds "the speed-up of X over ", to begin a sentence or to go on with one. */
static void add_subject(struct verdict *verdict, const struct problem_group *problem,
                        const struct outcome *subject)
{
    strbuf_add(&verdict->text, turn_to(verdict, problem) ? "the speed-up of " : "The speed-up of ");
    add_contender(verdict, subject);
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

static void say_speedups(struct verdict *verdict, const struct contest *contest)
{
    struct strbuf *text = &verdict->text;
    const struct outcome *gpu = contest->alone;
    const struct outcome *moved = contest->moved;
    add_subject(verdict, contest->problem, gpu);
    if (contest->cpu == gpu->baseline)
        add_baseline(text, gpu);
    else
        add_contender(verdict, contest->cpu);
    strbuf_add(text, " is ");
    add_speedups(text, interval_ratio(contest->cpu->seconds, gpu->seconds),
                 interval_ratio(contest->cpu->seconds,
                                moved ? moved->with_transfers : (struct interval){NAN, NAN, NAN}));
    if (moved && record_is_pageable(moved->record))
        strbuf_add(text, " from pageable memory");
    if (moved && !text_equal(moved->record->variant, gpu->record->variant)) {
        strbuf_add(text, ", where ");
        add_contender(verdict, moved);
        strbuf_add(text, " is best");
    }
    strbuf_add(text, ".");
    /* A baseline that is not the CPU's best flatters the GPU, so it comes second. */
    if (outcome_is_compared(gpu) && gpu->baseline != contest->cpu) {
        strbuf_add(text, " Over the baseline, ");
        char *label = outcome_baseline_label(gpu);
        strbuf_format(text, "%s, it is %s alone.", label, times_text(gpu->speedup.median).text);
        free(label);
    }
}

/* k calls on data that is moved once take k gpu + transfers, against k cpu. */
static double calls_per_transfer(const struct contest *contest, const struct outcome *gpu)
{
    const double transfers = fmax(gpu->with_transfers.median - gpu->seconds.median, 0);
    return floor(transfers / (contest->cpu->seconds.median - gpu->seconds.median)) + 1;
}

static void say_calls_per_transfer(struct verdict *verdict, const struct contest *contest)
{
    const struct outcome *best = NULL;
    for (size_t i = 0; contest->moved && i < contest->problem->count; i++) {
        const struct outcome *gpu = contest->problem->results[i];
        if (gpu->record->gpu && isfinite(gpu->with_transfers.median) &&
            standing_of(gpu->seconds, contest->cpu->seconds) == STANDING_WINS &&
            record_is_pageable(gpu->record) == record_is_pageable(contest->moved->record) &&
            record_is_reduced_precision(gpu->record) ==
                record_is_reduced_precision(contest->alone->record) &&
            (!best || calls_per_transfer(contest, gpu) < calls_per_transfer(contest, best)))
            best = gpu;
    }
    if (!best || contest_standing(contest, true) == STANDING_WINS)
        return;
    /* One call is a tie at best, whatever the medians say. */
    strbuf_format(next_sentence(verdict),
                  "Transfers take %s, so the %s wins from %.0f calls per transfer.",
                  si_text(fmax(best->with_transfers.median - best->seconds.median, 0), "s").text,
                  record_device_noun(best->record), fmax(2, calls_per_transfer(contest, best)));
}

/* With many calls in flight, the slowest of the three stages sets the pace. */
static void say_other_transfers(struct verdict *verdict, const struct contest *contest)
{
    const double cpu = contest->cpu->seconds.median;
    if (contest->pageable)
        strbuf_format(next_sentence(verdict),
                      "With transfers it is %s from pinned memory and %s from pageable memory.",
                      times_text(cpu / contest->moved->with_transfers.median).text,
                      times_text(cpu / contest->pageable->with_transfers.median).text);
    const struct outcome *gpu = contest->moved;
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
                           const struct outcome *rival)
{
    const double own = outcome_first_call(subject);
    const double other = outcome_first_call(rival);
    if (subject->record->warm_start || rival->record->warm_start)
        strbuf_format(next_sentence(verdict),
                      "The first call gives no verdict: %s had a warm start.",
                      (subject->record->warm_start ? subject : rival)->record->variant);
    if (!isfinite(own + other))
        return;
    const double own_preparation = outcome_first_preparation(subject);
    const double other_preparation = outcome_first_preparation(rival);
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

/* The largest with both devices; if need be, one that lacks the CPU's best. */
static struct contest main_contest(const struct verdict *verdict, const struct outcome **missing)
{
    const struct problem_groups *problems = verdict->problems;
    struct contest largest = {0};
    for (size_t i = problems->count; i-- > 0;) {
        const struct contest contest = contest_of(problems->items[i]);
        if (!is_contested(&contest))
            continue;
        const struct outcome *absent = verdict->missing[i];
        if (!absent || !largest.problem) {
            largest = contest;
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
    const struct contest contest = main_contest(verdict, &missing);
    if (!contest.problem)
        return false;
    if (missing) {
        strbuf_format(&verdict->text, "No problem has both the %s and ",
                      record_device_noun(contest.alone->record));
        add_contender(verdict, missing);
        strbuf_add(&verdict->text, ", which is the CPU's fastest elsewhere. ");
    } else {
        add_answer(&verdict->text, &contest);
    }
    say_speedups(verdict, &contest);
    end_line(verdict);
    if (!missing)
        say_calls_per_transfer(verdict, &contest);
    say_other_transfers(verdict, &contest);
    say_first_call(verdict, contest.alone, contest.cpu);
    end_line(verdict);
    add_break_even(&verdict->text, verdict->problems, &contest);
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
    if (case_standing(subject, subject->baseline) == STANDING_LOSES) {
        turn_to(verdict, problem);
        add_contender(verdict, subject->baseline);
        strbuf_add(&verdict->text, " is ");
        add_ratio(&verdict->text, interval_ratio(subject->seconds, subject->baseline->seconds));
        strbuf_add(&verdict->text, " as fast as ");
        add_contender(verdict, subject);
        strbuf_add(&verdict->text, ".");
        end_line(verdict);
        return;
    }
    add_subject(verdict, problem, subject);
    add_baseline(&verdict->text, subject);
    strbuf_add(&verdict->text, " is ");
    add_speedups(&verdict->text, subject->speedup, subject->speedup_with_transfers);
    strbuf_add(&verdict->text, ".");
    const enum standing standing = case_standing(subject, subject->baseline);
    if (standing == STANDING_TIES)
        strbuf_add(&verdict->text, " That is a tie.");
    else if (standing == STANDING_UNKNOWN)
        strbuf_add(&verdict->text, " Only the slower of the two is timed with its launch.");
    say_first_call(verdict, subject, subject->baseline);
    end_line(verdict);
}
