#include "present/verdict.h"

#include "present/diagnosis.h"
#include "present/present.h"
#include "present/scaling.h"
#include "present/subjects.h"
#include "present/wording.h"
#include "protocol/warning_codes.h"
#include "query/measure.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/tally.h"

#include <math.h>

struct strbuf *next_sentence(struct verdict *verdict)
{
    strbuf_separate(&verdict->text, " ");
    return &verdict->text;
}

void end_line(struct verdict *verdict)
{
    if (verdict->text.length)
        names_take(&verdict->lines, &verdict->text);
}

static bool is_largest(const struct problem_groups *problems, const struct problem_group *problem)
{
    bool exceeds_some = false;
    for (size_t i = 0; i < problems->count; i++) {
        if (problems->items[i]->work > problem->work || is_larger(problems->items[i], problem))
            return false;
        exceeds_some |= is_larger(problem, problems->items[i]);
    }
    return exceeds_some && !problems->lacks_some;
}

bool turn_to(struct verdict *verdict, const struct problem_group *problem)
{
    struct strbuf keys = {0};
    if (problem != verdict->in_view)
        add_problem(&keys, verdict->varying, problem, NULL);
    verdict->in_view = problem;
    const bool is_named = keys.length > 0;
    if (is_named && is_largest(verdict->problems, problem))
        strbuf_format(&verdict->text, "At the largest problem (%s), ", strbuf_text(&keys));
    else if (is_named)
        strbuf_format(&verdict->text, "At %s, ", strbuf_text(&keys));
    strbuf_free(&keys);
    return is_named;
}

void add_swept_variant(struct verdict *verdict, const struct outcome *outcome)
{
    add_variant(&verdict->text, outcome);
    for (size_t k = 0; k < verdict->varying->keys.count; k++) {
        const struct key *key = &verdict->varying->keys.items[k];
        const char *value = key_value(key, outcome->record);
        if (key_is_column(key) && !key_is_shared(verdict->varying, key) && *value)
            strbuf_format(&verdict->text, " %s=%s", key->name, value);
    }
}

void add_reduced(struct strbuf *text, const struct outcome *outcome)
{
    if (record_is_reduced_precision(outcome->record))
        strbuf_format(text, ", at lower precision (%s),", outcome->record->work.unit);
}

bool is_alternative(const struct outcome *other, const struct outcome *best)
{
    bool differs = !text_equal(other->record->variant, best->record->variant);
    const struct fields *tuning = &best->record->tuning;
    for (const struct field *own = tuning->items; !differs && own < tuning->items + tuning->count;
         own++) {
        const struct field *field = fields_find(&other->record->tuning, own->name);
        differs = own->is_set && isnan(own->number) && field && !text_equal(field->text, own->text);
    }
    return differs &&
           record_is_reduced_precision(other->record) == record_is_reduced_precision(best->record);
}

static void say_runner_up(struct verdict *verdict, const struct outcome *best,
                          const struct outcome *next)
{
    struct strbuf *text = next_sentence(verdict);
    const enum ranking ranking = case_ranking(best, next);
    strbuf_add(text, ranking == RANKING_WINS   ? "Next is "
                     : ranking == RANKING_TIES ? "It cannot be told from "
                                               : "It cannot be ranked against ");
    add_swept_variant(verdict, next);
    if (ranking == RANKING_WINS) {
        strbuf_add(text, ", which takes ");
        add_ratio(text, interval_ratio(next->seconds, best->seconds));
        strbuf_add(text, " as long.");
    } else if (ranking == RANKING_TIES) {
        strbuf_add(text, isfinite(best->seconds.low + next->seconds.low)
                             ? ": their intervals overlap."
                             : " on so few samples.");
    } else {
        strbuf_add(text, ", which the host timed with its launch.");
    }
}

static bool is_close_sibling(const struct outcome *other, const struct outcome *best)
{
    return other != best && text_equal(other->record->variant, best->record->variant) &&
           text_equal(other->record->transfer_memory, best->record->transfer_memory) &&
           case_ranking(best, other) == RANKING_TIES;
}

