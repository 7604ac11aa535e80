/* A verdict's sentences on which variant is fastest, and on what qualifies that. */
#include "present/verdict.h"

#include "present/scaling.h"
#include "present/wording.h"
#include "util/tally.h"

#include <stdlib.h>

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

static bool is_close_sibling(const struct outcome *other, const struct outcome *best)
{
    return other != best && text_equal(other->record->variant, best->record->variant) &&
           text_equal(other->record->transfer_memory, best->record->transfer_memory) &&
           case_ranking(best, other) == RANKING_TIES;
}

const struct outcome *closest_alternative(const struct problem_group *problem,
                                          const struct outcome *best, outcome_filter *filter)
{
    const struct outcome *closest = NULL;
    for (size_t i = 0; i < problem->count; i++) {
        const struct outcome *other = problem->results[i];
        if ((filter && !filter(other)) ||
            (!is_alternative(other, best) && !is_close_sibling(other, best)))
            continue;
        const bool is_beaten = case_ranking(best, other) == RANKING_WINS;
        const bool was_beaten = closest && case_ranking(best, closest) == RANKING_WINS;
        if (!closest || (is_beaten == was_beaten ? other->seconds.median < closest->seconds.median
                                                 : was_beaten))
            closest = other;
    }
    return closest;
}

static bool is_fair_to_compare(const struct outcome *outcome)
{
    return !is_serial_reference(outcome);
}

static bool has_lower_precision(const struct outcome *outcome)
{
    return record_is_reduced_precision(outcome->record);
}

static bool is_outrun_at_lower_precision(const struct problem_group *problem,
                                         const struct outcome *best)
{
    const struct outcome *reduced = problem_best(problem, has_lower_precision);
    return reduced && reduced->seconds.median < best->seconds.median;
}

void say_best(struct verdict *verdict)
{
    const struct problem_group *problem = verdict->problems->items[verdict->problems->count - 1];
    const struct outcome *best = problem_best(problem, NULL);
    const struct outcome *missing = verdict->missing[verdict->problems->count - 1];
    const struct outcome *next = closest_alternative(problem, best, NULL);
    const bool is_clear = !next || case_ranking(best, next) == RANKING_WINS;
    if (problem->count > 1 && is_clear && !missing) {
        begin_about(verdict, problem, best);
        strbuf_add(&verdict->text, is_outrun_at_lower_precision(problem, best)
                                       ? " is the fastest at full precision."
                                       : " is the fastest.");
    }
    say_time(verdict, problem, best, false);
    if (named_baseline(best) && outcome_is_compared(best))
        say_comparison_with_transfers(verdict, problem, best, best->baseline);
    if (next && (!is_clear || is_fair_to_compare(next)))
        say_comparison_with_transfers(verdict, problem, best, next);
    if (missing && problem->count > 1) {
        strbuf_format(next_sentence(verdict),
                      "%s is the fastest CPU variant elsewhere, but has no result on this problem.",
                      missing->record->variant);
        verdict->topic = NULL;
    }
    if (best->record->is_reference && problem->count == 1)
        strbuf_add(next_sentence(verdict), "It is the reference, so its result is not checked.");
}

static void say_precision(struct verdict *verdict, const struct problem_group *problem,
                          const struct outcome *best)
{
    const struct outcome *strictest = best;
    for (size_t i = 0; i < problem->count; i++)
        if (problem->results[i]->record->tolerance < strictest->record->tolerance)
            strictest = problem->results[i];
    if (best->record->tolerance > 2 * strictest->record->tolerance)
        strbuf_format(next_sentence(verdict), "%s has a looser tolerance than %s (%s against %s).",
                      best->record->variant, strictest->record->variant,
                      error_text(best->record->tolerance).text,
                      error_text(strictest->record->tolerance).text);
    const struct outcome *fastest = problem_best(problem, has_lower_precision);
    if (!fastest || has_lower_precision(best) || case_ranking(fastest, best) != RANKING_WINS)
        return;
    next_sentence(verdict);
    add_swept_variant(verdict, fastest);
    strbuf_format(&verdict->text, " takes only %s, but has lower precision (%s).",
                  si_text(fastest->seconds.median, "s").text, fastest->record->work.unit);
}

void say_caveats(struct verdict *verdict, const struct problem_group *problem,
                 const struct outcome *outcome)
{
    say_host_time(verdict, problem, outcome);
    say_staging_time(verdict, problem, outcome);
    say_precision(verdict, problem, outcome);
}

void say_scaling(struct verdict *verdict, const struct problem_group *problem,
                 outcome_filter *filter)
{
    const struct outcome **fewest = fewest_threads(problem->results, problem->count);
    const struct outcome *const *results = problem->results;
    for (size_t i = 0; filter && i < problem->count; i++)
        fewest[i] = filter(results[i]) ? fewest[i] : NULL;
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
    strbuf_format(next_sentence(verdict), "On %d threads, %s is ", most->record->threads,
                  most->record->variant);
    const char *link = add_relation(&verdict->text, most->seconds, from->seconds);
    strbuf_format(&verdict->text, " %s on %d, a parallel efficiency of %s.", link,
                  from->record->threads, percent_text(parallel_efficiency(most, from)).text);
    if (case_ranking(results[fastest], most) == RANKING_WINS)
        strbuf_format(&verdict->text, " It is fastest on %d.", results[fastest]->record->threads);
}

void say_overall(struct verdict *verdict)
{
    struct tally winners = {0};
    size_t shared = 0;
    bool is_outrun = false;
    for (size_t i = verdict->problems->count; i-- > 0;) {
        const struct problem_group *problem = verdict->problems->items[i];
        const struct outcome *best = problem_best(problem, NULL);
        bool is_shared = false;
        bool is_clear = !verdict->missing[i];
        for (size_t k = 0; k < problem->count; k++) {
            const struct outcome *other = problem->results[k];
            if (is_alternative(other, best) &&
                !text_equal(other->record->variant, best->record->variant)) {
                is_shared |= is_fair_to_compare(other);
                is_clear &= case_ranking(best, other) == RANKING_WINS;
            }
        }
        shared += is_shared;
        if (is_shared && is_clear) {
            tally_add(&winners, best->record->variant);
            is_outrun |= is_outrun_at_lower_precision(problem, best);
        }
    }
    struct strings shares = {0};
    const char *scope = shared < verdict->problems->count || verdict->problems->lacks_some
                            ? " that variants share"
                            : "";
    for (size_t i = 0; shared > 1 && i < winners.names.count; i++) {
        const char *name = winners.names.items[i];
        if (i)
            strings_format(&shares, "%s on %zu", name, winners.counts[i]);
        else if (winners.counts[i] < shared)
            strings_format(&shares, "%s is the fastest on %zu of the %zu problems%s", name,
                           winners.counts[i], shared, scope);
        else if (shared == 2)
            strings_format(&shares, "%s is the fastest on both problems%s", name, scope);
        else
            strings_format(&shares, "%s is the fastest on all %zu problems%s", name, shared, scope);
    }
    if (shares.count) {
        strbuf_add(next_sentence(verdict), is_outrun ? "At full precision, " : "");
        add_listed(&verdict->text, &shares);
        strbuf_add(&verdict->text, ".");
    }
    strings_free(&shares);
    tally_free(&winners);
}
