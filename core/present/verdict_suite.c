/* A verdict's sentence on a suite of input files. */
#include "present/verdict.h"

#include "present/wording.h"
#include "query/geomean.h"
#include "query/measure.h"
#include "results/identity.h"
#include "util/memory.h"
#include "util/tally.h"

#include <math.h>
#include <stdlib.h>

enum {
    SMALLEST_SUITE = 3
};

/* Of one variant's best case on each problem. A figure is its speed-up, or else its rate. */
struct suite_summary {
    size_t count;
    struct interval mean, mean_with_transfers; /* the second is NaN unless every case has one */
    const struct outcome *least, *most;
    double least_figure, most_figure;
    bool is_compared, is_unranked, has_reduced_baseline;
};

static const struct key *suite_key(const struct varying_keys *varying)
{
    for (size_t k = 0; k < varying->keys.count; k++) {
        const struct key *key = &varying->keys.items[k];
        if (key_is_column(key) && key_is_shared(varying, key) && key->folder > 0)
            return key;
    }
    return NULL;
}

static struct interval figure_of(const struct verdict *verdict, const struct outcome *one,
                                 bool of_speedups)
{
    const double rate = work_of(verdict->varying->rate, one->record) / one->seconds.median;
    return of_speedups ? one->speedup : (struct interval){rate, NAN, NAN};
}

static struct suite_summary summary_of(const struct verdict *verdict, const char *variant,
                                       bool of_speedups)
{
    struct suite_summary summary = {.mean = {1, 1, 1}, .mean_with_transfers = {1, 1, 1}};
    const struct outcome **cases = NULL;
    for (size_t i = 0; i < verdict->problems->count; i++) {
        const struct outcome *one = problem_best_of(verdict->problems->items[i], variant);
        if (!one ||
            (of_speedups && (verdict->missing[i] ||
                             (!named_baseline(one) && is_weak_baseline(one->baseline, one)))))
            continue;
        const double figure = figure_of(verdict, one, of_speedups).median;
        if (!(figure > 0 && isfinite(figure)))
            continue;
        if (!summary.count || figure < summary.least_figure)
            summary.least = one, summary.least_figure = figure;
        if (!summary.count || figure > summary.most_figure)
            summary.most = one, summary.most_figure = figure;
        summary.is_compared |= outcome_is_compared(one);
        summary.has_reduced_baseline |=
            of_speedups && record_is_reduced_precision(one->baseline->record);
        summary.is_unranked |= of_speedups && case_ranking(one, one->baseline) == RANKING_UNKNOWN;
        *APPEND(cases, summary.count) = one;
    }
    for (size_t i = 0; i < summary.count; i++) {
        geomean_include(&summary.mean, figure_of(verdict, cases[i], of_speedups), summary.count);
        geomean_include(&summary.mean_with_transfers, cases[i]->speedup_with_transfers,
                        summary.count);
    }
    free(cases);
    return summary;
}

/* A mean over fewer problems cannot be compared with one over more. */
static bool leads(const struct suite_summary *a, const struct suite_summary *b)
{
    if (!b->count || a->count != b->count)
        return a->count > b->count;
    const bool is_reduced = record_is_reduced_precision(a->most->record);
    if (is_reduced != record_is_reduced_precision(b->most->record))
        return !is_reduced;
    return a->mean.median > b->mean.median;
}

static struct suite_summary leading_summary(const struct verdict *verdict, bool of_speedups)
{
    struct tally variants = {0};
    struct suite_summary leader = {0};
    const bool has_gpu = of_speedups && verdict->problems->count &&
                         problem_best(verdict->problems->items[0], is_on_gpu);
    for (size_t i = 0; i < verdict->varying->count; i++)
        if (!has_gpu || verdict->varying->results[i]->record->gpu)
            tally_add(&variants, verdict->varying->results[i]->record->variant);
    for (size_t i = 0; i < variants.names.count; i++) {
        const struct suite_summary own = summary_of(verdict, variants.names.items[i], of_speedups);
        if ((own.is_compared || !of_speedups) && leads(&own, &leader))
            leader = own;
    }
    tally_free(&variants);
    return leader;
}

/* Those without a result too. */
static size_t count_problems(const struct study_part *part)
{
    struct tally problems = {0};
    for (size_t i = 0; i < part->outcome_count; i++) {
        struct strbuf key = {0};
        key_add(&key, part->outcomes[i].record->cache);
        key_add_params(&key, part->outcomes[i].record);
        tally_add(&problems, strbuf_text(&key));
        strbuf_free(&key);
    }
    const size_t count = problems.names.count;
    tally_free(&problems);
    return count;
}

void say_suite(struct verdict *verdict)
{
    const struct key *key = suite_key(verdict->varying);
    if (!key)
        return;
    struct suite_summary summary = leading_summary(verdict, true);
    const bool of_speedups = summary.count >= SMALLEST_SUITE;
    if (!of_speedups)
        summary = leading_summary(verdict, false);
    if (summary.count < SMALLEST_SUITE)
        return;
    struct strbuf *text = &verdict->text;
    const double mean = summary.mean.median;
    const size_t total = count_problems(verdict->varying->part);
    strbuf_format(text, "Over %zu", summary.count);
    if (summary.count < total)
        strbuf_format(text, " of %zu", total);
    strbuf_format(text, " problems, %s", summary.most->record->variant);
    add_reduced(text, summary.most);
    /* rate_text takes a case, so make one that runs at the mean rate. */
    struct outcome typical = *summary.most;
    typical.seconds.median *= summary.most_figure / mean;
    struct arena arena = {0};
    const char *baseline = baseline_name(summary.most->experiment, NULL, &arena);
    if (of_speedups)
        strbuf_format(text, " is %s as fast as %s", times_text(mean).text,
                      *baseline ? baseline : "the fastest CPU variant");
    else
        strbuf_format(text, " runs at %s", rate_text(verdict->varying->rate, &typical).text);
    arena_free(&arena);
    if (summary.has_reduced_baseline)
        strbuf_add(text, ", which has lower precision");
    strbuf_add(text, " (geometric mean).");
    const struct outcome *ends[] = {summary.least, summary.most};
    for (int i = 0; i < 2; i++)
        strbuf_format(text, "%s %s on %s", i ? " to" : " It ranges from",
                      of_speedups ? times_text(ends[i]->speedup.median).text
                                  : rate_text(verdict->varying->rate, ends[i]).text,
                      key_value(key, ends[i]->record));
    strbuf_add(text, summary.is_unranked ? "." LAUNCH_CAVEAT : ".");
    if (of_speedups && summary.mean_with_transfers.median > 0)
        strbuf_format(text, " With transfers the mean is %s.",
                      times_text(summary.mean_with_transfers.median).text);
    end_line(verdict);
}