/* The fastest alternative, or other tuning of the same variant, that `best` has not clearly beaten;
 * or else the runner-up. NULL if there is none. */
static const struct outcome *closest_alternative(const struct problem_group *problem,
                                                 const struct outcome *best)
{
    const struct outcome *closest = NULL;
    for (size_t i = 0; i < problem->count; i++) {
        const struct outcome *other = problem->results[i];
        if (!is_alternative(other, best) && !is_close_sibling(other, best))
            continue;
        const bool is_beaten = case_ranking(best, other) == RANKING_WINS;
        const bool was_beaten = closest && case_ranking(best, closest) == RANKING_WINS;
        if (!closest || (is_beaten == was_beaten ? other->seconds.median < closest->seconds.median
                                                 : was_beaten))
            closest = other;
    }
    return closest;
}

/* On the largest problem. */
static void say_best(struct verdict *verdict, const struct outcome *best, bool follows_speedup)
{
    const struct problem_group *problem = verdict->problems->items[verdict->problems->count - 1];
    struct strbuf *text = &verdict->text;
    const struct outcome *next = closest_alternative(problem, best);
    const struct outcome *missing = verdict->missing[verdict->problems->count - 1];
    turn_to(verdict, problem);
    add_swept_variant(verdict, best);
    add_reduced(text, best);
    const bool is_clear = !next || case_ranking(best, next) == RANKING_WINS;
    strbuf_format(text, " %s %s", problem->count > 1 && is_clear && !missing ? "is best:" : "takes",
                  si_text(best->seconds.median, "s").text);
    const struct short_text rate = rate_text(verdict->varying->rate, best);
    strbuf_format(text, "%s%s", *rate.text ? ", " : "", rate.text);
    if (isfinite(best->with_transfers.median))
        strbuf_format(text, "; %s with %stransfers", si_text(best->with_transfers.median, "s").text,
                      record_is_pageable(best->record) ? "pageable " : "");
    strbuf_add(text, ".");
    const bool is_told =
        follows_speedup ? next && next->record->gpu != best->record->gpu : next == best->baseline;
    if (next && !(is_clear && is_told))
        say_runner_up(verdict, best, next);
    if (missing && problem->count > 1)
        strbuf_format(next_sentence(verdict),
                      "%s, the CPU's fastest elsewhere, has no result there.",
                      missing->record->variant);
}

static void say_precision(struct verdict *verdict, const struct problem_group *problem,
                          const struct outcome *best)
{
    const struct outcome *fastest = best;
    const struct outcome *strictest = best;
    for (size_t i = 0; i < problem->count; i++) {
        const struct outcome *other = problem->results[i];
        if (other->seconds.median < fastest->seconds.median)
            fastest = other;
        if (other->record->tolerance < strictest->record->tolerance)
            strictest = other;
    }
    if (best->record->tolerance > 2 * strictest->record->tolerance)
        strbuf_format(next_sentence(verdict),
                      "%s is held to a looser tolerance than %s: %s against %s.",
                      best->record->variant, strictest->record->variant,
                      error_text(best->record->tolerance).text,
                      error_text(strictest->record->tolerance).text);
    if (case_ranking(fastest, best) != RANKING_WINS)
        return;
    next_sentence(verdict);
    add_swept_variant(verdict, fastest);
    strbuf_format(&verdict->text, " is faster, at %s, but has lower precision (%s).",
                  si_text(fastest->seconds.median, "s").text, fastest->record->work.unit);
}

static void say_limit(struct verdict *verdict, struct subject subject)
{
    struct strbuf words = {0};
    add_diagnosis(
        &words, subject.outcome,
        on_fewer_threads(subject.outcome, subject.problem->results, subject.problem->count));
    if (words.length) {
        turn_to(verdict, subject.problem);
        strbuf_add(&verdict->text, strbuf_text(&words));
        end_line(verdict);
    }
    strbuf_free(&words);
}

