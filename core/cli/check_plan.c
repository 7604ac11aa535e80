/* Writes an experiment file of small, awkward cases, and plans it like any other. */
#include "cli/check_plan.h"

#include "cli/planning.h"
#include "util/memory.h"
#include "util/quantity.h"
#include "util/scan.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct writer {
    FILE *to;
    const struct plugin_info *plugin;
    struct strings *values; /* for each parameter; none if it is left alone */
    struct strings fixed;   /* keys that --set gave */
    size_t experiments;
};

/* Without a word from the plugin: nothing larger than the default, which is known to be sane. */
static struct strings awkward_integers(const struct param_info *param)
{
    static const char *const usual[] = {"1", "2", "7", "33", "127", "1009"};
    double largest = 33;
    parse_real(param->default_value, &largest);
    struct strings values = {0};
    for (size_t i = 0; i < COUNT_OF(usual); i++) {
        const double value = strtod(usual[i], NULL);
        if (value >= param->min && value <= fmin(param->max, largest))
            strings_add(&values, usual[i]);
    }
    return values;
}

static struct strings values_to_try(const struct param_info *param)
{
    if (*param->check_values)
        return split_list(param->check_values, false);
    struct strings values = {0};
    for (size_t i = 0; i < param->choices.count; i++)
        strings_add(&values, param->choices.items[i]);
    return param->type == PERFLAB_INT && !param->tunable ? awkward_integers(param) : values;
}

static void write_list(FILE *to, const char *key, const struct strings *values)
{
    char *joined = strings_join(values, ", ");
    fprintf(to, "%s = %s\n", key, joined);
    free(joined);
}

/* Sizes go through their lists together, each `stagger` places ahead of the one before, so that
 * the count of cases stays small. Choices are tried in every combination. */
static void write_experiment(struct writer *writer, size_t row, size_t stagger)
{
    fprintf(writer->to, "[experiment check-%zu]\n", ++writer->experiments);
    for (size_t p = 0; p < writer->plugin->param_count; p++) {
        const struct param_info *param = &writer->plugin->params[p];
        const struct strings *values = &writer->values[p];
        if (param->tunable || values->count == 0)
            continue;
        if (param->type == PERFLAB_CHOICE) {
            write_list(writer->to, param->name, values);
        } else {
            fprintf(writer->to, "%s = %s\n", param->name, values->items[row % values->count]);
            row += stagger;
        }
    }
}

static void write_experiments(struct writer *writer)
{
    const struct plugin_info *plugin = writer->plugin;
    size_t rows = 1;
    size_t sizes = 0;
    for (size_t p = 0; p < plugin->param_count; p++) {
        if (plugin->params[p].tunable || plugin->params[p].type == PERFLAB_CHOICE)
            continue;
        rows = writer->values[p].count > rows ? writer->values[p].count : rows;
        sizes += writer->values[p].count > 1;
    }
    for (size_t stagger = 0; stagger < (sizes > 1 ? 2 : 1); stagger++)
        for (size_t row = 0; row < rows; row++)
            write_experiment(writer, row, stagger);
    for (size_t p = 0; p < plugin->param_count; p++) {
        if (!plugin->params[p].tunable || writer->values[p].count == 0)
            continue;
        write_experiment(writer, rows / 2, 1);
        write_list(writer->to, plugin->params[p].name, &writer->values[p]);
        struct strings users = {0};
        for (size_t v = 0; v < plugin->variant_count; v++)
            if (plugin->variants[v].uses[p])
                strings_add(&users, plugin->variants[v].name);
        if (strings_find(&writer->fixed, "variants") < 0)
            write_list(writer->to, "variants", &users);
        strings_free(&users);
    }
}

static char *check_text(const struct plugin_info *plugin, const struct strings *settings)
{
    char *text = NULL;
    size_t size = 0;
    struct writer writer = {.to = open_memstream(&text, &size),
                            .plugin = plugin,
                            .values = allocate_zeroed(plugin->param_count, sizeof(struct strings))};
    for (size_t i = 0; i < settings->count; i++) {
        char *key = trimmed_copy(settings->items[i], strcspn(settings->items[i], "="));
        strings_add(&writer.fixed, key);
        free(key);
    }
    for (size_t p = 0; p < plugin->param_count; p++)
        if (strings_find_any_case(&writer.fixed, plugin->params[p].name) < 0)
            writer.values[p] = values_to_try(&plugin->params[p]);
    fprintf(writer.to, "[run]\nplugin = %s\ntimeout = 20s\nmax-memory = 2Gi\n", plugin->name);
    write_experiments(&writer);
    fclose(writer.to);
    for (size_t p = 0; p < plugin->param_count; p++)
        strings_free(&writer.values[p]);
    free(writer.values);
    strings_free(&writer.fixed);
    return text;
}

struct plan *plan_for_check(const struct plugin_info *plugin, const struct plan_request *request)
{
    struct strings overrides = {0};
    for (size_t i = 0; i < request->overrides->count; i++) {
        strings_format(&overrides, "run.%s", request->overrides->items[i]);
    }
    char *text = check_text(plugin, request->overrides);
    struct plan_request ours = *request;
    ours.path = "the plugin's check_values";
    ours.overrides = &overrides;
    struct diagnostics diagnostics = {0};
    struct plan *plan = plan_parse(text, strlen(text), &ours, &diagnostics);
    plan = plan_if_sound(plan, &diagnostics);
    free(text);
    strings_free(&overrides);
    return plan;
}
