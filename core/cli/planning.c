#include "cli/planning.h"

#include "chart/layout/style.h"
#include "chart/sections.h"
#include "query/check.h"
#include "supervisor/case_json.h"
#include "supervisor/worker_process.h"
#include "table/spec.h"
#include "tuner/tuner.h"
#include "util/scan.h"

#define READING_TIMEOUT_SECONDS 600.0

enum {
    MOST_TRIES = 8
};

static void check_against_plan(const struct query *query, const struct plan *plan,
                               struct diagnostics *diagnostics)
{
    struct tally experiments = {0};
    tally_experiments(&experiments, plan->outline);
    struct vocabulary known = {.experiments = &experiments.names,
                               .is_partial = plan->lacks_experiments};
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct plugin_info *plugin = plan->experiments[i].plugin;
        if (!query_takes_experiment(query, plan->experiments[i].name))
            continue;
        for (size_t j = 0; j < plugin->variant_count; j++)
            add_once(&known.variants, plugin->variants[j].name);
        for (size_t j = 0; j < plugin->param_count; j++)
            add_once(&known.keys, plugin->params[j].name);
        vocabulary_add_core_keys(&known);
    }
    query_check_names(query, &known, diagnostics);
    vocabulary_free(&known);
    tally_free(&experiments);
}

static void check_chosen_styles(struct diagnostics *diagnostics)
{
    struct strings layers = chosen_styles(NULL);
    struct style style = {0};
    if (layers.count && !style_load(&style, &layers))
        diagnose(diagnostics, (struct place){"PERFLAB_STYLE", 0}, NULL, "no chart could be drawn");
    style_free(&style);
    strings_free(&layers);
}

/* Finds the mistakes in the [plot], [figure] and [table] sections before anything is measured. */
static void check_charts(const struct plan *plan, struct diagnostics *diagnostics)
{
    check_chosen_styles(diagnostics);
    const struct outline *file = plan->outline;
    const struct strings no_metrics = {0};
    for (size_t i = 0; i < file->figure_count; i++) {
        struct chart_spec spec = figure_spec_read(&file->figures[i], file, diagnostics);
        spec_free(&spec);
    }
    for (size_t i = 0; i < file->plot_count; i++) {
        struct chart_spec spec = plot_spec_read(&file->plots[i], &no_metrics, diagnostics);
        check_against_plan(&spec.query, plan, diagnostics);
        spec_free(&spec);
    }
    for (size_t i = 0; i < file->table_count; i++) {
        struct table_spec spec = table_spec_read(&file->tables[i], &no_metrics, diagnostics);
        check_against_plan(&spec.query, plan, diagnostics);
        query_free(&spec.query);
    }
}

static bool may_be_skipped(const struct plan *plan, const struct input_file *input)
{
    bool is_needed = false, has_suite = false;
    for (size_t i = 0; i < plan->experiment_count; i++)
        has_suite |= plan->experiments[i].plugin == input->plugin &&
                     plan->experiments[i].settings.skips_refused;
    for (size_t i = 0; i < plan->case_count && !is_needed; i++)
        is_needed = case_reads(&plan->cases[i], input) &&
                    !plan->cases[i].experiment->settings.skips_refused;
    return has_suite && !is_needed;
}

static void check_inputs(struct plan *plan, struct diagnostics *diagnostics)
{
    struct worker worker = {0};
    for (size_t i = 0; i < plan->input_count; i++) {
        struct input_file *input = &plan->inputs[i];
        if (!input->param)
            continue;
        const struct request request = {REQUEST_CHECK_FILE, .file = {input->param, input->path}};
        json_t *reply = worker_ask(&worker, input->plugin, &request, READING_TIMEOUT_SECONDS);
        if (reply_status(reply) == STATUS_ERROR && may_be_skipped(plan, input))
            input->refusal = format_text("%s: %s", basename(input->path), reply_message(reply));
        else if (reply_failed(reply))
            diagnose(diagnostics, input->place, input->param, "%s: %s", input->path,
                     reply_message(reply));
        json_decref(reply);
    }
    worker_stop(&worker);
}

/* Only a plugin's setup can tell which buffers and derived values there are. A case that it
 * refuses tells nothing, so the variant's next one is tried. */
static bool vet_names(const struct plan *plan, const struct experiment *experiment,
                      const struct variant_info *variant, struct worker *worker)
{
    const struct plan_case *one = plan->cases + experiment->first_case;
    bool is_known = false, is_sound = true;
    for (size_t i = 0, tries = 0; i < experiment->case_count && !is_known && tries < MOST_TRIES;
         i++, one++) {
        if (one->variant != variant)
            continue;
        tries++;
        union value *values = tuner_some_configuration(one);
        struct request request = case_request(REQUEST_DECLARE, &(struct host){0}, one, values);
        json_t *reply =
            worker_ask(worker, experiment->plugin, &request, experiment->settings.timeout);
        is_known = !reply_ended_in_setup(reply);
        is_sound = !is_known || reply_status(reply) != STATUS_ERROR;
        if (!is_sound)
            complain("%s", reply_message(reply));
        json_decref(reply);
        case_request_free(&request);
        free(values);
    }
    return is_sound;
}

static bool names_are_sound(const struct plan *plan)
{
    struct worker worker = {0};
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < plan->experiment_count; i++) {
        const struct experiment *experiment = &plan->experiments[i];
        for (size_t v = 0; v < experiment->variant_count; v++) {
            const struct variant_info *variant =
                &experiment->plugin->variants[experiment->variants[v]];
            if (variant->names_plugins_data)
                is_sound &= vet_names(plan, experiment, variant, &worker);
        }
    }
    worker_stop(&worker);
    return is_sound;
}

struct plan *plan_if_sound(struct plan *plan, struct diagnostics *diagnostics)
{
    if (plan) {
        check_charts(plan, diagnostics);
        check_inputs(plan, diagnostics);
    }
    if (!diagnostics_report(diagnostics) && plan && names_are_sound(plan))
        return plan;
    plan_free(plan);
    return NULL;
}

struct plan *plan_for_command(const char *file, const char *text, const struct arguments *arguments,
                              struct catalog *catalog, struct device_choice device,
                              const struct live_folders *live)
{
    const struct plan_request request = {.path = file,
                                         .plugins = catalog_source(catalog),
                                         .only = option_values(arguments, "only"),
                                         .overrides = option_values(arguments, "set"),
                                         .quick = option_value(arguments, "quick"),
                                         .cpu_only = device.cpu_only,
                                         .gpu_only = device.gpu_only,
                                         .live = live};
    struct diagnostics diagnostics = {0};
    return plan_if_sound(text ? plan_parse(text, strlen(text), &request, &diagnostics)
                              : plan_read(&request, &diagnostics),
                         &diagnostics);
}
