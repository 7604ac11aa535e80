/* The defaults that a plugin declares, which may name other parameters. */
#include "plan/design.h"

#include "ini/expression.h"
#include "util/memory.h"

#include <stdlib.h>

static const char *default_text(const struct plugin_info *plugin,
                                const struct variant_info *variant, size_t slot)
{
    const bool is_own =
        variant && variant->defaults && slot < plugin->param_count && variant->defaults[slot];
    return is_own ? variant->defaults[slot] : slot_info(plugin, slot)->default_value;
}

static long named_by_default(const struct plugin_info *plugin, const struct variant_info *variant,
                             size_t slot)
{
    const char *text = default_text(plugin, variant, slot);
    return strings_find(&plugin->params[slot].choices, text) >= 0 ? -1
                                                                  : plugin_info_param(plugin, text);
}

static bool is_used_by_all(const struct design *design, size_t slot)
{
    const struct plugin_info *plugin = design->experiment->plugin;
    for (size_t i = 0; i < design->experiment->variant_count; i++)
        if (!variant_has(plugin, &plugin->variants[design->experiment->variants[i]], slot))
            return false;
    return true;
}

static void check_leader(const struct value_reader *reader, const struct design *design,
                         size_t slot)
{
    const struct experiment *experiment = design->experiment;
    const struct param_info *param = slot_info(reader->plugin, slot);
    const size_t leader = (size_t)design->follows[slot];
    const struct param_info *named = slot_info(reader->plugin, leader);
    long end = design->follows[slot];
    for (size_t step = 0; end >= 0 && step < reader->plugin->param_count; step++)
        end = design->follows[end];
    if (end >= 0)
        (void)REFUSE(reader, "the defaults refer to each other in a cycle");
    else if (named->type != param->type && (named->type != PERFLAB_INT || !is_numeric(param)))
        (void)REFUSE(reader, "names %s, which has another type", param_label(named));
    else if (is_searched_slot(experiment, leader) && !experiment->is_set[slot] &&
             !is_searched_slot(experiment, slot))
        (void)REFUSE(reader, "names %s, which is searched; set or search %s too",
                     param_label(named), param_label(param));
}

static struct value_reader default_reader(struct planner *planner, const struct design *design,
                                          const char *key)
{
    const struct entry entry = {.key = (char *)key, .place = design->section->place};
    return reader_for(planner, design->experiment->plugin, &entry);
}

void read_defaults(struct planner *planner, struct design *design,
                   const struct variant_info *variant)
{
    const struct plugin_info *plugin = design->experiment->plugin;
    free(design->defaults);
    free(design->follows);
    design->defaults = allocate_zeroed(slot_count(plugin), sizeof *design->defaults);
    design->follows = allocate_zeroed(slot_count(plugin), sizeof *design->follows);
    for (size_t slot = 0; slot < slot_count(plugin); slot++)
        design->follows[slot] =
            slot < plugin->param_count ? named_by_default(plugin, variant, slot) : -1;
    char *folder = folder_of(plugin->path); /* a default path is relative to its plugin */
    for (size_t slot = 0; slot < slot_count(plugin); slot++) {
        const struct param_info *param = slot_info(plugin, slot);
        char *key = format_text("%s's default for %s", plugin->name, param_label(param));
        struct value_reader reader = default_reader(planner, design, key);
        reader.folder = folder;
        if (design->follows[slot] >= 0)
            check_leader(&reader, design, slot);
        else if (!design->experiment->is_set[slot] || !is_used_by_all(design, slot))
            read_value(&reader, param, default_text(plugin, variant, slot),
                       &design->defaults[slot]);
        free(key);
    }
    free(folder);
}

bool fill_defaults(struct planner *planner, const struct design *design, const bool *given,
                   union value *values)
{
    const struct plugin_info *plugin = design->experiment->plugin;
    for (size_t slot = 0; slot < slot_count(plugin); slot++) {
        size_t source = slot;
        while (!given[source] && design->follows[source] >= 0)
            source = (size_t)design->follows[source];
        values[slot] = given[source] ? values[source] : design->defaults[source];
        if (source == slot)
            continue;
        const struct param_info *param = slot_info(plugin, slot);
        if (param->type == PERFLAB_REAL && slot_info(plugin, source)->type == PERFLAB_INT)
            values[slot].real = (double)values[slot].integer;
        const struct value_reader reader = default_reader(planner, design, param->name);
        if (param->type == PERFLAB_CHOICE
                ? !read_value(&reader, param, values[slot].text, &values[slot])
                : !check_limits(&reader, param, values[slot]))
            return false;
    }
    return true;
}

static bool is_automatic(const struct param_info *param)
{
    return param->automatic && param->tunable && param->type == PERFLAB_INT;
}

void leave_to_variant(const struct experiment *experiment, const struct variant_info *variant,
                      union value *values)
{
    const struct plugin_info *plugin = experiment->plugin;
    if (variant->spec) /* a kernel file needs real values */
        return;
    for (size_t p = 0; p < plugin->param_count; p++)
        if (variant->uses[p] && is_automatic(&plugin->params[p]) &&
            (experiment->is_set[p] || is_searched_slot(experiment, p) ||
             (experiment->where &&
              strings_find(expression_names(experiment->where), plugin->params[p].name) >= 0)))
            return;
    for (size_t p = 0; p < plugin->param_count; p++)
        if (variant->uses[p] && is_automatic(&plugin->params[p]))
            values[p].integer = 0;
}