/* Another variant than the user's or the best is diagnosed only if it has a fault that can be
 * fixed, and is its device's best or clearly slower than that. */
static bool is_worth_a_word(const struct subjects *subjects, size_t place)
{
    const struct outcome *outcome = subjects->items[place].outcome;
    const struct outcome *first =
        problem_best(subjects->items[place].problem, outcome->record->gpu ? is_on_gpu : is_on_cpu);
    return diagnosis_of(outcome).is_fault && place < DIAGNOSED_SUBJECTS &&
           (outcome == first || outcome->seconds.median >= CLEARLY_SLOWER * first->seconds.median);
}

/* A line for each: the user's own variants, then the best case, then others. */
static void say_limits(struct verdict *verdict, const struct problem_group *largest,
                       const struct outcome *best)
{
    const struct subjects on[] = {subjects_on(verdict->problems, true),
                                  subjects_on(verdict->problems, false)};
    bool has_said_best = false;
    for (const struct subjects *subjects = on; subjects < on + COUNT_OF(on); subjects++) {
        for (size_t i = 0; i < subjects->count && i < DIAGNOSED_SUBJECTS; i++) {
            if (is_users_own(subjects->items[i].outcome)) {
                say_limit(verdict, subjects->items[i]);
                has_said_best |= subjects->items[i].outcome == best;
            }
        }
    }
    if (!has_said_best)
        say_limit(verdict, (struct subject){best, largest});
    for (const struct subjects *subjects = on; subjects < on + COUNT_OF(on); subjects++)
        for (size_t i = 0; i < subjects->count; i++)
            if (!is_users_own(subjects->items[i].outcome) && subjects->items[i].outcome != best &&
                is_worth_a_word(subjects, i))
                say_limit(verdict, subjects->items[i]);
}

/* The fastest variant that ran on several thread counts, at its highest. */
static void say_scaling(struct verdict *verdict, const struct problem_group *problem)
{
    const struct outcome **fewest = fewest_threads(problem->results, problem->count);
    const struct outcome *const *results = problem->results;
    size_t fastest = 0;
    for (size_t i = 1; i < problem->count; i++)
        if (fewest[i] &&
            (!fewest[fastest] || results[i]->seconds.median < results[fastest]->seconds.median))
            fastest = i;
    const struct outcome *from = fewest[fastest];
    const struct outcome *most = results[fastest];
    for (size_t i = 0; i < problem->count; i++)
        if (fewest[i] == from && results[i]->record->threads > most->record->threads)
            most = results[i];
    free(fewest);
    if (!from)
        return;
    strbuf_format(next_sentence(verdict),
                  "On %d threads %s is %s as fast as on %d, a parallel efficiency of %s",
                  most->record->threads, most->record->variant,
                  times_text(from->seconds.median / most->seconds.median).text,
                  from->record->threads, percent_text(parallel_efficiency(most, from)).text);
    if (case_ranking(results[fastest], most) == RANKING_WINS)
        strbuf_format(&verdict->text, "; it is fastest on %d", results[fastest]->record->threads);
    strbuf_add(&verdict->text, ".");
}

static void say_overall(struct verdict *verdict)
{
    struct tally winners = {0};
    size_t shared = 0;
    size_t open = 0;
    for (size_t i = verdict->problems->count; i-- > 0;) {
        const struct problem_group *problem = verdict->problems->items[i];
        const struct outcome *best = problem_best(problem, NULL);
        bool is_shared = false;
        bool is_clear = !verdict->missing[i];
        for (size_t k = 0; k < problem->count; k++) {
            const struct outcome *other = problem->results[k];
            if (is_alternative(other, best) &&
                !text_equal(other->record->variant, best->record->variant)) {
                is_shared = true;
                is_clear &= case_ranking(best, other) == RANKING_WINS;
            }
        }
        shared += is_shared;
        open += is_shared && !is_clear;
        if (is_shared && is_clear)
            tally_add(&winners, best->record->variant);
    }
    struct strings shares = {0};
    for (size_t i = 0; i < winners.names.count; i++)
        strings_format(&shares, "%s %sin %zu", winners.names.items[i], i ? "" : "is best ",
                       winners.counts[i]);
    if (shared > 1) {
        strbuf_format(next_sentence(verdict), "Of the %zu problems that variants share, ", shared);
        add_some(&verdict->text, &shares, ", ");
        if (open)
            strbuf_format(&verdict->text, "%s%zu %s no clear winner", shares.count ? "; " : "",
                          open, open == 1 ? "has" : "have");
        strbuf_add(&verdict->text, ".");
    }
    strings_free(&shares);
    tally_free(&winners);
}

