#include "present/suite.h"

#include "present/comparison.h"
#include "present/subjects.h"
#include "present/suite_baseline.h"
#include "query/geomean.h"
#include "util/memory.h"

#include <math.h>

enum {
    FEWEST_WORKLOADS = 2
};

struct suite_problem {
    size_t workload;
    struct problem_group cases;
    bool counts;
};

/* The experiments that have one baseline, as far as they ran on one machine. */
struct pool {
    struct suite suite;
    const struct baseline *rule;
    bool is_asked;                /* the file names this baseline */
    struct outcome_list outcomes; /* failed ones too */
    struct strings unsolved;      /* workloads with a problem on which no variant has a result */
    struct suite_problem *problems;
    size_t problem_count;
};

/* The list lives in the arena, and does not own the name. Gives the name's place. */
static size_t include_name(struct strings *names, const char *name, struct arena *arena)
{
    const long found = strings_find(names, name);
    if (found < 0)
        *ARENA_APPEND(arena, names->items, names->count) = (char *)name;
    return found < 0 ? names->count - 1 : (size_t)found;
}

static struct pool *pool_for(struct pool **pools, size_t *count, const char *baseline,
                             size_t machine, struct arena *arena)
{
    for (struct pool *pool = *pools; pool && pool < *pools + *count; pool++)
        if (pool->suite.machine == machine && text_equal(pool->suite.baseline, baseline))
            return pool;
    struct pool *pool = ARENA_APPEND(arena, *pools, *count);
    *pool = (struct pool){.suite = {.baseline = baseline, .machine = machine}};
    return pool;
}

/* A case's own baseline has its thread count and tunables, which may not suit the baseline. Here
 * the baseline counts with its fastest setting, as every variant does, unless the rule fixes one.
 */
static const struct outcome *
against_fastest(const struct outcome *one, const struct problem_group *problem, struct arena *arena)
{
    const struct baseline *rule = &one->experiment->baseline;
    const struct outcome *fastest = problem_best_of(problem, rule->variant);
    return one->baseline && fastest && !rule->experiment && !rule->binding_count
               ? outcome_against(one, fastest, arena)
               : one;
}

static void pool_part(struct pool **pools, size_t *count, const struct study_part *part,
                      const struct study *study, struct arena *arena)
{
    const char *baseline = baseline_name(part->experiment, study->results->outline, arena);
    for (const struct outcome *one = part->outcomes; one < part->outcomes + part->outcome_count;
         one++) {
        struct pool *pool = pool_for(pools, count, baseline, one->record->machine, arena);
        pool->rule = &part->experiment->baseline;
        pool->is_asked = is_asked_for(study, pool->rule->variant);
        include_name(&pool->suite.workloads, one->record->plugin, arena);
        *ARENA_APPEND(arena, pool->outcomes.items, pool->outcomes.count) = one;
    }
    struct varying_keys varying = varying_keys_of(part);
    struct problem_groups problems = problems_of(&varying);
    for (size_t i = 0; i < problems.count; i++) {
        const struct record *record = problems.items[i]->results[0]->record;
        struct pool *pool = pool_for(pools, count, baseline, record->machine, arena);
        struct suite_problem problem = {include_name(&pool->suite.workloads, record->plugin, arena),
                                        {.work = problems.items[i]->work},
                                        true};
        if (problems.lacks_some)
            include_name(&pool->unsolved, record->plugin, arena);
        for (size_t k = 0; k < problems.items[i]->count; k++)
            *ARENA_APPEND(arena, problem.cases.results, problem.cases.count) =
                against_fastest(problems.items[i]->results[k], problems.items[i], arena);
        *ARENA_APPEND(arena, pool->problems, pool->problem_count) = problem;
    }
    problems_free(&problems);
    varying_keys_free(&varying);
}

static bool has_speedup(const struct suite_problem *problem, const char *variant)
{
    const struct outcome *one = problem_best_of(&problem->cases, variant);
    return one && one->speedup.median > 0 && isfinite(one->speedup.median);
}

/* How many workloads would still count if the variant had a mean. */
static size_t count_covered(const struct pool *pool, const char *variant)
{
    bool *is_covered = allocate_zeroed(pool->suite.workloads.count, sizeof *is_covered);
    size_t count = 0;
    for (const struct suite_problem *problem = pool->problems;
         problem && problem < pool->problems + pool->problem_count; problem++) {
        if (problem->counts && !is_covered[problem->workload] && has_speedup(problem, variant)) {
            is_covered[problem->workload] = true;
            count++;
        }
    }
    free(is_covered);
    return count;
}

