/* What a verdict says, and in which order. */
#include "present/verdict.h"

#include "present/diagnosis.h"
#include "present/present.h"
#include "present/scaling.h"
#include "present/subjects.h"
#include "present/wording.h"
#include "protocol/warning_codes.h"
#include "util/memory.h"
#include "util/tally.h"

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

/* A line for each: the user's own variants, then the best case. Others follow only where the user
 * has none. */
static void say_limits(struct verdict *verdict, struct subject best)
{
    const struct subjects on[] = {subjects_on(verdict->problems, true),
                                  subjects_on(verdict->problems, false)};
    bool has_own = false, has_said_best = false;
    for (const struct subjects *subjects = on; subjects < on + COUNT_OF(on); subjects++) {
        for (size_t i = 0; i < subjects->count && i < DIAGNOSED_SUBJECTS; i++) {
            if (is_users_own(subjects->items[i].outcome)) {
                say_limit(verdict, subjects->items[i]);
                has_own = true;
                has_said_best |= subjects->items[i].outcome == best.outcome;
            }
        }
    }
    if (!has_said_best)
        say_limit(verdict, best);
    for (const struct subjects *subjects = on; !has_own && subjects < on + COUNT_OF(on); subjects++)
        for (size_t i = 0; i < subjects->count; i++)
            if (subjects->items[i].outcome != best.outcome && is_worth_a_word(subjects, i))
                say_limit(verdict, subjects->items[i]);
}

static void say_failures(struct verdict *verdict)
{
    const struct study_part *part = verdict->varying->part;
    size_t failed = 0;
    for (size_t i = 0; i < part->outcome_count; i++)
        failed += status_failed(part->outcomes[i].record->status);
    if (verdict->varying->count == 0 && (!failed || failed > verdict->failures_told))
        strbuf_add(next_sentence(verdict), "No case gave a result.");
    else if (failed > verdict->failures_told)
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
    if (count > verdict->suspects_told) {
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
                      "%zu CPU case%s clearly faster on fewer threads. Set threads = best.", count,
                      count == 1 ? " is" : "s are");
}

/* The user's variant leads. Whether the GPU wins is said only if one of the two sides is theirs. */
static void say_speeds(struct verdict *verdict)
{
    const struct problem_group *largest = verdict->problems->items[verdict->problems->count - 1];
    const struct outcome *best = problem_best(largest, NULL);
    const struct device_comparison devices = main_comparison(verdict);
    if (say_own_speed(verdict)) {
        say_suite(verdict);
        if (devices.problem && (is_users_own(devices.alone) || is_users_own(devices.cpu)))
            say_whether_gpu_wins(verdict, &devices);
    } else {
        say_suite(verdict);
        if (devices.problem)
            say_whether_gpu_wins(verdict, &devices);
        say_best(verdict);
        say_overall(verdict);
        end_line(verdict);
        say_caveats(verdict, largest, best);
        say_scaling(verdict, largest, NULL);
        end_line(verdict);
        if (!devices.problem || best->experiment->baseline.variant)
            say_speedup_over_baseline(verdict);
    }
    say_limits(verdict, (struct subject){best, largest});
}

struct strings verdict_sentences(const struct study *study,
                                 const struct outline_experiment *experiment)
{
    const struct study_part *part = study_part(study, experiment->name);
    if (!part)
        return (struct strings){0};
    struct varying_keys varying = varying_keys_of(part);
    struct problem_groups problems = problems_of(&varying);
    problems.lacks_some |= *shortfall_text(study) != '\0';
    struct verdict verdict = {
        .varying = &varying,
        .problems = &problems,
        .missing = missing_alternatives((const struct problem_group *const *)problems.items,
                                        problems.count)};
    say_whether_own_are_correct(&verdict);
    if (problems.count)
        say_speeds(&verdict);
    if (varying.count && *varying.results[0]->record->host->imported)
        strbuf_add(next_sentence(&verdict), "These times are imported, and nothing was verified.");
    say_crowded_baselines(&verdict);
    say_suspects(&verdict);
    say_failures(&verdict);
    end_line(&verdict);
    strbuf_free(&verdict.text);
    free(verdict.missing);
    free(verdict.compared.items);
    problems_free(&problems);
    varying_keys_free(&varying);
    return verdict.lines;
}
