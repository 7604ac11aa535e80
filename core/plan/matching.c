#include "plan/matching.h"

#include "ini/baseline_rule.h"
#include "plan/values.h"
#include "util/memory.h"

#include <stdlib.h>

struct strings common_keys(const struct plan *plan, const struct experiment *experiment)
{
    const struct plugin_info *plugin = experiment->plugin;
    const struct plan_case *cases = plan->cases + experiment->first_case;
    struct strings keys = {0};
    for (size_t slot = 0; slot < plugin->param_count; slot++) {
        bool common = is_problem_slot(plugin, slot);
        for (size_t i = 0; common && i < experiment->case_count; i++)
            common = cases[i].variant->uses[slot];
        if (common)
            strings_add(&keys, plugin->params[slot].name);
    }
    return keys;
}

static void drop_key(struct strings *keys, size_t index)
{
    free(keys->items[index]);
    keys->items[index] = keys->items[--keys->count];
}

void keep_shared_keys(struct strings *keys, const struct strings *other)
{
    for (size_t i = keys->count; i-- > 0;)
        if (strings_find(other, keys->items[i]) < 0)
            drop_key(keys, i);
}

static bool is_bound(const struct baseline *baseline, const struct plugin_info *plugin,
                     const char *key)
{
    for (size_t step = 0; step <= plugin->param_count; step++) {
        if (baseline_binds(baseline, key))
            return true;
        const long param = plugin_info_param(plugin, key);
        if (param < 0)
            break;
        key = plugin->params[param].default_value;
    }
    return false;
}

void drop_bound_keys(struct strings *keys, const struct baseline *baseline,
                     const struct plugin_info *plugin)
{
    for (size_t i = keys->count; i-- > 0;)
        if (is_bound(baseline, plugin, keys->items[i]))
            drop_key(keys, i);
}

uint64_t *signatures_of(const struct plan *plan, const struct experiment *experiment,
                        const struct strings *keys)
{
    size_t *slots = allocate_zeroed(keys->count, sizeof *slots);
    for (size_t i = 0; i < keys->count; i++)
        slots[i] = (size_t)slot_named(experiment->plugin, keys->items[i]);
    uint64_t *signatures = allocate_zeroed(experiment->case_count, sizeof *signatures);
    for (size_t i = 0; i < experiment->case_count; i++)
        signatures[i] =
            case_signature(&plan->cases[experiment->first_case + i], slots, keys->count);
    free(slots);
    return signatures;
}
