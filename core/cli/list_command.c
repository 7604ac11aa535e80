/* `list`: the plugins on the search path, or one plugin's tables. */
#include "cli/command.h"
#include "cli/paragraph.h"
#include "supervisor/case_json.h"
#include "supervisor/catalog.h"
#include "supervisor/worker_process.h"
#include "util/memory.h"
#include "util/strbuf.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define DECLARE_TIMEOUT_SECONDS 5.0

enum {
    SUMMARY_COLUMN = 21,
    HELP_COLUMN = 19
};

static void list_plugins(struct plugin_source source)
{
    for (size_t i = 0; i < source.names->count; i++) {
        const struct plugin_info *plugin = source.find(source.context, source.names->items[i]);
        if (*plugin->problem)
            print_item(stdout, 0, plugin->name, SUMMARY_COLUMN, "unusable: %s (%s)",
                       plugin->problem, plugin->path);
        else
            print_item(stdout, 0, plugin->name, SUMMARY_COLUMN, "%s", plugin->summary);
    }
    if (source.names->count == 0)
        complain(
            "no plugins were found; name their folder with --plugin-dir or PERFLAB_PLUGIN_PATH");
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
        tunables ? "\ntunables (set with KEY = VALUE, or search with tune.KEY = VALUES):"
                 : "\nparameters:";
    for (size_t p = 0; p < plugin->param_count; p++) {
        const struct param_info *param = &plugin->params[p];
        if (param->tunable != tunables)
            continue;
        if (heading)
            puts(heading);
        heading = NULL;
        char *allowed = allowed_values(param);
        print_item(stdout, 2, param->name, HELP_COLUMN, "%s", param->help);
        print_paragraph(stdout, HELP_COLUMN, "(%s; default %s)", allowed,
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
        print_item(stdout, 2, variant->name, HELP_COLUMN, "%s", variant->help);
        if (variant->backend != PERFLAB_CUDA)
            print_paragraph(stdout, HELP_COLUMN, "(for %s)", backend_info(variant->backend)->name);
        if (own.count)
            print_paragraph(stdout, HELP_COLUMN, "(uses %s)", uses);
        if (*variant->unavailable)
            print_paragraph(stdout, HELP_COLUMN, "(unavailable: %s)", variant->unavailable);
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
    if (reply) {
        putchar('\n');
        print_paragraph(
            stdout, 0,
            "buffers that a [variant] section can use (with the default parameters%s%s):",
            where ? ", except" : "", where ? where + strcspn(where, " ") : "");
    }
    struct buffer_info buffer;
    for (size_t i = 0; reply_buffer(reply, i, &buffer); i++)
        print_item(stdout, 2, buffer.name, HELP_COLUMN, "%s[%.0f] %s%s%s", buffer.type,
                   buffer.count, buffer.role, buffer.shape ? "; in statements: " : "",
                   buffer.shape ? buffer.shape : "");
    if (reply && !reply_is_ok(reply))
        print_paragraph(stdout, 2, "(unknown: %s)", reply_message(reply));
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
        print_paragraph(stdout, 0, "%s: %s", plugin->name, plugin->summary);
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
    .details = "perflab looks for plugins in --plugin-dir, PERFLAB_PLUGIN_PATH and the installed "
               "folder. To list the cases of an INI file, use perflab run FILE --dry-run.",
    .most_operands = 1,
    .options = (const struct command_option[]){PLUGIN_DIR_OPTION, {0}},
    .run = list,
};
