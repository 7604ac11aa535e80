/* `list`: the plugins on the search path, or one plugin's tables. */
#include "cli/command.h"
#include "supervisor/case_json.h"
#include "supervisor/catalog.h"
#include "supervisor/worker_process.h"
#include "util/memory.h"
#include "util/strbuf.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DECLARE_TIMEOUT_SECONDS 5.0

static void list_plugins(struct plugin_source source)
{
    for (size_t i = 0; i < source.names->count; i++) {
        const struct plugin_info *plugin = source.find(source.context, source.names->items[i]);
        char *line = *plugin->problem ? format_text("%-20s unusable: %s (%s)", plugin->name,
                                                    plugin->problem, plugin->path)
                                      : format_text("%-20s %s", plugin->name, plugin->summary);
        char *clean = clean_text(line);
        puts(clean);
        free(clean);
        free(line);
    }
    if (source.names->count == 0)
        complain("no plugins were found; --plugin-dir or PERFLAB_PLUGIN_PATH says where to look");
}

static char *allowed_values(const struct param_info *param)
{
    const char *type = param->type == PERFLAB_INT ? "integer" : "number";
    if (param->type == PERFLAB_CHOICE)
        return strings_join(&param->choices, " | ");
    if (param->type == PERFLAB_PATH)
        return copy_text("file");
    if (isfinite(param->min) && isfinite(param->max))
        return format_text("%s, %.15g to %.15g", type, param->min, param->max);
    if (isfinite(param->min))
        return format_text("%s, from %.15g", type, param->min);
    return isfinite(param->max) ? format_text("%s, up to %.15g", type, param->max)
                                : copy_text(type);
}

static void list_params(const struct plugin_info *plugin, bool tunables)
{
    const char *heading =
        tunables ? "\ntunables (set, or searched with tune.KEY):" : "\nparameters:";
    for (size_t p = 0; p < plugin->param_count; p++) {
        const struct param_info *param = &plugin->params[p];
        if (param->tunable != tunables)
            continue;
        if (heading)
            puts(heading);
        heading = NULL;
        char *allowed = allowed_values(param);
        printf("  %-16s %s\n  %-16s (%s; default %s)\n", param->name, param->help, "", allowed,
               *param->default_value ? param->default_value : "none");
        free(allowed);
    }
}

/* Those that are not common to all variants. */
static struct strings own_params(const struct plugin_info *plugin,
                                 const struct variant_info *variant)
{
    struct strings own = {0};
    for (size_t p = 0; p < plugin->param_count; p++) {
        bool common = true;
        for (size_t v = 0; v < plugin->variant_count; v++)
            common &= plugin->variants[v].uses[p];
        if (variant->uses[p] && !common)
            strings_add(&own, plugin->params[p].name);
    }
    return own;
}

static void list_variants(const struct plugin_info *plugin)
{
    puts("\nvariants:");
    for (size_t v = 0; v < plugin->variant_count; v++) {
        const struct variant_info *variant = &plugin->variants[v];
        struct strings own = own_params(plugin, variant);
        char *uses = strings_join(&own, ", ");
        printf("  %-16s %s\n", variant->name, variant->help);
        if (variant->backend != PERFLAB_CUDA)
            printf("  %-16s (for %s)\n", "", backend_info(variant->backend)->name);
        if (own.count)
            printf("  %-16s (uses %s)\n", "", uses);
        if (*variant->unavailable)
            printf("  %-16s (unavailable: %s)\n", "", variant->unavailable);
        free(uses);
        strings_free(&own);
    }
}

/* One experiment with every default, and then one for each other choice. NULL if there is none. */
static struct plan *plan_default_cases(struct catalog *catalog, const struct plugin_info *plugin)
{
    struct strbuf text = {0};
    strbuf_format(&text, "[run]\nplugin = %s\n[experiment defaults]\n", plugin->name);
    for (size_t p = 0; p < plugin->param_count; p++)
        for (size_t i = 0; !plugin->params[p].tunable && i < plugin->params[p].choices.count; i++)
            strbuf_format(&text, "[experiment other-%zu-%zu]\n%s = %s\n", p, i,
                          plugin->params[p].name, plugin->params[p].choices.items[i]);
    const struct plan_request request = {.path = "list", .plugins = catalog_source(catalog)};
    struct diagnostics ignored = {0};
    struct plan *plan = plan_parse(strbuf_text(&text), text.length, &request, &ignored);
    free(diagnostics_take(&ignored));
    strbuf_free(&text);
    return plan;
}

/* They are known only once setup has run, and it may decline its own defaults. */
static void list_buffers(struct catalog *catalog, const struct plugin_info *plugin)
{
    struct plan *plan = plan_default_cases(catalog, plugin);
    struct worker worker = {0};
    json_t *reply = NULL;
    char *where = NULL;
    fflush(stdout);
    for (size_t i = 0;
         plan && i < plan->experiment_count && (!i || reply_status(reply) == STATUS_SKIPPED); i++) {
        const struct plan_case *one = &plan->cases[plan->experiments[i].first_case];
        struct request request = case_request(REQUEST_DECLARE, &(struct host){0}, one, one->values);
        json_decref(reply);
        free(where);
        reply = worker_ask(&worker, plugin, &request, DECLARE_TIMEOUT_SECONDS);
        where = i ? case_text(one) : NULL;
        case_request_free(&request);
    }
    if (reply)
        printf("\nbuffers (for a [variant] section's call; sizes at the defaults%s%s):\n",
               where ? ", but" : "", where ? where + strcspn(where, " ") : "");
    struct buffer_info buffer;
    for (size_t i = 0; reply_buffer(reply, i, &buffer); i++)
        printf("  %-16s %s[%.0f] %s%s%s\n", buffer.name, buffer.type, buffer.count, buffer.role,
               buffer.shape ? "; statements see " : "", buffer.shape ? buffer.shape : "");
    if (reply && !reply_is_ok(reply))
        printf("  (unknown: %s)\n", reply_message(reply));
    json_decref(reply);
    free(where);
    worker_stop(&worker);
    plan_free(plan);
}

static enum exit_status list(const struct arguments *arguments)
{
    struct catalog *catalog = catalog_open(option_values(arguments, "plugin-dir"));
    if (!catalog)
        return EXIT_BAD_INPUT;
    const struct plugin_info *plugin = NULL;
    if (arguments->operands.count == 0) {
        list_plugins(catalog_source(catalog));
    } else if ((plugin = catalog_demand(catalog, arguments->operands.items[0]))) {
        printf("%s: %s\n", plugin->name, plugin->summary);
        list_params(plugin, false);
        list_params(plugin, true);
        list_variants(plugin);
        list_buffers(catalog, plugin);
    }
    catalog_close(catalog);
    return plugin || arguments->operands.count == 0 ? EXIT_FINE : EXIT_BAD_INPUT;
}

const struct command list_command = {
    .name = "list",
    .operands = "[PLUGIN]",
    .summary = "List the plugins, or one plugin's parameters, variants and buffers",
    .details =
        "Plugins are looked for in --plugin-dir, PERFLAB_PLUGIN_PATH and the installed folder.",
    .most_operands = 1,
    .options = (const struct command_option[]){PLUGIN_DIR_OPTION, {0}},
    .run = list,
};
