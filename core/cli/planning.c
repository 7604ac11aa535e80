#include "cli/planning.h"

#include "chart/check.h"
#include "chart/style.h"
#include "supervisor/worker_process.h"
#include "util/scan.h"

#define READING_TIMEOUT_SECONDS 600.0

static struct vocabulary vocabulary_of(const struct plan *plan, const struct chart_spec *spec)
{
    struct vocabulary known = {0};
    vocabulary_add_experiments(&known, plan->outline);
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct plugin_info *plugin = plan->experiments[i].plugin;
        if (!spec_takes_experiment(spec, plan->experiments[i].name))
            continue;
        for (size_t j = 0; j < plugin->variant_count; j++)
            add_once(&known.variants, plugin->variants[j].name);
        for (size_t j = 0; j < plugin->param_count; j++)
            add_once(&known.keys, plugin->params[j].name);
        vocabulary_add_core_keys(&known);
    }
    return known;
}

static void check_chosen_styles(struct diagnostics *diagnostics)
{
    struct names layers = chosen_styles(NULL);
    struct style style = {0};
    if (layers.count && !style_load(&style, &layers))
        diagnose(diagnostics, (struct place){"PERFLAB_STYLE", 0}, NULL, "no chart could be drawn");
    style_free(&style);
    names_free(&layers);
}

/* Finds the mistakes in the [plot] sections before anything is measured. */
static void check_charts(const struct plan *plan, struct diagnostics *diagnostics)
{
    check_chosen_styles(diagnostics);
    for (size_t i = 0; i < plan->outline->plot_count; i++) {
        struct chart_spec spec =
            spec_read(&plan->outline->plots[i], &(struct names){0}, diagnostics);
        struct vocabulary known = vocabulary_of(plan, &spec);
        spec_check_names(&spec, &known, diagnostics);
        vocabulary_free(&known);
        spec_free(&spec);
    }
}

static void check_inputs(const struct plan *plan, struct diagnostics *diagnostics)
{
    struct worker worker = {0};
    for (size_t i = 0; i < plan->input_count; i++) {
        const struct input_file *input = &plan->inputs[i];
        const struct request request = {ASK_CHECK_FILE, .file = {input->param, input->path}};
        json_t *reply = worker_ask(&worker, input->plugin->path, &request, READING_TIMEOUT_SECONDS);
        if (reply_failed(reply))
            diagnose(diagnostics, input->place, input->param, "%s: %s", input->path,
                     reply_message(reply));
        json_decref(reply);
    }
    worker_stop(&worker);
}

struct plan *plan_if_sound(struct plan *plan, struct diagnostics *diagnostics)
{
    if (plan) {
        check_charts(plan, diagnostics);
        check_inputs(plan, diagnostics);
    }
    if (!diagnostics_report(diagnostics))
        return plan;
    plan_free(plan);
    return NULL;
}

struct plan *plan_for_command(const char *file, const struct arguments *arguments,
                              struct catalog *catalog, struct device_choice device)
{
    const struct plan_request request = {.path = file,
                                         .plugins = catalog_source(catalog),
                                         .only = option_values(arguments, "only"),
                                         .overrides = option_values(arguments, "set"),
                                         .quick = option_value(arguments, "quick"),
                                         .cpu_only = device.cpu_only,
                                         .gpu_only = device.gpu_only};
    struct diagnostics diagnostics = {0};
    return plan_if_sound(plan_read(&request, &diagnostics), &diagnostics);
}
