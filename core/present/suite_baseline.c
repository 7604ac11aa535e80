#include "present/suite_baseline.h"

#include "ini/baseline_rule.h"
#include "present/subjects.h"
#include "util/tally.h"

#include <math.h>

/* A variant of the experiments that still need a baseline. */
struct candidate {
    const struct outcome *first;
    size_t workloads, cases;
    double log_slowdown; /* summed over its cases: its time over the fastest CPU variant's */
    bool is_asked;       /* as the baseline of another experiment */
    bool is_reduced, has_failed;
};

/* A library's variant makes a better baseline than the user's own, and a CPU's than a GPU's. The
 * reference is written to be simple, so it serves only if a single variant is left to compare. A
 * variant of lower precision serves last. */
static int merit_of(const struct candidate *candidate, size_t shared_count)
{
    if (candidate->is_asked)
        return 6;
    if (candidate->is_reduced)
        return -1;
    if (candidate->first->record->is_reference)
        return shared_count > 2 ? 0 : 5;
    return 1 + !is_users_own(candidate->first) + 2 * !candidate->first->record->gpu;
}

static bool is_better(const struct candidate *one, const struct candidate *than,
                      size_t shared_count)
{
    if (merit_of(one, shared_count) != merit_of(than, shared_count))
        return merit_of(one, shared_count) > merit_of(than, shared_count);
    if (one->workloads != than->workloads)
        return one->workloads > than->workloads;
    if (one->has_failed != than->has_failed)
        return than->has_failed;
    return one->log_slowdown / (double)one->cases < than->log_slowdown / (double)than->cases;
}

bool is_asked_for(const struct study *study, const char *variant)
{
    for (size_t i = 0; i < study->part_count; i++)
        if (study->parts[i].experiment->baseline.variant &&
            baseline_takes_variant(&study->parts[i].experiment->baseline, variant))
            return true;
    return false;
}

static struct candidate *candidates_of(const struct study *study,
                                       const struct study_part *const *fixed, size_t *count,
                                       struct arena *arena)
{
    struct candidate *all = NULL;
    struct tally variants = {0}, pairs = {0};
    for (size_t p = 0; p < study->part_count; p++) {
        for (size_t i = 0; !fixed[p] && i < study->parts[p].outcome_count; i++) {
            const struct outcome *outcome = &study->parts[p].outcomes[i];
            const struct record *record = outcome->record;
            if (!outcome_is_sound(outcome))
                continue;
            const size_t index = tally_add(&variants, record->variant);
            if (index >= *count)
                *ARENA_APPEND(arena, all, *count) =
                    (struct candidate){outcome, .is_asked = is_asked_for(study, record->variant)};
            const size_t known = pairs.names.count;
            all[index].workloads +=
                tally_add(&pairs, arena_pair(arena, record->variant, record->plugin)) == known;
            all[index].cases++;
            all[index].is_reduced |= record_is_reduced_precision(record);
            all[index].log_slowdown -=
                outcome->speedup.median > 0 ? log(outcome->speedup.median) : 0;
        }
    }
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct outcome *one = &study->outcomes[i];
        const long index = one->suspect || status_failed(one->record->status)
                               ? strings_find(&variants.names, one->record->variant)
                               : -1;
        if (all && index >= 0)
            all[index].has_failed = true;
    }
    tally_free(&variants);
    tally_free(&pairs);
    return all;
}

/* Among the variants that most of the workloads have. NULL if no two workloads share one. */
static const char *choose_baseline(const struct study *study, const struct study_part *const *fixed)
{
    struct arena arena = {0};
    size_t count = 0, most = 0, shared_count = 0;
    const struct candidate *all = candidates_of(study, fixed, &count, &arena), *best = NULL;
    for (size_t i = 0; i < count; i++) {
        most = all[i].workloads > most ? all[i].workloads : most;
        shared_count += all[i].workloads > 1;
    }
    for (size_t i = 0; i < count; i++)
        if ((all[i].is_asked || (all[i].workloads > 1 && 2 * all[i].workloads > most)) &&
            (!best || is_better(&all[i], best, shared_count)))
            best = &all[i];
    const char *variant = best ? best->first->record->variant : NULL;
    arena_free(&arena);
    return variant;
}

/* The variant's name in the letter case that the records have; NULL if the part lacks it. */
static char *variant_in(const struct study_part *part, const char *variant)
{
    const struct baseline rule = {.variant = (char *)variant};
    for (size_t i = 0; part && i < part->outcome_count; i++)
        if (baseline_takes_variant(&rule, part->outcomes[i].record->variant))
            return (char *)part->outcomes[i].record->variant;
    return NULL;
}

static const struct study_part *as_named(const struct study_part *part, const struct study *study,
                                         struct arena *arena)
{
    struct baseline rule = part->experiment->baseline;
    if (!rule.variant)
        return NULL;
    char *variant = variant_in(study_part(study, baseline_source(part->experiment)), rule.variant);
    if (!variant || text_equal(variant, rule.variant))
        return part;
    rule.variant = variant;
    return part_against(part, rule, study, false, arena);
}

const struct study_part **parts_with_fixed_baselines(const struct study *study, struct arena *arena)
{
    const struct study_part **fixed =
        arena_take(arena, study->part_count, sizeof(const struct study_part *));
    for (size_t i = 0; i < study->part_count; i++)
        fixed[i] = as_named(&study->parts[i], study, arena);
    for (const char *variant; (variant = choose_baseline(study, fixed));)
        for (size_t i = 0; i < study->part_count; i++)
            if (!fixed[i] && variant_in(&study->parts[i], variant))
                fixed[i] =
                    part_against(&study->parts[i], (struct baseline){.variant = (char *)variant},
                                 study, false, arena);
    return fixed;
}
