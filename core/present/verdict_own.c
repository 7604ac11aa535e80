/* A verdict's opening, on the variants that the experiment file defines: are they correct, how fast
 * is the best of them, and against what. */
#include "present/verdict.h"

#include "present/subjects.h"
#include "present/wording.h"
#include "protocol/warning_codes.h"
#include "util/memory.h"
#include "util/tally.h"

#include <math.h>

enum {
    MOST_NAMED = 3 /* of the variants that fail, and of those that are correct */
};

/* What became of one variant's cases. */
struct variant_summary {
    size_t cases[STATUS_SKIPPED + 1], suspect, unverified;
    size_t wrong_trials;  /* or crashed, or suspect */
    bool fails_otherwise; /* with a thread count or library that `best` passed over */
};

static struct variant_summary summary_of(const struct study_part *part, const char *variant)
{
    struct variant_summary summary = {0};
    for (const struct outcome *one = part->outcomes; one < part->outcomes + part->outcome_count;
         one++) {
        if (!text_equal(one->record->variant, variant))
            continue;
        summary.cases[one->record->status]++;
        summary.suspect += outcome_is_ok(one) && one->suspect;
        summary.unverified +=
            outcome_is_ok(one) && !one->record->is_reference && !isfinite(one->record->error);
        for (size_t i = 0; i < one->trial_count; i++)
            summary.wrong_trials += one->trials[i]->status == STATUS_WRONG ||
                                    one->trials[i]->status == STATUS_CRASHED ||
                                    trial_is_suspect(one, one->trials[i]);
        struct strings warnings = outcome_warnings(one);
        summary.fails_otherwise |= strings_find(&warnings, WARNING_FAILED_RIVAL) >= 0;
        strings_free(&warnings);
    }
    return summary;
}

static size_t failures_in(const struct variant_summary *summary)
{
    size_t count = 0;
    for (int status = STATUS_OK; status <= STATUS_SKIPPED; status++)
        count += status_failed((enum case_status)status) ? summary->cases[status] : 0;
    return count;
}

static void add_trouble(struct strings *troubles, const char *what, size_t count, size_t total)
{
    if (count && total == 1)
        strings_add(troubles, what);
    else if (count == total)
        strings_format(troubles, total == 2 ? "%s in both cases" : "%s in all %zu cases", what,
                       total);
    else if (count)
        strings_format(troubles, "%s in %zu of %zu cases", what, count, total);
}

static void say_troubles(struct verdict *verdict, const char *variant,
                         const struct variant_summary *summary)
{
    const size_t total = summary->cases[STATUS_OK] + failures_in(summary);
    struct strings troubles = {0};
    add_trouble(&troubles, "gives a wrong result", summary->cases[STATUS_WRONG], total);
    add_trouble(&troubles, "crashes", summary->cases[STATUS_CRASHED], total);
    add_trouble(&troubles, "times out", summary->cases[STATUS_TIMEOUT], total);
    add_trouble(&troubles, "ends in an error", summary->cases[STATUS_ERROR], total);
    add_trouble(&troubles, "is suspect", summary->suspect, total);
    if (summary->fails_otherwise)
        strings_add(&troubles, "fails with another thread count or library than the one shown");
    strbuf_format(next_sentence(verdict), "%s ", variant);
    add_listed(&verdict->text, &troubles);
    strbuf_add(&verdict->text, summary->suspect ? ". A suspect case is not ranked." : ".");
    strings_free(&troubles);
    verdict->failures_told += failures_in(summary);
    verdict->suspects_told += summary->suspect;
}

/* Ranks the user's cases: one that is the others' baseline is not the one to speak of. */
static bool is_own_contender(const struct outcome *outcome)
{
    return is_users_own(outcome) && named_baseline(outcome) != outcome;
}

/* What to compare the subject with first: the baseline that the file names, or else the fastest
 * other variant on its device. One that is not the user's comes before their own. A serial
 * reference comes last, and only for a subject that is serial too. NULL if there is none. */
static const struct outcome *first_to_compare(const struct problem_group *problem,
                                              const struct outcome *subject)
{
    if (named_baseline(subject) && outcome_is_compared(subject))
        return subject->baseline;
    const struct outcome *first = NULL;
    int first_rank = 0;
    for (size_t i = 0; i < problem->count; i++) {
        const struct outcome *other = problem->results[i];
        if (other->record->gpu != subject->record->gpu ||
            text_equal(other->record->variant, subject->record->variant) ||
            is_weak_baseline(other, subject))
            continue;
        const bool differs_in_precision = record_is_reduced_precision(other->record) !=
                                          record_is_reduced_precision(subject->record);
        const int rank =
            4 * is_serial_reference(other) + 2 * differs_in_precision + is_users_own(other);
        if (!first || rank < first_rank ||
            (rank == first_rank && other->seconds.median < first->seconds.median)) {
            first = other;
            first_rank = rank;
        }
    }
    return first;
}

