#include "cli/planning.h"

#include "chart/check.h"
#include "supervisor/worker_process.h"
#include "util/json.h"

#define READING_TIMEOUT_SECONDS 600.0

static void check_inputs(const struct plan *plan, struct diagnostics *diagnostics)
{
    struct worker worker = {0};
    for (size_t i = 0; i < plan->input_count; i++) {
        const struct input_file *input = &plan->inputs[i];
        json_t *request = json_pack("{ss ss}", "param", input->param, "path", input->path);
        json_t *reply = request ? worker_ask(&worker, input->plugin->path, "check_file", request,
                                             READING_TIMEOUT_SECONDS)
                                : reply_new("error", "its path is not valid UTF-8");
        if (reply_failed(reply))
            diagnose(diagnostics, input->place, input->param, "%s: %s", input->path,
                     get_text(reply, "message"));
        json_decref(reply);
        json_decref(request);
    }
    worker_stop(&worker);
}

struct plan *plan_if_sound(struct plan *plan, struct diagnostics *diagnostics)
{
    if (plan) {
        chart_check_plan(plan, diagnostics);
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

static bool is_unchanged(const char *path, uint64_t stamp, const struct digest *digest)
{
    struct digest now;
    if (file_stamp(path) == stamp || (digest_file(path, &now) && text_equal(now.hex, digest->hex)))
        return true;
    complain("%s has changed since the start, and results of two versions must not be mixed", path);
    return false;
}

bool plan_files_unchanged(const struct plan *plan, const struct plan_case *one)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    bool unchanged = is_unchanged(plugin->path, plugin->stamp, &plugin->digest);
    for (size_t p = 0; unchanged && p < plugin->param_count; p++) {
        const struct input_file *input = plan_input(plan, one, p);
        unchanged = !input || is_unchanged(input->path, input->stamp, &input->digest);
    }
    return unchanged;
}
