/* Divides a plan so that no speed-up mixes machines. */
#include "ini/baseline_rule.h"
#include "plan/matching.h"
#include "util/memory.h"
#include "util/stats.h"

#include <stdlib.h>

enum {
    SEARCH_WEIGHT = 20 /* a search takes about as long as this many cases */
};

/* A case, and the group that it must stay with. */
struct member {
    size_t family; /* experiments that baselines link are one family */
    uint64_t signature;
    size_t index;
};

struct group {
    const struct member *members;
    size_t count, weight;
};

static size_t family_of(size_t *families, size_t experiment)
{
    while (families[experiment] != experiment)
        experiment = families[experiment] = families[families[experiment]];
    return experiment;
}

static size_t baseline_experiment(const struct plan *plan, size_t experiment)
{
    const struct outline *outline = plan->outline;
    const char *name = baseline_source(&outline->experiments[experiment]);
    return (size_t)(outline_experiment(outline, name) - outline->experiments);
}

static size_t *find_families(const struct plan *plan)
{
    size_t *families = allocate_zeroed(plan->experiment_count, sizeof *families);
    for (size_t i = 0; i < plan->experiment_count; i++)
        families[i] = i;
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const size_t other = family_of(families, baseline_experiment(plan, i));
        families[family_of(families, i)] = other;
    }
    return families;
}

/* Cases that differ in a key that the whole family sets, and no baseline binds, are never
 * compared. Gives those keys, at the place of each family. */
static struct strings *find_dividing_keys(const struct plan *plan, size_t *families)
{
    struct strings *keys = allocate_zeroed(plan->experiment_count, sizeof *keys);
    for (size_t i = 0; i < plan->experiment_count; i++)
        if (family_of(families, i) == i)
            keys[i] = common_keys(plan, &plan->experiments[i]);
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct experiment *experiment = &plan->experiments[i];
        struct strings common = common_keys(plan, experiment), set = {0};
        for (size_t k = 0; k < common.count; k++)
            if (experiment->is_set[plugin_info_param(experiment->plugin, common.items[k])])
                strings_add(&set, common.items[k]);
        struct strings *dividing = &keys[family_of(families, i)];
        keep_shared_keys(dividing, &set);
        drop_bound_keys(dividing, &plan->outline->experiments[i].baseline,
                        plan->experiments[baseline_experiment(plan, i)].plugin);
        strings_free(&set);
        strings_free(&common);
    }
    return keys;
}

static int compare_groups(const struct member *a, const struct member *b)
{
    return a->family != b->family ? ORDER(a->family, b->family) : ORDER(a->signature, b->signature);
}

static int by_group(const void *left, const void *right)
{
    const struct member *a = left, *b = right;
    const int order = compare_groups(a, b);
    return order ? order : ORDER(a->index, b->index);
}

static struct member *list_members(const struct plan *plan)
{
    size_t *families = find_families(plan);
    struct strings *keys = find_dividing_keys(plan, families);
    struct member *members = allocate_zeroed(plan->case_count, sizeof *members);
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct experiment *experiment = &plan->experiments[i];
        const size_t family = family_of(families, i), first = experiment->first_case;
        uint64_t *signatures = signatures_of(plan, experiment, &keys[family]);
        for (size_t c = 0; c < experiment->case_count; c++)
            members[first + c] = (struct member){family, signatures[c], first + c};
        free(signatures);
    }
    for (size_t i = 0; i < plan->experiment_count; i++)
        strings_free(&keys[i]);
    free(keys);
    free(families);
    qsort(members, plan->case_count, sizeof *members, by_group);
    return members;
}

/* Equal weights keep the plan's order, which deals a sweep's large sizes out in turn. */
static int heaviest_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    return a->weight != b->weight ? ORDER(b->weight, a->weight)
                                  : ORDER(a->members->index, b->members->index);
}

static struct group *list_groups(const struct plan *plan, const struct member *members,
                                 size_t *count)
{
    struct group *groups = allocate_zeroed(plan->case_count, sizeof *groups);
    *count = 0;
    for (size_t i = 0; i < plan->case_count; i++) {
        if (i == 0 || compare_groups(&members[i - 1], &members[i]))
            groups[(*count)++].members = &members[i];
        const struct plan_case *one = &plan->cases[members[i].index];
        groups[*count - 1].count++;
        groups[*count - 1].weight +=
            (size_t)one->experiment->settings.rounds * (one->searched ? SEARCH_WEIGHT : 1);
    }
    qsort(groups, *count, sizeof *groups, heaviest_first);
    return groups;
}

size_t *plan_shards(const struct plan *plan, size_t shard_count)
{
    struct member *members = list_members(plan);
    size_t group_count = 0;
    struct group *groups = list_groups(plan, members, &group_count);
    const size_t used = shard_count < group_count ? shard_count : group_count;
    size_t *loads = allocate_zeroed(used, sizeof *loads);
    size_t *shards = allocate_zeroed(plan->case_count, sizeof *shards);
    for (size_t g = 0; g < group_count; g++) {
        size_t lightest = 0;
        for (size_t shard = 1; shard < used; shard++)
            if (loads[shard] < loads[lightest])
                lightest = shard;
        loads[lightest] += groups[g].weight;
        for (size_t i = 0; i < groups[g].count; i++)
            shards[groups[g].members[i].index] = lightest;
    }
    free(loads);
    free(groups);
    free(members);
    return shards;
}
