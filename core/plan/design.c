#include "plan/design.h"

#include "ini/bounds.h"
#include "ini/core_keys.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>

struct value_reader reader_for(struct planner *planner, const struct plugin_info *plugin,
                               const struct entry *entry)
{
    return (struct value_reader){planner->plan, plugin,     planner->folder,
                                 entry->place,  entry->key, planner->diagnostics};
}

long read_variant(const struct value_reader *reader, const char *name)
{
    struct strings known = {0};
    for (size_t v = 0; v < reader->plugin->variant_count; v++)
        strings_add(&known, reader->plugin->variants[v].name);
    const long variant = strings_find_any_case(&known, name);
    if (variant < 0)
        diagnose_unknown(reader->diagnostics, reader->place, reader->key, "variant", name, &known);
    strings_free(&known);
    return variant;
}

static void diagnose_unknown_key(const struct value_reader *reader, const char *name)
{
    struct strings known = {0};
    for (size_t slot = 0; slot < slot_count(reader->plugin); slot++)
        strings_add(&known, param_label(slot_info(reader->plugin, slot)));
    add_core_keys(&known);
    diagnose_unknown(reader->diagnostics, reader->place, reader->key, "key", name, &known);
    strings_free(&known);
}

static void add_variant(struct experiment *experiment, size_t variant)
{
    const struct variant_info *table = experiment->plugin->variants;
    for (size_t i = 0; i < experiment->variant_count; i++)
        if (experiment->variants[i] == variant)
            return;
    APPEND(experiment->variants, experiment->variant_count);
    size_t at = experiment->variant_count - 1;
    for (; at > 0 && !table[variant].gpu && table[experiment->variants[at - 1]].gpu; at--)
        experiment->variants[at] = experiment->variants[at - 1];
    experiment->variants[at] = variant;
}

static void read_variants(struct planner *planner, struct design *design)
{
    const struct plugin_info *plugin = design->experiment->plugin;
    const struct entry *entry = section_find(design->section, "variants");
    char *only = single_item(entry ? entry->value : "all");
    const bool all = strcasecmp(only, "all") == 0;
    free(only);
    if (!entry || all) {
        for (size_t v = 0; v < plugin->variant_count; v++)
            add_variant(design->experiment, v);
        return;
    }
    const struct value_reader reader = reader_for(planner, plugin, entry);
    struct strings items = split_list(entry->value, false);
    if (!items.count)
        (void)REFUSE(&reader, "the list is empty; name a variant, or leave the key out for all");
    for (size_t i = 0, errors = 0; i < items.count && errors < MAX_LIST_ERRORS; i++) {
        char *name = unquoted_copy(items.items[i]);
        const long variant = read_variant(&reader, name);
        if (variant >= 0)
            add_variant(design->experiment, (size_t)variant);
        errors += variant < 0;
        free(name);
    }
    strings_free(&items);
}

static bool add_slot(const struct value_reader *reader, const char *name, struct sweep *sweep)
{
    const long slot = slot_named(reader->plugin, name);
    if (slot < 0 && core_key(name))
        return REFUSE(reader, "%s does not sweep", name);
    if (slot < 0) {
        diagnose_unknown_key(reader, name);
        return false;
    }
    for (size_t i = 0; i < sweep->width; i++)
        if (sweep->slots[i] == (size_t)slot)
            return REFUSE(reader, "%s is repeated", name);
    *APPEND(sweep->slots, sweep->width) = (size_t)slot;
    return true;
}

static bool read_slots(const struct value_reader *reader, struct sweep *sweep)
{
    struct strings names = names_in_key(reader->key);
    bool read = names.count || REFUSE(reader, "the key is missing");
    for (size_t i = 0; i < names.count; i++)
        read &= add_slot(reader, names.items[i], sweep);
    strings_free(&names);
    if (!read || !sweep->width || !strstr(reader->key, TUNE_PREFIX))
        return read;
    if (sweep->width > 1)
        return REFUSE(reader, "searched keys cannot vary together; relate them with `where`");
    const struct param_info *param = slot_info(reader->plugin, sweep->slots[0]);
    return param->tunable || REFUSE(reader, "%s is not a tunable; sweep it as '%s = ...'",
                                    param_label(param), param_label(param));
}

static void make_paths_absolute(struct design *design, const char *key, const struct sweep *sweep)
{
    const struct plugin_info *plugin = design->experiment->plugin;
    bool has_path = false;
    for (size_t column = 0; column < sweep->width; column++)
        has_path |= slot_info(plugin, sweep->slots[column])->type == PERFLAB_PATH;
    if (!has_path)
        return;
    char *text = sweep_text(plugin, sweep);
    section_set(design->section, key, text);
    free(text);
}

static void add_sweep(struct planner *planner, struct design *design, const struct entry *entry)
{
    struct experiment *experiment = design->experiment;
    const struct value_reader reader = reader_for(planner, experiment->plugin, entry);
    struct sweep sweep = {0};
    if (!read_slots(&reader, &sweep) || !read_sweep(&reader, entry, &sweep, &planner->value_room)) {
        sweep_free(&sweep);
        return;
    }
    make_paths_absolute(design, entry->key, &sweep);
    design->has_pattern |= sweep.has_pattern;
    if (starts_with(entry->key, TUNE_PREFIX)) {
        *APPEND(experiment->tuning, experiment->tuning_count) =
            (struct tuning_axis){sweep.slots[0], sweep.values, sweep.rows};
        free(sweep.slots);
        return;
    }
    for (size_t column = 0; column < sweep.width; column++)
        experiment->is_set[sweep.slots[column]] = true;
    *APPEND(design->sweeps, design->sweep_count) = sweep;
}

bool design_read(struct planner *planner, struct design *design)
{
    const size_t before = planner->diagnostics->raised;
    struct experiment *experiment = design->experiment;
    experiment->is_set = allocate_zeroed(slot_count(experiment->plugin), sizeof(bool));
    read_variants(planner, design);
    for (size_t i = 0; i < design->section->entry_count; i++) {
        const struct entry *entry = &design->section->entries[i];
        if (!text_equal(core_key(entry->key), entry->key))
            add_sweep(planner, design, entry);
    }
    if (planner->diagnostics->raised == before)
        read_defaults(planner, design, NULL);
    read_where(planner, design);
    return planner->diagnostics->raised == before;
}

void design_free(struct design *design)
{
    for (size_t i = 0; i < design->sweep_count; i++)
        sweep_free(&design->sweeps[i]);
    free(design->sweeps);
    free(design->defaults);
    free(design->follows);
}
