/* Divides a plot's cases into facets, one for each chart. */
#include "chart/builder.h"
#include "ini/core_keys.h"

enum {
    MOST_FACETS = 24,
    /* A default chart is split while it has more series than this, */
    COMFORTABLE_SERIES = 8,
    /* as long as that makes no more than this many charts. */
    MOST_DEFAULT_FACETS = 4
};

/* Moves keys from series to charts, those with the fewest values first. */
static void relieve_crowding(struct keys *split, struct keys *series, const struct cases *ok,
                             const struct chart_spec *spec, struct arena *arena)
{
    /* A speed-up has a second line for transfers. */
    const size_t room =
        has_trait(spec, CHART_AGAINST_BASELINE) ? COMFORTABLE_SERIES / 2 : COMFORTABLE_SERIES;
    for (size_t charts = 1; count_groups(series, ok, true) > room;) {
        struct key *fewest = NULL;
        for (struct key *key = series->items; key < series->items + series->count; key++)
            if (!text_equal(key->name, "threads") && !text_equal(key->name, TRANSFER_NAME) &&
                (!fewest || key->distinct < fewest->distinct))
                fewest = key;
        if (!fewest || (charts *= fewest->distinct) > MOST_DEFAULT_FACETS)
            return;
        keys_add(split, *fewest, arena);
        *fewest = series->items[--series->count];
    }
}

static struct keys splitting_keys(const struct cases *ok, const struct chart_spec *spec,
                                  struct arena *arena)
{
    struct keys split = {0};
    for (size_t i = 0; i < spec->query.split.count; i++)
        keys_add(&split, describe_key(ok, spec->query.split.items[i]), arena);
    if (has_trait(spec, CHART_ONE_SEARCH) || (spec->query.section && !spec->query.series.count))
        return split;
    struct roles roles = assign_roles(ok, &spec->query, arena);
    if (!spec->query.section && (roles.numeric || has_trait(spec, CHART_ERROR_ON_X)))
        relieve_crowding(&split, &roles.series, ok, spec, arena);
    for (size_t i = 0; spec->query.section && i < roles.series.count; i++) {
        const struct key *key = &roles.series.items[i];
        if (strings_find(&spec->query.series, key->name) < 0 && !keys_find(&split, key->name))
            keys_add(&split, *key, arena);
    }
    return split;
}

/* Whether `one` has the model's value for each key that it has at all. */
static bool agrees(const struct keys *keys, const struct selected_case *one,
                   const struct selected_case *model)
{
    for (const struct key *key = keys->items; key < keys->items + keys->count; key++) {
        const char *own = case_field(one, key->name).text;
        if (own && !text_equal(own, case_field(model, key->name).text))
            return false;
    }
    return true;
}

static size_t count_keys_held(const struct keys *keys, const struct selected_case *one)
{
    size_t held = 0;
    for (size_t i = 0; i < keys->count; i++)
        held += case_field(one, keys->items[i].name).text != NULL;
    return held;
}

static struct facet facet_like(const struct selected_case *model, const struct keys *keys,
                               const struct cases *cases, struct arena *arena)
{
    struct facet facet = {.name = "", .phrase = keys_phrase(keys, model, arena)};
    for (const struct key *key = keys->items; key < keys->items + keys->count; key++)
        facet.name = arena_format(arena, "%s-%s%s", facet.name, key->numeric ? key->name : "",
                                  key_text(key, model, arena));
    for (size_t i = 0; i < cases->count; i++)
        if (agrees(keys, cases->items[i], model))
            cases_add(&facet.cases, cases->items[i], arena);
    return facet;
}

/* A case that lacks a key, as a GPU case lacks threads, is in every facet that it agrees with. */
static struct facets split_cases(struct chart_builder *builder, const struct cases *cases,
                                 const struct chart_spec *spec, struct arena *arena)
{
    struct facets facets = {0};
    struct cases ok = cases_that_are_ok(cases, arena), models = {0};
    struct keys keys = splitting_keys(&ok, spec, arena);
    struct tally beyond = {0};
    for (size_t i = 0; i < keys.count; i++)
        keys.items[i].with_defaults = true;
    /* Each facet is defined by a model case. Those with the most keys are tried first, and a case
     * becomes a model only if it agrees with no earlier one. */
    for (size_t held = keys.count + 1; held-- > 0;) {
        for (size_t i = 0; i < ok.count; i++) {
            bool placed = count_keys_held(&keys, ok.items[i]) != held;
            for (size_t j = 0; j < models.count && !placed; j++)
                placed = agrees(&keys, ok.items[i], models.items[j]);
            if (!placed && models.count < MOST_FACETS)
                cases_add(&models, ok.items[i], arena);
            else if (!placed)
                tally_add(&beyond, keys_phrase(&keys, ok.items[i], arena));
        }
    }
    for (size_t i = 0; i < models.count; i++)
        *ARENA_APPEND(arena, facets.items, facets.count) =
            facet_like(models.items[i], &keys, cases, arena);
    if (beyond.names.count)
        remark(builder, "[plot %s] splits into %zu charts; only the first %zu are drawn",
               spec->query.name, facets.count + beyond.names.count, facets.count);
    tally_free(&beyond);
    return facets;
}

/* A tuning chart shows one search, so each folder and variant gets a chart of its own. */
static void add_searches(struct facets *all, const struct facet *facet, struct arena *arena)
{
    struct tally names = {0};
    struct facets own = {0};
    for (size_t i = 0; i < facet->cases.count; i++) {
        const struct selected_case *one = facet->cases.items[i];
        if (!outcome_is_sound(one->outcome) || !one->outcome->trial_count)
            continue;
        const size_t index =
            tally_add(&names, arena_pair(arena, one->folder, one->outcome->record->variant));
        if (index >= own.count)
            *ARENA_APPEND(arena, own.items, own.count) =
                (struct facet){{0}, facet->name, facet->phrase};
        cases_add(&own.items[index].cases, one, arena);
    }
    for (size_t i = 0; i < own.count; i++) {
        if (own.count > 1) {
            own.items[i].name = arena_format(arena, "%s-%s", facet->name, names.names.items[i]);
            own.items[i].phrase =
                arena_pair(arena, facet->phrase, arena_copy(arena, names.names.items[i]));
        }
        *ARENA_APPEND(arena, all->items, all->count) = own.items[i];
    }
    tally_free(&names);
}

struct facets facets_of(struct chart_builder *builder, const struct chart_spec *spec,
                        struct arena *arena)
{
    const struct cases cases = select_cases(&builder->request->sources, &spec->query, arena);
    struct facets facets = split_cases(builder, &cases, spec, arena), searches = {0};
    if (facets.count == 0 && spec->query.section)
        remark(builder, "[plot %s] is not drawn: %s", spec->query.name,
               cases.count ? "none of its cases gave a result" : "no case matches it");
    if (!has_trait(spec, CHART_ONE_SEARCH))
        return facets;
    for (size_t i = 0; i < facets.count; i++) {
        const size_t before = searches.count;
        add_searches(&searches, &facets.items[i], arena);
        if (searches.count == before && spec->query.section)
            remark(builder, "[plot %s] is not drawn: no search found a winner", spec->query.name);
    }
    return searches;
}