static void find_gaps(struct suite_variant *variant, const struct pool *pool, struct arena *arena)
{
    const struct strings *workloads = &pool->suite.workloads;
    struct strings skipped = {0}, lacking = {0}, solved = {0}, *gaps = variant->gaps;
    for (size_t i = 0; i < pool->outcomes.count; i++) {
        const struct outcome *one = pool->outcomes.items[i];
        if (text_equal(one->record->variant, variant->name) && !outcome_is_sound(one))
            include_name(one->suspect                         ? &gaps[GAP_SUSPECT]
                         : status_failed(one->record->status) ? &gaps[GAP_FAILED]
                                                              : &skipped,
                         one->record->plugin, arena);
    }
    for (size_t i = 0; i < pool->problem_count; i++)
        include_name(problem_best_of(&pool->problems[i].cases, variant->name) ? &solved : &lacking,
                     workloads->items[pool->problems[i].workload], arena);
    for (size_t i = 0; i < workloads->count; i++) {
        const char *name = workloads->items[i];
        if (strings_find(&lacking, name) < 0 && strings_find(&solved, name) >= 0)
            continue;
        if (strings_find(&skipped, name) >= 0)
            include_name(&gaps[GAP_SKIPPED], name, arena);
        else if (strings_find(&gaps[GAP_FAILED], name) < 0 &&
                 strings_find(&gaps[GAP_SUSPECT], name) < 0)
            include_name(&gaps[GAP_NOT_RUN], name, arena);
    }
}

/* Those that several workloads have, whether they gave a result or not. */
static void find_variants(struct pool *pool, struct arena *arena)
{
    struct suite *suite = &pool->suite;
    struct map first_workloads = {0};
    struct strings shared = {0};
    for (size_t i = 0; i < pool->outcomes.count; i++) {
        const struct record *record = pool->outcomes.items[i]->record;
        const char *first = map_get(&first_workloads, record->variant);
        if (!first)
            map_put(&first_workloads, record->variant, record->plugin);
        else if (!text_equal(first, record->plugin))
            include_name(&shared, record->variant, arena);
    }
    map_free(&first_workloads);
    for (size_t i = 0; i < shared.count; i++) {
        struct suite_variant *variant = ARENA_APPEND(arena, suite->variants, suite->variant_count);
        *variant = (struct suite_variant){
            shared.items[i], .is_baseline = text_equal(shared.items[i], pool->rule->variant)};
        for (size_t k = 0; k < pool->problem_count; k++) {
            const struct outcome *one = problem_best_of(&pool->problems[k].cases, variant->name);
            variant->is_baseline &= !one || !outcome_is_compared(one);
        }
        find_gaps(variant, pool, arena);
    }
}

/* Variants are admitted while over half of the workloads remain, the most complete first. So one
 * that fails nearly everywhere gets no mean, and takes nothing from the others. */
static void admit_variants(struct pool *pool, struct arena *arena)
{
    struct suite *suite = &pool->suite;
    for (size_t at_first = 0;;) {
        struct suite_variant *next = NULL;
        size_t most = 0;
        for (size_t i = 0; i < suite->variant_count; i++) {
            struct suite_variant *variant = &suite->variants[i];
            const size_t covered =
                variant->terms || variant->is_baseline ? 0 : count_covered(pool, variant->name);
            if (covered > most)
                next = variant, most = covered;
        }
        if (!next || most < FEWEST_WORKLOADS || 2 * most <= at_first)
            return;
        at_first = at_first ? at_first : most;
        next->terms = arena_take(arena, most, sizeof *next->terms);
        for (size_t i = 0; i < pool->problem_count; i++)
            pool->problems[i].counts &= has_speedup(&pool->problems[i], next->name);
    }
}

static size_t count_problems(const struct pool *pool, size_t workload, bool counts)
{
    size_t count = 0;
    for (size_t i = 0; i < pool->problem_count; i++)
        count += pool->problems[i].workload == workload && pool->problems[i].counts == counts;
    return count;
}

static size_t count_cases(const struct suite_problem *problem, const char *variant)
{
    size_t count = 0;
    for (size_t i = 0; i < problem->cases.count; i++)
        count += text_equal(problem->cases.results[i]->record->variant, variant);
    return count;
}

static struct suite_term term_of(struct pool *pool, struct suite_variant *variant, size_t workload)
{
    const size_t count = count_problems(pool, workload, true);
    struct suite_term term = {NULL, {1, 1, 1}, {1, 1, 1}, {1, 1, 1}};
    double most_work = 0;
    for (size_t i = 0; i < pool->problem_count; i++) {
        const struct suite_problem *problem = &pool->problems[i];
        if (problem->workload != workload || !problem->counts)
            continue;
        const struct outcome *one = problem_best_of(&problem->cases, variant->name);
        geomean_include(&term.speedup, one->speedup, count);
        geomean_include(&term.with_transfers, one->speedup_with_transfers, count);
        geomean_include(&term.roof_share, (struct interval){one->roof.share, NAN, NAN}, count);
        if (!term.largest || problem->cases.work >= most_work)
            term.largest = one, most_work = problem->cases.work;
        variant->is_reduced |= record_is_reduced_precision(one->record);
        variant->has_reduced_baseline |= record_is_reduced_precision(one->baseline->record);
        variant->has_weak_baseline |= !pool->is_asked && is_weak_baseline(one->baseline, one);
        variant->is_unranked |= case_ranking(one, one->baseline) == RANKING_UNKNOWN;
        variant->is_reference |= one->record->is_reference;
        variant->is_users_own |= is_users_own(one);
        pool->suite.has_settings |= count_cases(problem, variant->name) > 1;
    }
    return term;
}

