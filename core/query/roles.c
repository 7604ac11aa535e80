#include "query/roles.h"

#include <stdint.h>

/* Whether some case's experiment varies both keys together, as in `m, n = (1, 2), (3, 4)`. */
static bool varied_together(const struct cases *cases, const char *first, const char *second)
{
    for (size_t i = 0; i < cases->count; i++) {
        const struct outline_experiment *experiment = cases->items[i]->outcome->experiment;
        if (i && experiment == cases->items[i - 1]->outcome->experiment)
            continue;
        for (size_t j = 0; j < experiment->axis_count; j++)
            if (strings_find(&experiment->axes[j].keys, first) >= 0 &&
                strings_find(&experiment->axes[j].keys, second) >= 0)
                return true;
    }
    return false;
}

/* `key` with the other varying keys that were written together with it. */
static struct keys group_of(const struct key *key, const struct keys *all,
                            const struct cases *cases, struct arena *arena)
{
    struct keys group = {0};
    for (const struct key *other = all->items; other < all->items + all->count; other++)
        if (other == key || (other->varies && varied_together(cases, key->name, other->name)))
            keys_add(&group, *other, arena);
    return group;
}

/* Serial variants beside threaded ones are no sweep of the thread count. */
static bool is_swept(const struct key *key, const struct cases *cases)
{
    if (!key->varies || !text_equal(key->name, "threads"))
        return key->varies;
    const struct keys threads = {(struct key *)key, 1}, none = {0};
    return count_groups(&threads, cases, true) > count_groups(&none, cases, true);
}

/* Counts the values of `threads` in the file, skipped cases included, so that a scaling study is
 * recognised even if the machine could run only a few of them. */
static size_t count_thread_settings(const struct cases *cases)
{
    const struct study_part *part = cases->items[0]->part;
    struct tally settings = {0};
    for (size_t i = 0; i < part->outcome_count; i++)
        tally_add(&settings, part->outcomes[i].record->threads_setting);
    const size_t count = settings.names.count;
    tally_free(&settings);
    return count;
}

/* Prefers a numeric key or a group of keys to a choice, and then the one with the most values. */
static void choose_x(struct roles *roles, const struct keys *all, const struct cases *cases,
                     const struct query *query, struct arena *arena)
{
    size_t best = 0;
    for (const struct key *key = all->items; key < all->items + all->count; key++) {
        if (!is_swept(key, cases) || strings_find(&query->series, key->name) >= 0 ||
            strings_find(&query->split, key->name) >= 0)
            continue;
        struct keys group = group_of(key, all, cases, arena);
        const bool threads = text_equal(key->name, "threads");
        const size_t values = group.count > 1 ? count_groups(&group, cases, false)
                              : threads       ? count_thread_settings(cases)
                                              : key->distinct;
        /* Threads set to 1 and all are two settings rather than a curve. */
        const bool curve = key->numeric && (values > 2 || !threads);
        const size_t merit = values + (curve || group.count > 1 ? SIZE_MAX / 2 : 0);
        if (merit > best) {
            best = merit;
            roles->x = group;
            roles->numeric = curve && group.count == 1;
        }
    }
}

/* Whether the value of x determines that of `key`. */
static bool follows(const struct key *key, const struct key *x, const struct cases *cases)
{
    struct key both[] = {*x, *key};
    return count_groups(&(struct keys){both, 2}, cases, false) ==
           count_groups(&(struct keys){both, 1}, cases, false);
}

/* Whether x differs between cases that differ in `key` alone. */
static bool moves(const struct key *key, const struct key *x, const struct keys *all,
                  const struct cases *cases, struct arena *arena)
{
    struct keys others = {0};
    for (const struct key *other = all->items; other < all->items + all->count; other++)
        if (other != key)
            keys_add(&others, *other, arena);
    const size_t without_x = count_groups(&others, cases, true);
    keys_add(&others, *x, arena);
    return count_groups(&others, cases, true) > without_x;
}

