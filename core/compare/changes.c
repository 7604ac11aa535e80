#include "compare/changes.h"

#include "util/memory.h"
#include "util/stats.h"

#include <math.h>
#include <stdlib.h>

/* In resolutions. Each side may be a tolerance off, and a fingerprint sums errors at random. */
#define OTHER_ANSWER 4.0

const struct thresholds default_thresholds = {
    .threshold = 0.05, .cpu_floor = 0.10, .gpu_floor = 0.03};

double noise_floor_of(const struct thresholds *thresholds, const struct outcome *outcome)
{
    return outcome->record->gpu && outcome->record->host->gpu.is_true_gpu ? thresholds->gpu_floor
                                                                          : thresholds->cpu_floor;
}

static double *round_times(const struct outcome *outcome)
{
    double *times = allocate_zeroed(outcome->round_count, sizeof *times);
    for (size_t i = 0; i < outcome->round_count; i++)
        times[i] = outcome->rounds[i]->seconds.median;
    return times;
}

static struct interval ratio_between_rounds(const struct outcome *before,
                                            const struct outcome *after)
{
    double *old_times = round_times(before);
    double *new_times = round_times(after);
    const struct interval ratio =
        interval_of_change(new_times, after->round_count, old_times, before->round_count);
    free(old_times);
    free(new_times);
    return ratio;
}

/* With under ten samples, too few for an interval, their range is used. */
static struct interval bounded(const struct outcome *outcome)
{
    if (!isnan(outcome->seconds.low))
        return outcome->seconds;
    const struct record *record = outcome->record;
    const double time = outcome->seconds.median;
    const double scale = time / median_of(record->sample_seconds, record->sample_count);
    struct interval spread = {time, time, time};
    for (size_t i = 0; i < record->sample_count; i++) {
        spread.low = fmin(spread.low, scale * record->sample_seconds[i]);
        spread.high = fmax(spread.high, scale * record->sample_seconds[i]);
    }
    return spread;
}

static struct interval ratio_with_floor(const struct outcome *before, const struct outcome *after,
                                        double noise_floor)
{
    const struct interval ratio = interval_ratio(bounded(after), bounded(before));
    return (struct interval){ratio.median, fmin(ratio.low, ratio.median / (1 + noise_floor)),
                             fmax(ratio.high, ratio.median * (1 + noise_floor))};
}

static void judge_times(struct change *change, const struct thresholds *thresholds)
{
    const struct outcome *before = change->before;
    const struct outcome *after = change->after;
    change->uses_floor = before->round_count < 2 || after->round_count < 2;
    change->ratio = change->uses_floor
                        ? ratio_with_floor(before, after, noise_floor_of(thresholds, after))
                        : ratio_between_rounds(before, after);
    const double limit = 1 + thresholds->threshold;
    if (change->ratio.low > limit)
        change->kind = CHANGE_SLOWER;
    else if (change->ratio.high < 1 / limit)
        change->kind = CHANGE_FASTER;
    else if (change->ratio.median <= limit && change->ratio.median >= 1 / limit)
        change->kind = CHANGE_SAME;
    else
        change->kind = CHANGE_UNCLEAR;
}

/* Each side was verified against its own reference, so only this shows that they compute different
 * things. */
static bool has_other_answer(const struct record *before, const struct record *after)
{
    return before->inputs_checksum == after->inputs_checksum &&
           fingerprint_distance(&before->reference_answer, &after->reference_answer) > OTHER_ANSWER;
}