static void take_means(struct pool *pool, struct arena *arena)
{
    struct suite *suite = &pool->suite;
    struct suite_variant *const end = suite->variants + suite->variant_count;
    for (size_t workload = 0; workload < suite->workloads.count; workload++) {
        if (!count_problems(pool, workload, true))
            continue;
        const size_t place = include_name(&suite->counted, suite->workloads.items[workload], arena);
        suite->problem_count += count_problems(pool, workload, true);
        if (count_problems(pool, workload, false) ||
            strings_find(&pool->unsolved, suite->workloads.items[workload]) >= 0)
            include_name(&suite->partial, suite->workloads.items[workload], arena);
        for (struct suite_variant *variant = suite->variants; variant < end; variant++)
            if (variant->terms)
                variant->terms[place] = term_of(pool, variant, workload);
    }
    for (struct suite_variant *variant = suite->variants; variant < end; variant++) {
        variant->mean = variant->mean_with_transfers = variant->mean_roof_share =
            (struct interval){1, 1, 1};
        for (size_t i = 0; variant->terms && i < suite->counted.count; i++) {
            geomean_include(&variant->mean, variant->terms[i].speedup, suite->counted.count);
            geomean_include(&variant->mean_with_transfers, variant->terms[i].with_transfers,
                            suite->counted.count);
            geomean_include(&variant->mean_roof_share, variant->terms[i].roof_share,
                            suite->counted.count);
        }
    }
}

bool has_fault(const struct suite_variant *variant)
{
    return variant->gaps[GAP_FAILED].count || variant->gaps[GAP_SUSPECT].count;
}

/* Lower is earlier. A variant that failed somewhere does not lead on its speed elsewhere. */
static int tier_of(const struct suite_variant *variant)
{
    const int owner = variant->is_users_own ? 0 : 1 + variant->is_reference;
    return 12 * !variant->terms + 4 * owner + 2 * has_fault(variant) + variant->is_reduced;
}

static int by_interest(const void *first, const void *second)
{
    const struct suite_variant *a = first, *b = second;
    const int order = ORDER(tier_of(a), tier_of(b));
    return order ? order : ORDER(b->mean.median, a->mean.median);
}

static int by_size(const void *first, const void *second)
{
    const struct suite *a = first, *b = second;
    const int order = ORDER(b->counted.count, a->counted.count);
    return order ? order : ORDER(a->machine, b->machine);
}

static void add_suite(struct suites *suites, struct pool *pool)
{
    struct suite *suite = &pool->suite;
    find_variants(pool, &suites->arena);
    if (!suite->variant_count)
        return;
    admit_variants(pool, &suites->arena);
    take_means(pool, &suites->arena);
    qsort(suite->variants, suite->variant_count, sizeof *suite->variants, by_interest);
    /* With no mean, it is worth a word only if that is because of failures. */
    bool is_of_interest = suite->variants->terms;
    for (size_t i = 0; suite->variant_count > 1 && i < suite->variant_count; i++)
        is_of_interest |= has_fault(&suite->variants[i]);
    if (is_of_interest)
        *ARENA_APPEND(&suites->arena, suites->items, suites->count) = *suite;
}

static bool has_several_workloads(const struct study *study)
{
    for (size_t i = 1; i < study->outcome_count; i++)
        if (!text_equal(study->outcomes[i].record->plugin, study->outcomes->record->plugin))
            return true;
    return false;
}

struct suites suites_of(const struct study *study)
{
    struct suites suites = {0};
    if (!has_several_workloads(study))
        return suites;
    const struct study_part **parts = parts_with_fixed_baselines(study, &suites.arena);
    struct pool *pools = NULL;
    size_t pool_count = 0;
    for (size_t i = 0; i < study->part_count; i++)
        if (parts[i])
            pool_part(&pools, &pool_count, parts[i], study, &suites.arena);
    for (size_t i = 0; i < pool_count; i++)
        add_suite(&suites, &pools[i]);
    if (suites.count)
        qsort(suites.items, suites.count, sizeof *suites.items, by_size);
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct record *record = study->outcomes[i].record;
        bool is_in_one = false;
        for (size_t k = 0; k < suites.count; k++)
            is_in_one |= strings_find(&suites.items[k].workloads, record->plugin) >= 0;
        if (!is_in_one)
            include_name(&suites.others, record->plugin, &suites.arena);
        suites.has_several_machines |= record->machine != study->outcomes->record->machine;
    }
    return suites;
}

void suites_free(struct suites *suites)
{
    arena_free(&suites->arena);
}
