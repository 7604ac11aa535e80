/* The configurations of a search that baselines name. */
#include "tuner/search.h"

#include "ini/baseline_rule.h"
#include "plan/values.h"
#include "util/memory.h"

#include <strings.h>

enum {
    MOST_GUESSES = 1 << 16
};

struct configuration {
    const struct experiment *experiment;
    const union value *values;
};

/* Only the searched keys, since the others are the same throughout a search. */
static bool look_up(const void *context, const char *name, struct operand *value)
{
    const struct configuration *configuration = context;
    const struct plugin_info *plugin = configuration->experiment->plugin;
    const long param = plugin_info_param(plugin, name);
    if (param < 0 || !is_searched_slot(configuration->experiment, (size_t)param))
        return false;
    *value = value_operand(&plugin->params[param], configuration->values[param]);
    return true;
}

static bool baseline_names(const struct baseline *baseline, struct search *search, uint64_t point)
{
    const struct experiment *experiment = search->one->experiment;
    bool binds_search = false;
    for (size_t i = 0; i < experiment->tuning_count; i++)
        binds_search |=
            baseline_binds(baseline, experiment->plugin->params[experiment->tuning[i].param].name);
    return binds_search &&
           baseline_bindings_hold(
               baseline, look_up,
               &(struct configuration){experiment, space_values(&search->space, point)});
}

/* The baseline of the outline's experiment `index` if it is this search's variant, or NULL. */
static const struct baseline *baseline_here(const struct search *search, size_t index)
{
    const struct outline_experiment *user = &search->run->plan->outline->experiments[index];
    return text_equal(baseline_source(user), search->one->experiment->name) &&
                   baseline_takes_variant(&user->baseline, search->one->variant->name)
               ? &user->baseline
               : NULL;
}

bool search_is_baseline(struct search *search, uint64_t point)
{
    for (size_t i = 0; i < search->run->plan->outline->experiment_count; i++) {
        const struct baseline *baseline = baseline_here(search, i);
        if (baseline && baseline_names(baseline, search, point))
            return true;
    }
    return false;
}

static uint64_t bind_point(const struct space *space, const struct binding *binding, uint64_t point)
{
    const struct plugin_info *plugin = space->one->experiment->plugin;
    for (size_t a = 0; a < space->axis_count; a++) {
        const struct tuning_axis *axis = space->axes[a];
        if ((long)axis->param != plugin_info_param(plugin, binding->key))
            continue;
        for (size_t digit = 0; digit < axis->count; digit++)
            if (binding_holds(binding,
                              value_operand(&plugin->params[axis->param], axis->values[digit])))
                return space_move(space, point, a, digit);
    }
    return point;
}

/* In a space too large to list, the tunables that the baseline leaves open are guessed. */
static bool find_unlisted(struct search *search, const struct baseline *baseline, uint64_t *point)
{
    for (uint64_t guess = 0; guess < MOST_GUESSES; guess++) {
        *point = guess * 0x9e3779b97f4a7c15U % search->space.points;
        for (size_t i = 0; i < baseline->binding_count; i++)
            *point = bind_point(&search->space, &baseline->bindings[i], *point);
        if (!baseline_names(baseline, search, *point))
            return false;
        if (space_allows(&search->space, *point))
            return true;
    }
    return false;
}

uint64_t *search_baselines(struct search *search, size_t *count)
{
    const struct space *space = &search->space;
    uint64_t *points = NULL;
    *count = 0;
    for (size_t i = 0; i < space->listed_count; i++)
        if (search_is_baseline(search, space->listed[i]))
            *APPEND(points, *count) = space->listed[i];
    for (size_t i = 0; !space->listed && i < search->run->plan->outline->experiment_count; i++) {
        const struct baseline *baseline = baseline_here(search, i);
        uint64_t point = 0;
        if (baseline && find_unlisted(search, baseline, &point))
            *APPEND(points, *count) = point;
    }
    return points;
}