static void say_failures(struct verdict *verdict)
{
    const struct study_part *part = verdict->varying->part;
    size_t failed = 0;
    for (size_t i = 0; i < part->outcome_count; i++)
        failed += status_failed(part->outcomes[i].record->status);
    if (verdict->varying->count == 0)
        strbuf_add(next_sentence(verdict), "No case gave a result.");
    else if (failed)
        strbuf_format(next_sentence(verdict), "%zu failed case%s left out.", failed,
                      failed == 1 ? " is" : "s are");
}

static void say_suspects(struct verdict *verdict)
{
    struct tally variants = {0};
    size_t count = 0;
    for (size_t i = 0; i < verdict->varying->count; i++) {
        if (verdict->varying->results[i]->suspect) {
            tally_add(&variants, verdict->varying->results[i]->record->variant);
            count++;
        }
    }
    if (count) {
        strbuf_format(next_sentence(verdict), "%zu suspect case%s not ranked: ", count,
                      count == 1 ? " is" : "s are");
        add_some(&verdict->text, &variants.names, ", ");
        strbuf_add(&verdict->text, ".");
    }
    tally_free(&variants);
}

static void say_crowded_baselines(struct verdict *verdict)
{
    size_t count = 0;
    for (size_t i = 0; i < verdict->varying->count; i++)
        count += strings_find(&verdict->varying->results[i]->record->warnings,
                              WARNING_FEWER_THREADS) >= 0;
    if (count)
        strbuf_format(next_sentence(verdict),
                      "%zu CPU case%s clearly faster on fewer threads: set threads = best.", count,
                      count == 1 ? " is" : "s are");
}

struct strings verdict_sentences(const struct study *study,
                                 const struct outline_experiment *experiment)
{
    const struct study_part *part = study_part(study, experiment->name);
    if (!part)
        return (struct strings){0};
    struct varying_keys varying = varying_keys_of(part);
    struct problem_groups problems = problems_of(&varying);
    struct verdict verdict = {
        .varying = &varying,
        .problems = &problems,
        .missing = missing_alternatives((const struct problem_group *const *)problems.items,
                                        problems.count)};
    const struct problem_group *largest =
        problems.count ? problems.items[problems.count - 1] : NULL;
    const struct outcome *best = largest ? problem_best(largest, NULL) : NULL;
    if (best) {
        say_suite(&verdict);
        const bool has_both = say_whether_gpu_wins(&verdict);
        say_best(&verdict, best, has_both && verdict.in_view == largest);
        say_host_time(&verdict, largest, best);
        say_staging_time(&verdict, largest, best);
        say_precision(&verdict, largest, best);
        say_scaling(&verdict, largest);
        say_overall(&verdict);
        end_line(&verdict);
        say_limits(&verdict, largest, best);
        if (!has_both)
            say_speedup_over_baseline(&verdict);
    }
    if (varying.count && *varying.results[0]->record->host->imported)
        strbuf_add(next_sentence(&verdict), "These times are imported, and nothing was verified.");
    say_crowded_baselines(&verdict);
    say_suspects(&verdict);
    say_failures(&verdict);
    end_line(&verdict);
    strbuf_free(&verdict.text);
    free(verdict.missing);
    problems_free(&problems);
    varying_keys_free(&varying);
    return verdict.lines;
}