/* The user's best case on the largest problem that has one. A slow baseline is often kept from the
 * largest problems, so a problem on which that variant can be compared comes first. */
static struct subject own_subject(const struct problem_groups *problems)
{
    struct subject largest = {0};
    for (size_t i = problems->count; i-- > 0;) {
        const struct problem_group *problem = problems->items[i];
        const struct outcome *own = problem_best(problem, is_own_contender);
        own = own ? own : problem_best(problem, is_users_own);
        if (!own)
            continue;
        if (!largest.outcome)
            largest = (struct subject){own, problem};
        if (text_equal(own->record->variant, largest.outcome->record->variant) &&
            first_to_compare(problem, own))
            return (struct subject){own, problem};
    }
    return largest;
}

static void say_correct(struct verdict *verdict, const struct strings *correct, size_t wrong_trials)
{
    struct strbuf *text = next_sentence(verdict);
    if (correct->count > MOST_NAMED)
        strbuf_format(text, "%zu of your variants", correct->count);
    else
        add_listed(text, correct);
    strbuf_add(text, correct->count == 1 ? " is correct" : " are correct");
    if (wrong_trials)
        strbuf_format(text, ", apart from %zu configuration%s that tuning rejected", wrong_trials,
                      plural((double)wrong_trials));
    strbuf_add(text, ".");
    const struct outcome *subject = own_subject(verdict->problems).outcome;
    if (correct->count == 1 && !wrong_trials && subject &&
        text_equal(subject->record->variant, correct->items[0]) &&
        !record_is_reduced_precision(subject->record))
        verdict->topic = subject;
}

void say_whether_own_are_correct(struct verdict *verdict)
{
    const struct study_part *part = verdict->varying->part;
    struct tally variants = {0};
    for (size_t i = 0; i < part->outcome_count; i++)
        if (is_users_own(&part->outcomes[i]))
            tally_add(&variants, part->outcomes[i].record->variant);
    struct strings correct = {0}, skipped = {0};
    size_t troubled = 0, wrong_trials = 0;
    for (size_t i = 0; i < variants.names.count; i++) {
        const char *variant = variants.names.items[i];
        const struct variant_summary summary = summary_of(part, variant);
        if (failures_in(&summary) || summary.suspect || summary.fails_otherwise) {
            if (troubled++ < MOST_NAMED)
                say_troubles(verdict, variant, &summary);
        } else if (!summary.cases[STATUS_OK]) {
            strings_add(&skipped, variant);
        } else if (!summary.unverified) {
            strings_add(&correct, variant);
            wrong_trials += summary.wrong_trials;
        }
    }
    if (troubled > MOST_NAMED)
        strbuf_format(next_sentence(verdict), "In all, %zu of your variants fail or are suspect.",
                      troubled);
    if (skipped.count && skipped.count == variants.names.count) {
        add_listed(next_sentence(verdict), &skipped);
        strbuf_format(&verdict->text, " %s skipped.", skipped.count == 1 ? "was" : "were");
    }
    end_line(verdict);
    if (correct.count)
        say_correct(verdict, &correct, wrong_trials);
    strings_free(&correct);
    strings_free(&skipped);
    tally_free(&variants);
}

static bool is_on_cpu_and_fair(const struct outcome *outcome)
{
    return is_on_cpu(outcome) && !is_serial_reference(outcome);
}

bool say_own_speed(struct verdict *verdict)
{
    const struct subject own = own_subject(verdict->problems);
    if (!own.outcome)
        return false;
    const bool is_gpu = own.outcome->record->gpu;
    const bool lacks_settings = verdict->topic == own.outcome;
    const struct outcome *first = first_to_compare(own.problem, own.outcome);
    if (first)
        say_comparison_with_transfers(verdict, own.problem, own.outcome, first);
    say_time(verdict, own.problem, own.outcome, lacks_settings);
    const struct outcome *others[] = {
        closest_alternative(own.problem, own.outcome, is_gpu ? is_on_gpu : is_on_cpu_and_fair),
        is_gpu ? NULL : problem_best(own.problem, is_serial_reference)};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (others[i])
            say_comparison(verdict, own.problem, own.outcome, others[i]);
    say_overall(verdict);
    end_line(verdict);
    say_caveats(verdict, own.problem, own.outcome);
    say_scaling(verdict, own.problem, is_users_own);
    end_line(verdict);
    return true;
}
