#include "results/pooling.h"

#include "protocol/warning_codes.h"
#include "util/memory.h"
#include "util/number_text.h"

#include <math.h>
#include <stdlib.h>

static int by_machine_and_round(const void *first, const void *second)
{
    const struct record *a = *(const struct record *const *)first;
    const struct record *b = *(const struct record *const *)second;
    if (a->machine != b->machine)
        return ORDER(a->machine, b->machine);
    return a->round != b->round ? ORDER(a->round, b->round) : ORDER(a, b);
}

static bool is_better_finalist(const struct record *record, const struct record *than)
{
    return record->status == STATUS_OK &&
           (than->status != STATUS_OK || record->seconds.median < than->seconds.median);
}

/* Should a round hold several `final` records, the fastest is its winner. */
static void keep_winners(struct outcome *outcome)
{
    size_t kept = 0;
    for (size_t i = 0; i < outcome->round_count; i++) {
        const struct record *record = outcome->rounds[i];
        const struct record *last = kept ? outcome->rounds[kept - 1] : NULL;
        if (!last || record->phase != PHASE_FINAL || record->round != last->round ||
            record->machine != last->machine)
            outcome->rounds[kept++] = record;
        else if (is_better_finalist(record, last))
            outcome->rounds[kept - 1] = record;
    }
    outcome->round_count = kept;
}

static bool is_copy(const struct record *a, const struct record *b)
{
    return a->round == b->round && a->host == b->host && a->status == b->status &&
           (a->status != STATUS_OK ||
            (a->seconds.median == b->seconds.median && a->sample_count == b->sample_count));
}

/* A line that stands twice, as after files were joined by hand, is no second measurement. */
static void drop_repeated_rounds(struct outcome *outcome)
{
    const struct record **rounds = outcome->rounds;
    size_t kept = 0;
    for (size_t i = 0; i < outcome->round_count; i++) {
        bool is_new = true;
        for (size_t k = kept; is_new && k-- > 0 && rounds[k]->round == rounds[i]->round;)
            is_new = !is_copy(rounds[k], rounds[i]);
        if (is_new)
            rounds[kept++] = rounds[i];
    }
    outcome->round_count = kept;
}

/* A round that was skipped, say for want of memory, takes nothing from those that ran. */
static void drop_skipped_rounds(struct outcome *outcome)
{
    size_t kept = 0;
    for (size_t i = 0; i < outcome->round_count; i++)
        if (outcome->rounds[i]->status != STATUS_SKIPPED)
            outcome->rounds[kept++] = outcome->rounds[i];
    if (kept)
        outcome->round_count = kept;
}

/* Keeps the rounds of the machine that has the most, the later one if they are level. */
static void keep_one_machine(struct outcome *outcome)
{
    const struct record **rounds = outcome->rounds;
    const size_t total = outcome->round_count;
    outcome->round_count = 0;
    for (size_t first = 0, end = 0; first < total; first = end) {
        while (end < total && rounds[end]->machine == rounds[first]->machine)
            end++;
        if (end - first >= outcome->round_count) {
            outcome->rounds = rounds + first;
            outcome->round_count = end - first;
        }
    }
    outcome->rounds_elsewhere = total - outcome->round_count;
}

static void pool_rounds(struct outcome *outcome)
{
    const size_t count = outcome->round_count;
    outcome->record = outcome->rounds[0];
    outcome->seconds = outcome->record->seconds;
    outcome->with_transfers = outcome->record->with_transfers;
    outcome->mean_seconds = 0;
    for (size_t i = 0; i < count; i++) {
        outcome->mean_seconds += outcome->rounds[i]->mean_seconds / (double)count;
        outcome->suspect |= outcome->rounds[i]->suspect;
    }
    if (count == 1)
        return;
    double *times = allocate_zeroed(count, sizeof *times);
    size_t transfers = 0;
    for (size_t i = 0; i < count; i++)
        if (isfinite(outcome->rounds[i]->with_transfers.median))
            times[transfers++] = outcome->rounds[i]->with_transfers.median;
    outcome->with_transfers = interval_of_rounds(times, transfers);
    for (size_t i = 0; i < count; i++)
        times[i] = outcome->rounds[i]->seconds.median;
    outcome->seconds = interval_of_rounds(times, count);
    const double median = outcome->seconds.median;
    for (size_t i = 1; i < count; i++)
        if (fabs(times[i] - median) < fabs(outcome->record->seconds.median - median))
            outcome->record = outcome->rounds[i];
    free(times);
}

