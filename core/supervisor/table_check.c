#include "supervisor/table_check.h"

#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

static bool is_made_of(const char *text, const char *allowed)
{
    return *text && !text[strspn(text, allowed)];
}

static const char *default_problem(const struct plugin_info *plugin, const struct param_info *param)
{
    const char *text = param->default_value;
    if (param->type == PERFLAB_PATH || strings_find(&param->choices, text) >= 0)
        return NULL;
    const long other = plugin_info_param(plugin, text);
    if (other >= 0)
        return plugin->params[other].type == param->type && &plugin->params[other] != param
                   ? NULL
                   : "has a default that names itself or a parameter of another type";
    if (param->type == PERFLAB_CHOICE)
        return "has a default that is not among its choices";
    int64_t integer = 0;
    double value = 0;
    if (parse_real(text, &value) || (param->type == PERFLAB_INT && parse_integer(text, &integer)))
        return "has no valid default";
    return value >= param->min && value <= param->max ? NULL : "has a default outside its range";
}

static const char *param_problem(const struct plugin_info *plugin, size_t index)
{
    const struct param_info *param = &plugin->params[index];
    if (!is_made_of(param->name, LOWER_CASE DIGITS "_") || is_one_of(param->name[0], DIGITS))
        return "is not a lower-case C identifier";
    if (is_reserved_word(param->name))
        return "has the name of one of perflab's own keys";
    if (plugin_info_param(plugin, param->name) != (long)index)
        return "appears twice";
    if (!*param_type_name(param->type))
        return "has no type";
    return default_problem(plugin, param);
}

static const char *variant_problem(const struct plugin_info *plugin, size_t index)
{
    const char *name = plugin->variants[index].name;
    if (!is_variant_name(name))
        return "is not cpu/NAME or gpu/NAME, with a name of letters, digits and _-.+";
    return plugin_info_variant(plugin, name) != (long)index ? "appears twice" : NULL;
}

char *table_problem(const struct plugin_info *plugin)
{
    if (!is_workload_name(plugin->name))
        return copy_text("its name may hold only letters, digits and _-.+");
    if (plugin->variant_count == 0)
        return copy_text("bad table: it has no variants");
    const char *problem = NULL;
    for (size_t i = 0; i < plugin->param_count; i++)
        if ((problem = param_problem(plugin, i)))
            return format_text("bad table: the parameter '%s' %s", plugin->params[i].name, problem);
    for (size_t i = 0; i < plugin->variant_count; i++)
        if ((problem = variant_problem(plugin, i)))
            return format_text("bad table: the variant '%s' %s", plugin->variants[i].name, problem);
    return NULL;
}
