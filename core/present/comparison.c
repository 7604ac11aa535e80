#include "present/comparison.h"

#include "protocol/warning_codes.h"
#include "util/memory.h"

#include <math.h>
#include <stdlib.h>

/* How far a time with too few samples for an interval is taken to be off. */
#define UNMEASURED_NOISE 0.05

static struct interval bounded(struct interval time)
{
    return isfinite(time.low) ? time
                              : (struct interval){time.median, time.median * (1 - UNMEASURED_NOISE),
                                                  time.median * (1 + UNMEASURED_NOISE)};
}

enum ranking ranking_of(struct interval own, struct interval other)
{
    if (!isfinite(own.median + other.median))
        return RANKING_UNKNOWN;
    return bounded(own).high < bounded(other).low   ? RANKING_WINS
           : bounded(other).high < bounded(own).low ? RANKING_LOSES
                                                    : RANKING_TIES;
}

bool is_timed_with_launch(const struct outcome *outcome)
{
    const struct strings *warnings = &outcome->record->warnings;
    return outcome->record->gpu && (strings_find(warnings, WARNING_OTHER_STREAM) >= 0 ||
                                    strings_find(warnings, WARNING_SYNCHRONISES) >= 0);
}

enum ranking case_ranking(const struct outcome *own, const struct outcome *other)
{
    const enum ranking ranking = ranking_of(own->seconds, other->seconds);
    const struct outcome *slower = own->seconds.median > other->seconds.median ? own : other;
    const struct outcome *faster = slower == own ? other : own;
    return is_timed_with_launch(slower) && faster->record->gpu && !is_timed_with_launch(faster)
               ? RANKING_UNKNOWN
               : ranking;
}

bool is_serial_reference(const struct outcome *outcome)
{
    return outcome->record->is_reference && record_working_threads(outcome->record) == 1;
}

bool is_weak_baseline(const struct outcome *baseline, const struct outcome *subject)
{
    return baseline && is_serial_reference(baseline) &&
           record_working_threads(subject->record) != 1;
}

const struct outcome *named_baseline(const struct outcome *outcome)
{
    return outcome->experiment->baseline.variant ? outcome->baseline : NULL;
}

static const struct outcome *best_with_transfers(const struct device_comparison *comparison,
                                                 bool pageable)
{
    const struct outcome *best = NULL;
    for (size_t i = 0; i < comparison->problem->count; i++) {
        const struct outcome *other = comparison->problem->results[i];
        if (other->record->gpu && isfinite(other->with_transfers.median) &&
            record_is_pageable(other->record) == pageable &&
            record_is_reduced_precision(other->record) ==
                record_is_reduced_precision(comparison->alone->record) &&
            (!best || other->with_transfers.median < best->with_transfers.median))
            best = other;
    }
    return best;
}

struct device_comparison compare_devices(const struct problem_group *problem)
{
    struct device_comparison comparison = {.problem = problem,
                                           .cpu = problem_best(problem, is_on_cpu),
                                           .alone = problem_best(problem, is_on_gpu)};
    if (!comparison.alone)
        return comparison;
    if (!comparison.cpu && is_gpu_against_cpu(comparison.alone))
        comparison.cpu = comparison.alone->baseline;
    const struct outcome *pinned = best_with_transfers(&comparison, false);
    const struct outcome *pageable = best_with_transfers(&comparison, true);
    comparison.moved = pinned ? pinned : pageable;
    comparison.pageable = pinned ? pageable : NULL;
    return comparison;
}

bool has_both_devices(const struct device_comparison *comparison)
{
    return comparison->cpu && comparison->alone;
}

bool has_only_serial_reference(const struct device_comparison *comparison)
{
    for (size_t i = 0; i < comparison->problem->count; i++) {
        const struct outcome *other = comparison->problem->results[i];
        if (is_on_cpu(other) ? !is_serial_reference(other)
                             : named_baseline(other) && is_on_cpu(other->baseline))
            return false;
    }
    return is_serial_reference(comparison->cpu);
}

enum ranking gpu_ranking(const struct device_comparison *comparison, bool with_transfers)
{
    if (!has_both_devices(comparison) || (with_transfers && !comparison->moved))
        return RANKING_UNKNOWN;
    return ranking_of(with_transfers ? comparison->moved->with_transfers
                                     : comparison->alone->seconds,
                      comparison->cpu->seconds);
}

static bool same_settings(const struct fields *a, const struct fields *b)
{
    for (size_t i = 0; i < a->count; i++) {
        const struct field *other = fields_find(b, a->items[i].name);
        if (a->items[i].is_set && other && !text_equal(other->text, a->items[i].text))
            return false;
    }
    return true;
}

static bool has_same_variant(const struct problem_group *problem, const struct outcome *of)
{
    for (size_t i = 0; i < problem->count; i++) {
        const struct record *record = problem->results[i]->record;
        if (text_equal(record->variant, of->record->variant) &&
            text_equal(record->threads_setting, of->record->threads_setting) &&
            same_settings(&record->tuning, &of->record->tuning))
            return true;
    }
    return false;
}

const struct outcome **missing_alternatives(const struct problem_group *const *problems,
                                            size_t count)
{
    const struct outcome **missing = allocate_zeroed(count, sizeof(const struct outcome *));
    for (int is_downwards = 0; is_downwards <= 1; is_downwards++) {
        /* Those that were fastest when last seen, the latest last. */
        struct outcome_list absent = {0};
        for (size_t step = 0; step < count; step++) {
            const size_t place = is_downwards ? count - 1 - step : step;
            size_t kept = 0;
            for (size_t i = 0; i < absent.count; i++)
                if (!has_same_variant(problems[place], absent.items[i]))
                    absent.items[kept++] = absent.items[i];
            absent.count = kept;
            if (kept && !missing[place])
                missing[place] = absent.items[kept - 1];
            const struct outcome *fastest = problem_best(problems[place], is_on_cpu);
            if (fastest)
                *APPEND(absent.items, absent.count) = fastest;
        }
        free(absent.items);
    }
    return missing;
}
