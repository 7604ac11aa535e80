#include "plan/spec_tables.h"

#include "ini/bounds.h"
#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <math.h>
#include <stdlib.h>
#include <strings.h>

#define HIDDEN_PREFIX "param."

struct builder {
    const struct workload_spec *spec;
    const struct plugin_info *plugin;
    struct plugin_info *tables;
    struct diagnostics *diagnostics;
    struct map *choices; /* each NAME=WORD so far, in lower case */
};

static char *lower_copy(const char *text)
{
    char *copy = copy_text(text);
    make_lower_case(copy);
    return copy;
}

static bool is_hidden(const struct builder *builder, const char *name)
{
    const struct workload_spec *spec = builder->spec;
    for (size_t i = 0; i < spec->variant_count; i++)
        if (value_among(spec->variants[i].tunables, spec->variants[i].tunable_count, name))
            return true;
    return false;
}

/* What experiments call one of the plugin's parameters. */
static char *name_in_file(const struct builder *builder, const char *name)
{
    return format_text("%s%s", is_hidden(builder, name) ? HIDDEN_PREFIX : "", name);
}

static void add_choices(const struct builder *builder, struct param_info *param,
                        const struct strings *choices)
{
    for (size_t i = 0; i < choices->count && param->choices.count <= MAX_WORDS; i++) {
        char *key = format_text("%s=%s", param->name, choices->items[i]);
        make_lower_case(key);
        if (!map_get(builder->choices, key))
            strings_add(&param->choices, choices->items[i]);
        map_put(builder->choices, key, param->name);
        free(key);
    }
}

static void copy_param(const struct builder *builder, const struct param_info *from)
{
    struct param_info *param = APPEND(builder->tables->params, builder->tables->param_count);
    const bool follows = strings_find(&from->choices, from->default_value) < 0 &&
                         plugin_info_param(builder->plugin, from->default_value) >= 0;
    *param =
        (struct param_info){.name = name_in_file(builder, from->name),
                            .key = copy_text(from->key),
                            .type = from->type,
                            .default_value = follows ? name_in_file(builder, from->default_value)
                                                     : copy_text(from->default_value),
                            .help = copy_text(from->help),
                            .min = from->min,
                            .max = from->max,
                            .tunable = from->tunable,
                            .automatic = from->automatic,
                            .check_values = copy_text(from->check_values)};
    for (size_t i = 0; i < from->choices.count; i++)
        strings_add(&param->choices, from->choices.items[i]);
}

/* The file's own value that a default names, as `variant` sees it; or NULL. */
static const struct value_spec *own_leader(const struct builder *builder,
                                           const struct variant_spec *variant,
                                           const struct value_spec *value)
{
    const char *name = value->items.items[0];
    const struct value_spec *leader =
        variant ? value_among(variant->tunables, variant->tunable_count, name) : NULL;
    leader = leader ? leader : value_among(builder->spec->params, builder->spec->param_count, name);
    return value->items.count == 1 ? leader : NULL;
}

static const struct param_info *plugin_leader(const struct builder *builder,
                                              const struct value_spec *value)
{
    char *name = lower_copy(value->items.items[0]);
    const char *bare = name + (starts_with(name, HIDDEN_PREFIX) ? strlen(HIDDEN_PREFIX) : 0);
    const long index = builder->plugin ? plugin_info_param(builder->plugin, bare) : -1;
    free(name);
    return index >= 0 && value->items.count == 1 ? &builder->plugin->params[index] : NULL;
}

static char *default_text(const struct builder *builder, const struct variant_spec *variant,
                          const struct value_spec *value)
{
    if (own_leader(builder, variant, value))
        return lower_copy(value->items.items[0]);
    const struct param_info *leader = plugin_leader(builder, value);
    return leader ? name_in_file(builder, leader->name) : copy_text(value->items.items[0]);
}

/* 2.0 is a real, and 2.5k a whole number. */
static perflab_param_type type_of_text(const char *text)
{
    int64_t integer = 0;
    double real = 0;
    const bool looks_real = strchr(text, '.') && is_one_of(text[strlen(text) - 1], DIGITS ".");
    return !looks_real && !parse_integer(text, &integer) ? PERFLAB_INT
           : !parse_real(text, &real)                    ? PERFLAB_REAL
                                                         : PERFLAB_CHOICE;
}

/* Variants that declare one tunable share its row, and keep their own defaults. */
static struct param_info *row_for(const struct builder *builder, const struct variant_spec *variant,
                                  const struct value_spec *value)
{
    struct plugin_info *tables = builder->tables;
    char *name = lower_copy(value->name);
    const long index = plugin_info_param(tables, name);
    if (index >= 0) {
        free(name);
        return &tables->params[index];
    }
    struct param_info *param = APPEND(tables->params, tables->param_count);
    *param =
        (struct param_info){.name = name,
                            .spelling = value->name,
                            .key = format_text("%s%s", variant ? TUNABLE_KEY_PREFIX : "", name),
                            .default_value = default_text(builder, variant, value),
                            .help = copy_text(""),
                            .min = -INFINITY,
                            .max = INFINITY,
                            .tunable = variant != NULL,
                            .check_values = copy_text("")};
    return param;
}

