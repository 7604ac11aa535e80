#include "query/roles.h"

#include "chart/kinds/kinds.h"
#include "util/arena.h"
#include "util/memory.h"

#include <stdint.h>
#include <stdlib.h>

enum {
    MOST_FACETS = 24,
    /* Charts that nobody asked for by name are split while they have more series than this, */
    COMFORTABLE_SERIES = 8,
    /* as long as that makes no more than this many of them. */
    MOST_UNASKED_FACETS = 4
};

static void keys_add(struct keys *keys, struct key key)
{
    *APPEND(keys->items, keys->count) = key;
}

static bool any_varied_together(const struct chart_cases *cases, const char *first,
                                const char *second)
{
    for (size_t i = 0; i < cases->count; i++) {
        const bool new_experiment =
            !i || cases->items[i]->outcome->experiment != cases->items[i - 1]->outcome->experiment;
        if (new_experiment && varied_together(cases->items[i], first, second))
            return true;
    }
    return false;
}

/* `key` with the other varying keys that were written together with it. */
static struct keys group_of(const struct key *key, const struct keys *all,
                            const struct chart_cases *ok)
{
    struct keys group = {0};
    for (const struct key *other = all->items; other < all->items + all->count; other++)
        if (other == key || (other->varies && any_varied_together(ok, key->name, other->name)))
            keys_add(&group, *other);
    return group;
}

static size_t count_phrases(const struct keys *keys, const struct chart_cases *cases,
                            bool by_variant)
{
    struct arena arena = {0};
    struct tally phrases = {0};
    for (size_t i = 0; i < cases->count; i++) {
        const struct chart_case *one = cases->items[i];
        const char *phrase = keys_phrase(keys, one, &arena);
        tally_add(&phrases, by_variant ? arena_format(&arena, "%s\n%s\n%s", one->origin,
                                                      one->outcome->record->variant, phrase)
                                       : phrase);
    }
    const size_t count = phrases.names.count;
    tally_free(&phrases);
    arena_free(&arena);
    return count;
}

/* Serial variants beside threaded ones are no sweep of the thread count. */
static bool is_swept(const struct key *key, const struct chart_cases *ok)
{
    if (!key->varies || !text_equal(key->name, "threads"))
        return key->varies;
    const struct keys threads = {(struct key *)key, 1}, none = {0};
    return count_phrases(&threads, ok, true) > count_phrases(&none, ok, true);
}

/* As written: a study of scaling is one even where the machine had few of its thread counts. */
static size_t count_thread_settings(const struct chart_cases *ok)
{
    const struct study_part *part = ok->items[0]->part;
    struct tally settings = {0};
    for (size_t i = 0; i < part->outcome_count; i++)
        tally_add(&settings, part->outcomes[i].record->threads_setting);
    const size_t count = settings.names.count;
    tally_free(&settings);
    return count;
}

/* Sizes come before choices, and then the more values the better. */
static void choose_x(struct roles *roles, const struct keys *all, const struct chart_cases *ok,
                     const struct chart_spec *spec)
{
    size_t best = 0;
    for (const struct key *key = all->items; key < all->items + all->count; key++) {
        if (!is_swept(key, ok) || names_find(&spec->series, key->name) >= 0 ||
            names_find(&spec->split, key->name) >= 0)
            continue;
        struct keys group = group_of(key, all, ok);
        const bool threads = text_equal(key->name, "threads");
        const size_t values = group.count > 1 ? count_phrases(&group, ok, false)
                              : threads       ? count_thread_settings(ok)
                                              : key->distinct;
        /* Threads set to 1 and all are two settings rather than a curve. */
        const bool curve = key->numeric && (values > 2 || !threads);
        const size_t merit = values + (curve || group.count > 1 ? SIZE_MAX / 2 : 0);
        if (merit > best) {
            best = merit;
            keys_free(&roles->x);
            roles->x = group;
            roles->numeric = curve && group.count == 1;
        } else {
            keys_free(&group);
        }
    }
}

static bool follows(const struct key *key, const struct key *x, const struct chart_cases *ok)
{
    struct key both[] = {*x, *key};
    return count_phrases(&(struct keys){both, 2}, ok, false) ==
           count_phrases(&(struct keys){both, 1}, ok, false);
}

/* Whether x differs between cases that differ in `key` alone. */
static bool moves(const struct key *key, const struct key *x, const struct keys *all,
                  const struct chart_cases *ok)
{
    struct keys others = {0};
    for (const struct key *other = all->items; other < all->items + all->count; other++)
        if (other != key)
            keys_add(&others, *other);
    const size_t without_x = count_phrases(&others, ok, true);
    keys_add(&others, *x);
    const bool differs = count_phrases(&others, ok, true) > without_x;
    keys_free(&others);
    return differs;
}

static void take_x(struct roles *roles, const struct keys *all, const struct chart_cases *ok,
                   const struct chart_spec *spec)
{
    const char *name = spec->x;
    struct key x = describe_key(ok, name);
    x.with_defaults = true;
    const bool was_set = keys_find(all, name) != NULL;
    keys_add(&roles->x, x);
    roles->numeric = x.numeric && (x.distinct || x.varies);
    for (const struct key *key = all->items; key < all->items + all->count; key++) {
        const bool related = !was_set || any_varied_together(ok, name, key->name);
        if (!key->varies || !related || text_equal(key->name, name))
            continue;
        /* Two files may have the same size. */
        const bool is_tied = spec->x_is_derived && names_find(&spec->series, key->name) < 0 &&
                             !follows(key, &x, ok) && moves(key, &x, all, ok);
        if (!is_tied && !follows(key, &x, ok))
            continue;
        keys_add(roles->numeric && (!is_tied || !spec_wants_bars(spec)) ? &roles->carried
                                                                        : &roles->x,
                 *key);
        roles->scattered |= spec->x_is_derived && (is_tied || !key->numeric);
    }
}