static void add_change(struct comparison *comparison, const struct outcome *before,
                       const struct outcome *after)
{
    struct change change = {.before = before, .after = after, .ratio = {NAN, NAN, NAN}};
    const bool was_ok = before && outcome_is_ok(before);
    const bool is_ok = after && outcome_is_ok(after);
    /* Another method may not have looked for what makes a case suspect. */
    const bool is_alike = was_ok && is_ok && before->record->method == after->record->method;
    if (was_ok && is_ok && has_other_answer(before->record, after->record))
        change.kind = CHANGE_BROKEN;
    else if (is_alike && after->suspect && !before->suspect)
        change.kind = CHANGE_SUSPECT;
    else if (is_alike && before->suspect && !after->suspect)
        change.kind = CHANGE_MENDED;
    else if (was_ok && is_ok)
        judge_times(&change, &comparison->thresholds);
    else if (was_ok)
        change.kind = after && after->round_count ? CHANGE_BROKEN : CHANGE_MISSING;
    else if (is_ok)
        change.kind = CHANGE_ADDED;
    else if (after && status_failed(after->record->status))
        change.kind = CHANGE_FAILING;
    else
        return;
    comparison->timed += was_ok && is_ok;
    comparison->totals[change.kind]++;
    *APPEND(comparison->changes, comparison->count) = change;
}

static const char *name_in_import(const struct outcome *outcome)
{
    return outcome->record->imported_as;
}

static const char *key_of(const struct outcome *outcome)
{
    return outcome->key;
}

struct candidate {
    const struct outcome *outcome;
    struct candidate *next; /* of the same name */
    bool is_matched;
};

/* Fills the gaps in `matches`, which has a place for each outcome of `before`. Two files of the
 * same content give two cases one name. Those are matched in order. */
static void match_by(const char *(*name_of)(const struct outcome *),
                     const struct study_part *before, struct candidate *candidates, size_t count,
                     const struct outcome **matches)
{
    struct map unmatched = {0};
    for (size_t i = count; i-- > 0;) {
        const char *name = name_of(candidates[i].outcome);
        if (candidates[i].is_matched || !*name)
            continue;
        candidates[i].next = map_get(&unmatched, name);
        map_put(&unmatched, name, &candidates[i]);
    }
    for (size_t i = 0; i < before->outcome_count; i++) {
        const char *name = name_of(&before->outcomes[i]);
        struct candidate *match = matches[i] ? NULL : map_get(&unmatched, name);
        if (match) {
            match->is_matched = true;
            matches[i] = match->outcome;
            map_put(&unmatched, name, match->next);
        }
    }
    map_free(&unmatched);
}

/* Either part may be NULL. */
static void compare_parts(struct comparison *comparison, const struct study_part *before,
                          const struct study_part *after)
{
    const size_t count = after ? after->outcome_count : 0;
    struct candidate *candidates = allocate_zeroed(count, sizeof *candidates);
    for (size_t i = 0; i < count; i++)
        candidates[i].outcome = &after->outcomes[i];
    if (before) {
        const struct outcome **matches =
            allocate_zeroed(before->outcome_count, sizeof(const struct outcome *));
        match_by(name_in_import, before, candidates, count, matches);
        match_by(key_of, before, candidates, count, matches);
        for (size_t i = 0; i < before->outcome_count; i++)
            add_change(comparison, &before->outcomes[i], matches[i]);
        free(matches);
    }
    for (size_t i = 0; i < count; i++)
        if (!candidates[i].is_matched)
            add_change(comparison, NULL, candidates[i].outcome);
    free(candidates);
}

struct comparison compare_studies(const struct study *before, const struct study *after,
                                  struct thresholds thresholds)
{
    struct comparison comparison = {.before = before, .after = after, .thresholds = thresholds};
    for (size_t i = 0; i < before->part_count; i++)
        compare_parts(&comparison, &before->parts[i],
                      study_part(after, before->parts[i].experiment->name));
    for (size_t i = 0; i < after->part_count; i++)
        if (!study_part(before, after->parts[i].experiment->name))
            compare_parts(&comparison, NULL, &after->parts[i]);
    return comparison;
}

void comparison_free(struct comparison *comparison)
{
    free(comparison->changes);
}

bool comparison_passes(const struct comparison *comparison)
{
    const size_t *totals = comparison->totals;
    return comparison->timed > 0 && !totals[CHANGE_SLOWER] && !totals[CHANGE_BROKEN] &&
           !totals[CHANGE_SUSPECT] &&
           (!totals[CHANGE_MISSING] || comparison->thresholds.allow_missing);
}