static void add_value(const struct builder *builder, const struct variant_spec *variant,
                      const struct value_spec *value)
{
    const struct value_spec *source = value;
    size_t steps = builder->spec->param_count + (variant ? variant->tunable_count : 0);
    for (; steps > 0 && own_leader(builder, variant, source); steps--)
        source = own_leader(builder, variant, source);
    const struct param_info *leader = plugin_leader(builder, source);
    const perflab_param_type type = leader ? leader->type : type_of_text(source->items.items[0]);
    struct param_info *param = row_for(builder, variant, value);
    const char *fault = own_leader(builder, variant, source)
                            ? "the defaults refer to each other in a cycle"
                        : type == PERFLAB_PATH ? "a file cannot be a tunable"
                        : param->type && (param->type == PERFLAB_CHOICE) != (type == PERFLAB_CHOICE)
                            ? "is a word in one variant and a number in another"
                            : NULL;
    if (fault)
        diagnose(builder->diagnostics, value->entry->place, value->entry->key, "%s", fault);
    param->type = param->type == PERFLAB_REAL ? PERFLAB_REAL : type;
    if (type == PERFLAB_CHOICE)
        add_choices(builder, param, leader ? &leader->choices : &source->items);
    if (!leader && param->choices.count > MAX_WORDS)
        diagnose(builder->diagnostics, value->entry->place, value->entry->key,
                 "has more words than the limit of %d", MAX_WORDS);
}

static struct variant_info *add_row(const struct builder *builder, const char *name,
                                    const struct variant_info *like)
{
    struct plugin_info *tables = builder->tables;
    struct variant_info *row = APPEND(tables->variants, tables->variant_count);
    *row = (struct variant_info){.name = copy_text(name),
                                 .help = copy_text(like ? like->help : ""),
                                 .gpu = starts_with(name, "gpu/"),
                                 .backend = like ? like->backend : PERFLAB_CUDA,
                                 .serial = like && like->serial,
                                 .compiled = !like || like->compiled,
                                 .unavailable = copy_text(like ? like->unavailable : ""),
                                 .uses = allocate_zeroed(tables->param_count, sizeof(bool))};
    if (like)
        memcpy(row->uses, like->uses, builder->plugin->param_count * sizeof(bool));
    return row;
}

static const struct variant_info *oracle_of(const struct builder *builder,
                                            const struct variant_spec *variant)
{
    const struct plugin_info *plugin = builder->plugin;
    struct strings known = {0};
    perflab_backend *backends = allocate_zeroed(plugin->variant_count, sizeof *backends);
    for (size_t i = 0; i < plugin->variant_count; i++) {
        strings_add(&known, plugin->variants[i].name);
        backends[i] = plugin->variants[i].backend;
    }
    const long index = spec_oracle(variant, &known, backends);
    free(backends);
    if (index < 0)
        diagnose_unknown(builder->diagnostics, variant->judged_as->place, variant->judged_as->key,
                         "variant", variant->judged_as->value, &known);
    strings_free(&known);
    return &plugin->variants[index < 0 ? 0 : index];
}

/* It also uses whichever of the plugin's parameters it names, which is found later. */
static void add_own_variant(const struct builder *builder, const struct variant_spec *variant)
{
    const struct plugin_info *tables = builder->tables;
    const struct variant_info *oracle = builder->plugin ? oracle_of(builder, variant) : NULL;
    struct variant_info *row = add_row(builder, variant->name, NULL);
    row->spec = variant;
    row->backend = spec_backend(variant);
    row->serial = variant->is_serial;
    row->defaults = allocate_zeroed(tables->param_count, sizeof *row->defaults);
    for (size_t p = 0; p < tables->param_count; p++) {
        const struct param_info *param = &tables->params[p];
        const struct value_spec *own =
            value_among(variant->tunables, variant->tunable_count, param->name);
        row->uses[p] = own || (!param->tunable && (!oracle || oracle->uses[p]));
        row->defaults[p] = own ? default_text(builder, variant, own) : NULL;
    }
}

static struct digest digest_of_sections(const struct workload_spec *spec)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < spec->section_count; i++) {
        for (size_t e = 0; e < spec->sections[i].entry_count; e++) {
            const struct entry *entry = &spec->sections[i].entries[e];
            if (!text_equal(entry->key, "folder"))
                hash = hash_bytes(hash_bytes(hash, entry->key, strlen(entry->key)), entry->value,
                                  strlen(entry->value));
        }
    }
    return digest_bytes(&hash, sizeof hash);
}

struct plugin_info *spec_tables(const struct workload_spec *spec, const struct plugin_info *plugin,
                                struct diagnostics *diagnostics)
{
    struct plugin_info *tables = plugin_info_new(spec->name, plugin ? plugin->path : "", NULL);
    tables->spec = spec;
    tables->digest = plugin ? plugin->digest : digest_of_sections(spec);
    tables->stamp = plugin ? plugin->stamp : 0;
    struct map choices = {0};
    const struct builder builder = {spec, plugin, tables, diagnostics, &choices};
    for (size_t i = 0; plugin && i < plugin->param_count; i++)
        copy_param(&builder, &plugin->params[i]);
    for (size_t i = 0; i < spec->param_count; i++)
        add_value(&builder, NULL, &spec->params[i]);
    for (size_t v = 0; v < spec->variant_count; v++)
        for (size_t i = 0; i < spec->variants[v].tunable_count; i++)
            add_value(&builder, &spec->variants[v], &spec->variants[v].tunables[i]);
    for (size_t v = 0; plugin && v < plugin->variant_count; v++)
        if (!variant_spec(spec, plugin->variants[v].name))
            add_row(&builder, plugin->variants[v].name, &plugin->variants[v]);
    for (size_t v = 0; v < spec->variant_count; v++)
        add_own_variant(&builder, &spec->variants[v]);
    map_free(&choices);
    return tables;
}