/* The median of the rounds that have it as a number; NaN if none does. */
static double median_metric(const struct outcome *outcome, const char *name)
{
    double *values = allocate_zeroed(outcome->round_count, sizeof *values);
    size_t count = 0;
    for (size_t i = 0; i < outcome->round_count; i++) {
        values[count] = fields_number(&outcome->rounds[i]->metrics, name);
        count += !isnan(values[count]);
    }
    const double median = median_of(values, count);
    free(values);
    return median;
}

/* NULL if it is to come from the typical round, which lacks it. */
static const struct field *pool_metric(const struct outcome *outcome, const struct field *seen,
                                       struct arena *arena)
{
    const struct field *typical = fields_find(&outcome->record->metrics, seen->name);
    if (metric_named(seen->name).pooling == POOL_TYPICAL_ROUND)
        return typical;
    const double median = median_metric(outcome, seen->name);
    if (!isfinite(median))
        return typical ? typical : seen;
    struct field *pooled = arena_take(arena, 1, sizeof *pooled);
    *pooled = (struct field){.name = seen->name,
                             .text = arena_copy(arena, exact_text(median).text),
                             .hash = "",
                             .number = median};
    return pooled;
}

static struct fields pool_metrics(const struct outcome *outcome, struct arena *arena)
{
    if (outcome->round_count == 1)
        return outcome->record->metrics;
    size_t most = 0;
    for (size_t i = 0; i < outcome->round_count; i++)
        most += outcome->rounds[i]->metrics.count;
    struct fields all = {arena_take(arena, most, sizeof(struct field)), 0};
    for (size_t i = 0; i < outcome->round_count; i++) {
        const struct fields *own = &outcome->rounds[i]->metrics;
        for (const struct field *seen = own->items; seen < own->items + own->count; seen++) {
            const struct field *pooled =
                fields_find(&all, seen->name) ? NULL : pool_metric(outcome, seen, arena);
            if (pooled)
                all.items[all.count++] = *pooled;
        }
    }
    return all;
}

static const struct record *unfinished_search(const struct record *trial, struct arena *arena)
{
    struct record *record = arena_take(arena, 1, sizeof *record);
    *record = *trial;
    record->phase = PHASE_FINAL;
    record->status = STATUS_SKIPPED;
    record->message = "the tuning search did not finish";
    record->suspect = false;
    record->warnings.count = 0;
    record->error = record->tolerance = NAN;
    return record;
}

void pool_records(struct outcome *outcome, struct arena *arena)
{
    if (outcome->round_count == 0) {
        outcome->record = unfinished_search(outcome->trials[0], arena);
        return;
    }
    qsort(outcome->rounds, outcome->round_count, sizeof(struct record *), by_machine_and_round);
    drop_repeated_rounds(outcome);
    keep_winners(outcome);
    drop_skipped_rounds(outcome);
    for (size_t i = 0; i < outcome->round_count; i++) {
        outcome->record = outcome->rounds[i];
        if (!outcome_is_ok(outcome))
            return;
    }
    keep_one_machine(outcome);
    pool_rounds(outcome);
    outcome->metrics = pool_metrics(outcome, arena);
    const struct record *record = outcome->record;
    outcome->ceiling = host_ceiling(record->host, record->gpu, record_roof_threads(record));
    outcome->roof = strings_find(&record->warnings, WARNING_CACHE_RESIDENT) >= 0
                        ? cache_roof_of(outcome->ceiling, record->work, outcome->seconds.median)
                        : roof_of(outcome->ceiling, record->work, outcome->seconds.median);
}
