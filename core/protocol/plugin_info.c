#include "protocol/plugin_info.h"

#include "util/json.h"
#include "util/memory.h"
#include "util/scan.h"

#include <strings.h>

const char *param_type_name(perflab_param_type type)
{
    static const char *const names[] = {"", "int", "real", "choice", "path"};
    return (size_t)type < COUNT_OF(names) ? names[type] : "";
}

bool is_workload_name(const char *name)
{
    return *name && !name[strspn(name, LETTERS DIGITS "_-.+")];
}

bool is_variant_name(const char *name)
{
    return (starts_with(name, "cpu/") || starts_with(name, "gpu/")) && is_workload_name(name + 4);
}

bool is_reserved_word(const char *name)
{
    /* This list cannot grow. */
    static const char *const reserved[] = {"plugin", "variants", "baseline", "where",   "title",
                                           "seed",   "threads",  "cache",    "timeout", "variant",
                                           "and",    "or",       "not"};
    for (size_t i = 0; i < COUNT_OF(reserved); i++)
        if (strcasecmp(name, reserved[i]) == 0)
            return true;
    return false;
}

static char *text_of(const json_t *object, const char *key)
{
    return copy_text(get_text(object, key));
}

static struct param_info read_param(const json_t *row)
{
    struct param_info param = {
        .name = text_of(row, "name"),
        .key = text_of(row, "name"),
        .default_value = text_of(row, "default"),
        .help = text_of(row, "help"),
        .min = fmax(get_number(row, "min"), -INFINITY),
        .max = fmin(get_number(row, "max"), INFINITY),
        .choices = strings_split(get_text(row, "choices"), ", "),
        .tunable = get_flag(row, "tunable"),
        .has_best = get_flag(row, "has_best"),
        .automatic = get_flag(row, "automatic"),
        .check_values = text_of(row, "check_values"),
    };
    for (perflab_param_type type = PERFLAB_INT; type <= PERFLAB_PATH; type++)
        if (text_equal(get_text(row, "type"), param_type_name(type)))
            param.type = type;
    return param;
}

static struct variant_info read_variant(const struct plugin_info *plugin, const json_t *row)
{
    struct variant_info variant = {
        .name = text_of(row, "name"),
        .help = text_of(row, "help"),
        .gpu = starts_with(get_text(row, "name"), "gpu/"),
        .backend = backend_named(get_text(row, "backend")),
        .serial = get_flag(row, "serial"),
        .compiled = get_flag(row, "compiled"),
        .unavailable = text_of(row, "unavailable"),
        .uses = allocate_zeroed(plugin->param_count, sizeof(bool)),
    };
    struct strings named = strings_split(get_text(row, "uses"), ", ");
    for (size_t p = 0; p < plugin->param_count; p++)
        variant.uses[p] = strings_find(&named, plugin->params[p].name) >= 0;
    strings_free(&named);
    return variant;
}

static void share_unclaimed_params(struct plugin_info *plugin)
{
    for (size_t p = 0; p < plugin->param_count; p++) {
        bool claimed = false;
        for (size_t v = 0; v < plugin->variant_count; v++)
            claimed |= plugin->variants[v].uses[p];
        for (size_t v = 0; !claimed && v < plugin->variant_count; v++)
            plugin->variants[v].uses[p] = true;
    }
}

struct plugin_info *plugin_info_new(const char *name, const char *path, const json_t *description)
{
    struct plugin_info *plugin = allocate_zeroed(1, sizeof *plugin);
    plugin->name = copy_text(name);
    plugin->path = copy_text(path);
    plugin->problem = text_of(description, "problem");
    plugin->own_name = text_of(description, "name");
    plugin->summary = text_of(description, "summary");
    plugin->item_name = text_of(description, "item_name");
    const json_t *params = json_object_get(description, "params");
    for (size_t i = 0; i < json_array_size(params); i++)
        *APPEND(plugin->params, plugin->param_count) = read_param(json_array_get(params, i));
    const json_t *variants = json_object_get(description, "variants");
    for (size_t i = 0; i < json_array_size(variants); i++) {
        const struct variant_info variant = read_variant(plugin, json_array_get(variants, i));
        *APPEND(plugin->variants, plugin->variant_count) = variant;
    }
    share_unclaimed_params(plugin);
    return plugin;
}

void plugin_info_free(struct plugin_info *plugin)
{
    if (!plugin)
        return;
    for (size_t i = 0; i < plugin->param_count; i++) {
        struct param_info *param = &plugin->params[i];
        free(param->name);
        free(param->key);
        free(param->default_value);
        free(param->help);
        free(param->check_values);
        strings_free(&param->choices);
    }
    for (size_t i = 0; i < plugin->variant_count; i++) {
        struct variant_info *variant = &plugin->variants[i];
        free(variant->name);
        free(variant->help);
        free(variant->unavailable);
        free(variant->uses);
        for (size_t p = 0; variant->defaults && p < plugin->param_count; p++)
            free(variant->defaults[p]);
        free(variant->defaults);
    }
    json_decref(plugin->spec_message);
    free(plugin->params);
    free(plugin->variants);
    free(plugin->name);
    free(plugin->path);
    free(plugin->problem);
    free(plugin->own_name);
    free(plugin->summary);
    free(plugin->item_name);
    free(plugin);
}

long plugin_info_param(const struct plugin_info *plugin, const char *name)
{
    for (size_t i = 0; i < plugin->param_count; i++)
        if (text_equal(plugin->params[i].name, name))
            return (long)i;
    return -1;
}

long plugin_info_variant(const struct plugin_info *plugin, const char *name)
{
    for (size_t i = 0; i < plugin->variant_count; i++)
        if (text_equal(plugin->variants[i].name, name))
            return (long)i;
    return -1;
}
