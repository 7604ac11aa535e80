#include "ini/baseline_rule.h"

#include <strings.h>

const char *baseline_source(const struct outline_experiment *experiment)
{
    return experiment->baseline.experiment ? experiment->baseline.experiment : experiment->name;
}

bool baseline_takes_variant(const struct baseline *rule, const char *variant)
{
    return rule->variant ? strcasecmp(rule->variant, variant) == 0 : !starts_with(variant, "gpu/");
}

bool binding_holds(const struct binding *binding, struct operand value)
{
    return binding->number == value.number ||
           (value.text && strcasecmp(binding->text, value.text) == 0);
}

bool baseline_bindings_hold(const struct baseline *rule, name_lookup lookup, const void *context)
{
    for (size_t i = 0; i < rule->binding_count; i++) {
        struct operand value;
        if (lookup(context, rule->bindings[i].key, &value) &&
            !binding_holds(&rule->bindings[i], value))
            return false;
    }
    return true;
}

bool baseline_binds(const struct baseline *rule, const char *key)
{
    for (size_t i = 0; i < rule->binding_count; i++)
        if (text_equal(rule->bindings[i].key, key))
            return true;
    return false;
}

bool baseline_pairs_on(const struct baseline *rule, struct shared_key key)
{
    if (baseline_binds(rule, key.name))
        return false;
    /* Within a plugin, a parameter that neither side set follows from those that were. */
    if (key.changes_problem)
        return key.set_in_case || key.set_in_candidate || !key.same_plugin;
    /* The default baseline is the fastest however it is run; a named one is run alike. */
    return rule->variant && key.same_plugin && key.set_in_case && key.set_in_candidate;
}