/* For the `x` that the section names. */
static void take_x(struct roles *roles, const struct keys *all, const struct cases *cases,
                   const struct query *query, struct arena *arena)
{
    const char *name = query->x;
    struct key x = describe_key(cases, name);
    x.with_defaults = true;
    const bool was_set = keys_find(all, name) != NULL;
    keys_add(&roles->x, x, arena);
    roles->numeric = x.numeric && (x.distinct || x.varies);
    for (const struct key *key = all->items; key < all->items + all->count; key++) {
        const bool related = !was_set || varied_together(cases, name, key->name);
        if (!key->varies || !related || text_equal(key->name, name))
            continue;
        /* The key is what x is derived from, but two of its values give the same x, as when two
         * files have the same size. */
        const bool is_tied = query->x_is_derived && strings_find(&query->series, key->name) < 0 &&
                             !follows(key, &x, cases) && moves(key, &x, all, cases, arena);
        if (!is_tied && !follows(key, &x, cases))
            continue;
        keys_add(roles->numeric && (!is_tied || !query->wants_categories) ? &roles->carried
                                                                          : &roles->x,
                 *key, arena);
        roles->scattered |= query->x_is_derived && (is_tied || !key->numeric);
    }
}

/* Whether the key has several values for one variant on one workload. */
static bool varies_within(const struct key *key, const struct key *workload,
                          const struct cases *cases)
{
    struct key both[] = {*workload, *key};
    return key->varies && count_groups(&(struct keys){both, 2}, cases, true) >
                              count_groups(&(struct keys){both, 1}, cases, true);
}

/* Workloads have parameters of their own, which must not break a variant into a series for each. A
 * parameter that is swept becomes part of a category's name. */
static void take_workloads(struct roles *roles, const struct key *x, const struct keys *all,
                           const struct cases *cases, const struct query *query,
                           struct arena *arena)
{
    keys_add(&roles->x, *x, arena);
    for (const struct key *key = all->items; key < all->items + all->count; key++) {
        const bool is_alternative = names_alternatives(cases, key->name);
        if (strings_find(&query->series, key->name) >= 0)
            continue;
        if (varies_within(key, x, cases)) {
            if (!is_alternative)
                keys_add(&roles->x, *key, arena);
        } else if (is_swept(key, cases)) {
            keys_add(&roles->carried, *key, arena);
        }
    }
}

/* The key for x if that runs over workloads or experiments; otherwise one with no name. */
static struct key workloads_for_x(const struct keys *all, const struct cases *cases,
                                  const struct query *query)
{
    const struct key none = {0};
    if (!query->has_x || (!query->x && !is_suite(cases)))
        return none;
    struct key x = describe_key(cases, query->x ? query->x : "plugin");
    if (x.numeric || !workload_key(&(struct keys){&x, 1}))
        return none;
    for (size_t i = 0; !query->x && i < query->series.count; i++)
        if (workload_key(&(struct keys){&(struct key){.name = query->series.items[i]}, 1}))
            return none;
    const bool is_wanted = query->x || query->names_workloads || query->summary;
    for (size_t i = 0; !is_wanted && i < all->count; i++)
        if (all->items[i].numeric && varies_within(&all->items[i], &x, cases))
            return none;
    /* Two experiments on one workload may have a problem in common. */
    struct key experiment = describe_key(cases, "experiment");
    return !query->x && experiment.distinct > x.distinct ? experiment : x;
}

struct roles assign_roles(const struct cases *cases, const struct query *query, struct arena *arena)
{
    struct roles roles = {0};
    struct keys all = find_keys(cases, arena);
    const struct key workloads = workloads_for_x(&all, cases, query);
    if (workloads.name)
        take_workloads(&roles, &workloads, &all, cases, query, arena);
    else if (query->has_x && query->x)
        take_x(&roles, &all, cases, query, arena);
    else if (query->has_x)
        choose_x(&roles, &all, cases, query, arena);
    for (const struct key *key = all.items; key < all.items + all.count; key++)
        if (!keys_find(&roles.x, key->name) && !keys_find(&roles.carried, key->name))
            keys_add(is_swept(key, cases) ? &roles.series : &roles.constant, *key, arena);
    roles.numeric &= !query->wants_categories;
    return roles;
}