struct roles assign_roles(const struct chart_cases *ok, const struct chart_spec *spec)
{
    struct roles roles = {0};
    struct keys all = find_keys(ok);
    const bool has_x =
        !has_trait(spec, CHART_OVER_FOLDERS | CHART_IS_NO_PLOT) && !text_equal(spec->x, "variant");
    if (has_x && spec->x)
        take_x(&roles, &all, ok, spec);
    else if (has_x)
        choose_x(&roles, &all, ok, spec);
    for (const struct key *key = all.items; key < all.items + all.count; key++)
        if (!keys_find(&roles.x, key->name) && !keys_find(&roles.carried, key->name))
            keys_add(is_swept(key, ok) ? &roles.series : &roles.constant, *key);
    roles.numeric &= !spec_wants_bars(spec);
    keys_free(&all);
    return roles;
}

void roles_free(struct roles *roles)
{
    keys_free(&roles->x);
    keys_free(&roles->carried);
    keys_free(&roles->series);
    keys_free(&roles->constant);
}

/* Moves keys from series to charts, those with the fewest values first. */
static void relieve_crowding(struct keys *split, struct keys *series, const struct chart_cases *ok,
                             const struct chart_spec *spec)
{
    /* A speed-up has a second line for transfers. */
    const size_t room =
        has_trait(spec, CHART_AGAINST_BASELINE) ? COMFORTABLE_SERIES / 2 : COMFORTABLE_SERIES;
    for (size_t charts = 1; count_phrases(series, ok, true) > room;) {
        struct key *fewest = NULL;
        for (struct key *key = series->items; key < series->items + series->count; key++)
            if (!text_equal(key->name, "threads") && (!fewest || key->distinct < fewest->distinct))
                fewest = key;
        if (!fewest || (charts *= fewest->distinct) > MOST_UNASKED_FACETS)
            return;
        keys_add(split, *fewest);
        *fewest = series->items[--series->count];
    }
}

static struct keys splitting_keys(const struct chart_cases *ok, const struct chart_spec *spec)
{
    struct keys split = {0};
    for (size_t i = 0; i < spec->split.count; i++)
        keys_add(&split, describe_key(ok, spec->split.items[i]));
    if (has_trait(spec, CHART_ONE_SEARCH) || (spec->section && !spec->series.count))
        return split;
    struct roles roles = assign_roles(ok, spec);
    if (!spec->section && (roles.numeric || has_trait(spec, CHART_ERROR_ON_X)))
        relieve_crowding(&split, &roles.series, ok, spec);
    for (size_t i = 0; spec->section && i < roles.series.count; i++) {
        const struct key *key = &roles.series.items[i];
        if (names_find(&spec->series, key->name) < 0 && !keys_find(&split, key->name))
            keys_add(&split, *key);
    }
    roles_free(&roles);
    return split;
}

/* Whether `one` has the model's value for each key that it has at all. */
static bool agrees(const struct keys *keys, const struct chart_case *one,
                   const struct chart_case *model)
{
    for (const struct key *key = keys->items; key < keys->items + keys->count; key++) {
        const char *own = case_field(one, key->name).text;
        if (own && !text_equal(own, case_field(model, key->name).text))
            return false;
    }
    return true;
}

static size_t count_keys_held(const struct keys *keys, const struct chart_case *one)
{
    size_t held = 0;
    for (size_t i = 0; i < keys->count; i++)
        held += case_field(one, keys->items[i].name).text != NULL;
    return held;
}

static struct facet facet_like(const struct chart_case *model, const struct keys *keys,
                               const struct chart_cases *cases, struct arena *arena)
{
    struct facet facet = {.name = "", .phrase = keys_phrase(keys, model, arena)};
    for (const struct key *key = keys->items; key < keys->items + keys->count; key++)
        facet.name = arena_format(arena, "%s-%s%s", facet.name, key->numeric ? key->name : "",
                                  key_text(key, model, arena));
    for (size_t i = 0; i < cases->count; i++)
        if (agrees(keys, cases->items[i], model))
            cases_add(&facet.cases, cases->items[i]);
    return facet;
}

struct facets split_cases(const struct chart_cases *cases, const struct chart_spec *spec,
                          struct arena *arena)
{
    struct facets facets = {0};
    struct chart_cases ok = cases_that_are_ok(cases), models = {0};
    struct keys keys = splitting_keys(&ok, spec);
    struct tally beyond = {0};
    for (size_t i = 0; i < keys.count; i++)
        keys.items[i].with_defaults = true;
    /* Cases that have every key found the charts, which the others then join. */
    for (size_t held = keys.count + 1; held-- > 0;) {
        for (size_t i = 0; i < ok.count; i++) {
            bool placed = count_keys_held(&keys, ok.items[i]) != held;
            for (size_t j = 0; j < models.count && !placed; j++)
                placed = agrees(&keys, ok.items[i], models.items[j]);
            if (!placed && models.count < MOST_FACETS)
                cases_add(&models, ok.items[i]);
            else if (!placed)
                tally_add(&beyond, keys_phrase(&keys, ok.items[i], arena));
        }
    }
    for (size_t i = 0; i < models.count; i++)
        *APPEND(facets.items, facets.count) = facet_like(models.items[i], &keys, cases, arena);
    facets.left_out = beyond.names.count;
    tally_free(&beyond);
    keys_free(&keys);
    cases_free(&models);
    cases_free(&ok);
    return facets;
}

void facets_free(struct facets *facets)
{
    for (size_t i = 0; i < facets->count; i++)
        cases_free(&facets->items[i].cases);
    free(facets->items);
}
