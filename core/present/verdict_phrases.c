/* The parts that a verdict's sentences are made of. */
#include "present/verdict.h"

#include "present/wording.h"
#include "query/measure.h"
#include "util/memory.h"
#include "util/scan.h"

#include <math.h>

/* A ratio's interval is given where it is wider than this. The table has the others. */
#define WIDE_INTERVAL 0.1
/* A smaller ratio would be printed as 1.00x. */
#define LEAST_PRINTED_RATIO 1.005

struct strbuf *next_sentence(struct verdict *verdict)
{
    strbuf_separate(&verdict->text, " ");
    return &verdict->text;
}

void end_line(struct verdict *verdict)
{
    verdict->topic = NULL;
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

void begin_about(struct verdict *verdict, const struct problem_group *problem,
                 const struct outcome *outcome)
{
    next_sentence(verdict);
    const bool has_begun = turn_to(verdict, problem);
    if (verdict->topic == outcome) {
        strbuf_add(&verdict->text, has_begun ? "it" : "It");
        return;
    }
    add_swept_variant(verdict, outcome);
    add_reduced(&verdict->text, outcome);
    verdict->topic = outcome;
}

/* Its library, the threads that worked, and its own swept keys. */
static struct strings settings_of(const struct verdict *verdict, const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    struct strings settings = {0};
    if (*pick_text(record).text)
        strings_add(&settings, pick_text(record).text);
    const int threads = record_working_threads(record);
    if (threads)
        strings_format(&settings, "%d thread%s", threads, plural(threads));
    for (size_t k = 0; k < verdict->varying->keys.count; k++) {
        const struct key *key = &verdict->varying->keys.items[k];
        const char *value = key_value(key, record);
        if (key_is_column(key) && !key_is_shared(verdict->varying, key) && *value)
            strings_format(&settings, "%s=%s", key_label(verdict->varying, key), value);
    }
    return settings;
}

static void add_name_with(struct strbuf *text, const char *name, struct strings settings)
{
    char *list = strings_join(&settings, ", ");
    strbuf_format(text, *list ? "%s (%s)" : "%s%s", name, list);
    free(list);
    strings_free(&settings);
}

void add_swept_variant(struct verdict *verdict, const struct outcome *outcome)
{
    add_name_with(&verdict->text, outcome->record->variant, settings_of(verdict, outcome));
}

void add_reduced(struct strbuf *text, const struct outcome *outcome)
{
    if (record_is_reduced_precision(outcome->record))
        strbuf_format(text, ", at lower precision (%s),", outcome->record->work.unit);
}

const char *add_relation(struct strbuf *text, struct interval own, struct interval other)
{
    const enum ranking ranking = ranking_of(own, other);
    const bool wins = ranking == RANKING_WINS;
    const struct interval ratio = wins ? interval_ratio(other, own) : interval_ratio(own, other);
    if (!wins && ranking != RANKING_LOSES) {
        const bool seems_apart = fmax(ratio.median, 1 / ratio.median) >= CLEARLY_SLOWER;
        strbuf_add(text, !seems_apart       ? "about as fast"
                         : ratio.median < 1 ? "not clearly faster"
                                            : "not clearly slower");
        return seems_apart ? "than" : "as";
    }
    if (ratio.median < LEAST_PRINTED_RATIO)
        strbuf_add(text, "less than 1%");
    else if (interval_noise(ratio) > WIDE_INTERVAL)
        add_ratio(text, ratio);
    else
        strbuf_add(text, times_text(ratio.median).text);
    strbuf_add(text, wins ? " faster" : " slower");
    return "than";
}

void say_time(struct verdict *verdict, const struct problem_group *problem,
              const struct outcome *outcome, bool with_settings)
{
    struct strbuf *text = &verdict->text;
    begin_about(verdict, problem, outcome);
    strbuf_format(text, " takes %s", si_text(outcome->seconds.median, "s").text);
    const struct short_text rate = rate_text(verdict->varying->rate, outcome);
    if (*rate.text)
        strbuf_format(text, " (%s)", rate.text);
    struct strings settings = with_settings ? settings_of(verdict, outcome) : (struct strings){0};
    if (settings.count)
        strbuf_add(text, settings.count == 1 && outcome->record->threads ? " on " : " using ");
    add_listed(text, &settings);
    strings_free(&settings);
    if (isfinite(outcome->with_transfers.median))
        strbuf_format(text, ", or %s with transfers%s",
                      si_text(outcome->with_transfers.median, "s").text,
                      record_is_pageable(outcome->record) ? " from pageable memory" : "");
    strbuf_add(text, ".");
}

/* A baseline may come from another experiment, or be one trial of a search. */
static void add_named_baseline(struct verdict *verdict, const struct outcome *subject)
{
    const struct outcome *baseline = subject->baseline;
    const struct baseline *rule = &subject->experiment->baseline;
    struct strings settings = settings_of(verdict, baseline);
    for (size_t i = 0; i < rule->binding_count; i++) {
        const struct field *field = record_field(baseline->record, rule->bindings[i].key);
        char *binding = format_text("%s=%s", field ? field->label : rule->bindings[i].key,
                                    field ? field->text : rule->bindings[i].text);
        if (!text_equal(rule->bindings[i].key, "threads"))
            add_once(&settings, binding);
        free(binding);
    }
    strbuf_add(&verdict->text, "the baseline, ");
    if (!text_equal(baseline->experiment->name, subject->experiment->name))
        strbuf_format(&verdict->text, "%s:", baseline->experiment->name);
    add_name_with(&verdict->text, baseline->record->variant, settings);
}

static bool were_compared(const struct outcome_list *pairs, const struct outcome *a,
                          const struct outcome *b)
{
    for (size_t i = 0; i < pairs->count; i++)
        if (pairs->items[i] == a && pairs->items[i ^ 1] == b)
            return true;
    return false;
}

bool say_comparison(struct verdict *verdict, const struct problem_group *problem,
                    const struct outcome *subject, const struct outcome *other)
{
    if (were_compared(&verdict->compared, subject, other))
        return false;
    *APPEND(verdict->compared.items, verdict->compared.count) = subject;
    *APPEND(verdict->compared.items, verdict->compared.count) = other;
    struct strbuf *text = &verdict->text;
    const bool is_ranked = case_ranking(subject, other) != RANKING_UNKNOWN;
    begin_about(verdict, problem, subject);
    strbuf_add(text, is_ranked ? " is " : " cannot be ranked ");
    const char *link = is_ranked ? add_relation(text, subject->seconds, other->seconds) : "against";
    strbuf_format(text, is_ranked ? " %s " : "%s ", link);
    if (other == named_baseline(subject)) {
        add_named_baseline(verdict, subject);
    } else {
        strbuf_add(text, other->record->is_reference ? "the reference, " : "");
        add_swept_variant(verdict, other);
    }
    if (record_is_reduced_precision(other->record))
        strbuf_format(text, ", which has lower precision (%s)", other->record->work.unit);
    strbuf_add(text, is_ranked ? "." : ", because only the slower one's time includes its launch.");
    return true;
}

void say_comparison_with_transfers(struct verdict *verdict, const struct problem_group *problem,
                                   const struct outcome *subject, const struct outcome *other)
{
    const struct outcome *gpu = subject->record->gpu ? subject : other;
    if (!say_comparison(verdict, problem, subject, other) ||
        subject->record->gpu == other->record->gpu || !isfinite(gpu->with_transfers.median))
        return;
    strbuf_format(next_sentence(verdict), "With transfers%s, it is ",
                  record_is_pageable(gpu->record) ? " from pageable memory" : "");
    add_relation(&verdict->text, gpu == subject ? gpu->with_transfers : subject->seconds,
                 gpu == other ? gpu->with_transfers : other->seconds);
    strbuf_add(&verdict->text, ".");
}
