/* Planning edits the document until it says exactly what the plan holds: defaults and options
 * written into each experiment, names as the plugins spell them. That text is config.ini. */
#include "plan/plan.h"

#include "ini/bounds.h"
#include "ini/core_keys.h"
#include "ini/expression.h"
#include "plan/design.h"
#include "plan/filters.h"
#include "plan/overrides.h"
#include "plan/spec_cases.h"
#include "plan/spec_files.h"
#include "plan/workloads.h"
#include "util/memory.h"
#include "util/scan.h"

#include <errno.h>
#include <stdlib.h>

struct plan_storage {
    union value **values; /* a block for each experiment */
    size_t count;
    char *config_text;
    struct workloads *workloads;
};

static const struct plugin_info *plugin_of(const struct planner *planner,
                                           const struct section *section)
{
    const struct plugin_source *source = &planner->request->plugins;
    const struct entry *entry = effective_entry(planner->document, section, "plugin");
    if (!entry || !*entry->value) {
        diagnose(planner->diagnostics, entry ? entry->place : section->place, "plugin",
                 "[experiment %s] needs one; name a [workload] of this file, or a plugin from "
                 "`perflab list`",
                 section->name);
        return NULL;
    }
    const struct plugin_info *plugin = find_plugin(source, entry->value);
    if (!plugin)
        diagnose_unknown(planner->diagnostics, entry->place, entry->key, "workload", entry->value,
                         source->names);
    else if (*plugin->problem && *plugin->path)
        diagnose(planner->diagnostics, entry->place, entry->key, "%s cannot be used: %s",
                 plugin->path, plugin->problem);
    return plugin && !*plugin->problem ? plugin : NULL;
}

/* A default is for the plugins that have the key, and is a slip if none has. */
static void check_default(const struct document *document, const struct plugin_source *source,
                          const struct entry *entry, struct diagnostics *diagnostics)
{
    struct strings known = {0}, seen = {0};
    bool taken = core_key(entry->key);
    for (size_t i = 0; !taken && i < document->experiment_count; i++) {
        const struct entry *name = effective_entry(document, &document->experiments[i], "plugin");
        if (name && strings_find(&seen, name->value) >= 0)
            continue;
        const struct plugin_info *plugin = name ? find_plugin(source, name->value) : NULL;
        taken = !plugin || *plugin->problem || plugin_takes(plugin, entry->key);
        if (taken)
            break;
        strings_add(&seen, name->value);
        for (size_t slot = 0; slot < slot_count(plugin); slot++)
            if (strings_find_any_case(&known, slot_info(plugin, slot)->name) < 0)
                strings_add(&known, param_label(slot_info(plugin, slot)));
    }
    add_core_keys(&known);
    if (!taken && document->experiment_count)
        diagnose_unknown(diagnostics, entry->place, entry->key, "key", entry->key, &known);
    strings_free(&seen);
    strings_free(&known);
}

static void plan_experiment(struct planner *planner, size_t index)
{
    struct section *section = &planner->document->experiments[index];
    struct experiment *experiment = &planner->plan->experiments[index];
    const size_t before = planner->diagnostics->raised;
    experiment->plugin = plugin_of(planner, section);
    flatten(planner->document, section, experiment->plugin, planner->diagnostics);
    const bool flat = planner->diagnostics->raised == before;
    experiment->name = section->name;
    experiment->plan = planner->plan;
    experiment->settings = read_settings(section, planner->diagnostics);
    if (!experiment->plugin)
        return;
    section_set(section, "plugin", experiment->plugin->name);
    if (planner->request->quick)
        make_quick(&experiment->settings, section);
    struct design design = {.experiment = experiment, .section = section};
    if (design_read(planner, &design) && flat) {
        struct plan_storage *storage = planner->plan->storage;
        union value *values = expand(planner, &design);
        *APPEND(storage->values, storage->count) = values;
        check_spec_cases(planner->plan, experiment, planner->diagnostics);
        add_spec_inputs(planner->plan, experiment);
    }
    /* config.ini lists the files that a pattern matched, and must treat them alike. */
    if (design.has_pattern && !section_find(section, SKIP_REFUSED_KEY)) {
        experiment->settings.skips_refused = true;
        section_set(section, SKIP_REFUSED_KEY, "yes");
    }
    design_free(&design);
}

/* The experiments now hold the defaults themselves. */
static void keep_only_title(struct section *run)
{
    const struct entry *title = section_find(run, "title");
    struct section kept = {.place = run->place};
    if (title)
        *APPEND(kept.entries, kept.entry_count) = (struct entry){
            copy_text(title->key), copy_text(title->value), title->place, title->quoted};
    section_free(run);
    *run = kept;
}

static struct plan *plan_document(struct document *document, const struct plan_request *request,
                                  struct diagnostics *diagnostics)
{
    struct plan *plan = allocate_zeroed(1, sizeof *plan);
    plan->storage = allocate_zeroed(1, sizeof *plan->storage);
    plan->experiments = allocate_zeroed(document->experiment_count, sizeof *plan->experiments);
    plan->experiment_count = document->experiment_count;
    struct planner planner = {.plan = plan,
                              .document = document,
                              .request = request,
                              .folder = folder_of(request->path),
                              .value_room = MAX_VALUES,
                              .combination_room = MAX_COMBINATIONS,
                              .probe_room = MAX_COMBINATIONS,
                              .diagnostics = diagnostics};
    for (size_t i = 0; i < plan->experiment_count; i++)
        plan_experiment(&planner, i);
    for (size_t i = 0; i < plan->experiment_count; i++)
        check_baseline(&planner, i);
    keep_only_title(&document->run);
    free(planner.folder);
    return plan;
}

static void refuse_written_size(const struct document *document, struct diagnostics *diagnostics)
{
    diagnose(diagnostics, document->place, NULL,
             "with its defaults written into every experiment and its paths made absolute, the "
             "file is larger than the limit of %d MiB",
             MAX_FILE_BYTES >> 20);
}

static bool defaults_fit(const struct document *document)
{
    size_t size = 0;
    for (size_t i = 0; i < document->run.entry_count; i++) {
        const struct entry *entry = &document->run.entries[i];
        size += text_equal(entry->key, "title") ? 0 : strlen(entry->key) + strlen(entry->value);
    }
    return size * document->experiment_count <= MAX_FILE_BYTES;
}

/* False if planning cannot go on. */
static bool apply_request(struct document *document, const struct plan_request *request,
                          struct diagnostics *diagnostics)
{
    for (size_t i = 0; request->overrides && i < request->overrides->count; i++)
        add_override(document, request->overrides->items[i], diagnostics);
    if (!defaults_fit(document)) {
        refuse_written_size(document, diagnostics);
        return false;
    }
    for (size_t i = 0; i < document->run.entry_count; i++)
        check_default(document, &request->plugins, &document->run.entries[i], diagnostics);
    if (!document->experiment_count)
        diagnose(diagnostics, document->place, NULL,
                 "has no experiment; one starts with a line such as [experiment sizes]");
    if (request->only && request->only->count)
        select_experiments(document, request->only, diagnostics);
    return true;
}

/* The whole file is planned first, so that it is right or wrong on every machine alike. */
static struct plan *narrow_to_device(struct plan *whole, struct document *document,
                                     const struct plan_request *request,
                                     struct diagnostics *diagnostics)
{
    select_device(document, whole, request->gpu_only);
    plan_free(whole);
    if (!document->experiment_count)
        diagnose(diagnostics, document->place, NULL,
                 "has no %s case, so this --device runs nothing",
                 request->gpu_only ? "GPU" : "CPU");
    return plan_document(document, request, diagnostics);
}

static void finish(struct plan *plan, struct document *document, struct diagnostics *diagnostics)
{
    plan->outline = outline_of(document, diagnostics);
    plan->storage->config_text = document_text(document);
    if (strlen(plan->storage->config_text) > MAX_FILE_BYTES)
        refuse_written_size(document, diagnostics);
    for (size_t i = 0; i < plan->input_count; i++) {
        struct input_file *input = &plan->inputs[i];
        input->stamp = file_stamp(input->path);
        if (!digest_file(input->path, &input->digest))
            diagnose(diagnostics, input->place, input->param, "cannot read %s: %s", input->path,
                     strerror(errno));
    }
}

struct plan *plan_parse(const char *text, size_t size, const struct plan_request *request,
                        struct diagnostics *diagnostics)
{
    const size_t before = diagnostics->raised;
    struct document *document = document_parse(text, size, request->path, diagnostics);
    if (!document)
        return NULL;
    const size_t written = document->experiment_count;
    struct workloads *workloads = workloads_read(document, request, diagnostics);
    struct plan_request widened = *request;
    widened.plugins = workloads_source(workloads);
    struct plan *plan = apply_request(document, &widened, diagnostics)
                            ? plan_document(document, &widened, diagnostics)
                            : NULL;
    if (plan && diagnostics->raised == before && (request->cpu_only || request->gpu_only))
        plan = narrow_to_device(plan, document, &widened, diagnostics);
    if (plan) {
        plan->storage->workloads = workloads;
        plan->lacks_experiments = document->experiment_count < written;
    } else {
        workloads_free(workloads);
    }
    if (plan && diagnostics->raised == before)
        finish(plan, document, diagnostics);
    else
        document_free(document);
    if (diagnostics->raised == before)
        return plan;
    plan_free(plan);
    return NULL;
}

struct plan *plan_read(const struct plan_request *request, struct diagnostics *diagnostics)
{
    size_t size = 0;
    char *bytes = document_load(request->path, &size, diagnostics);
    struct plan *plan = bytes ? plan_parse(bytes, size, request, diagnostics) : NULL;
    free(bytes);
    return plan;
}

char *plan_config_text(const struct plan *plan)
{
    return copy_text(plan->storage->config_text);
}

void plan_free(struct plan *plan)
{
    if (!plan)
        return;
    for (size_t i = 0; i < plan->experiment_count; i++) {
        struct experiment *experiment = &plan->experiments[i];
        for (size_t t = 0; t < experiment->tuning_count; t++)
            free(experiment->tuning[t].values);
        free(experiment->tuning);
        free(experiment->variants);
        free(experiment->is_set);
        expression_free(experiment->where);
    }
    for (size_t i = 0; i < plan->input_count; i++) {
        free(plan->inputs[i].path);
        free(plan->inputs[i].refusal);
    }
    for (size_t i = 0; i < plan->storage->count; i++)
        free(plan->storage->values[i]);
    free(plan->storage->values);
    free(plan->storage->config_text);
    workloads_free(plan->storage->workloads);
    free(plan->storage);
    outline_free(plan->outline);
    free(plan->inputs);
    free(plan->cases);
    free(plan->experiments);
    free(plan);
}

const struct input_file *plan_input(const struct plan *plan, const struct plan_case *one,
                                    size_t param)
{
    if (one->experiment->plugin->params[param].type != PERFLAB_PATH)
        return NULL;
    for (size_t i = 0; i < plan->input_count; i++)
        if (text_equal(plan->inputs[i].path, one->values[param].text))
            return &plan->inputs[i];
    return NULL;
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
    bool unchanged = !*plugin->path || is_unchanged(plugin->path, plugin->stamp, &plugin->digest);
    for (size_t i = 0; unchanged && i < plan->input_count; i++) {
        const struct input_file *input = &plan->inputs[i];
        unchanged = input->param || input->plugin != plugin ||
                    is_unchanged(input->path, input->stamp, &input->digest);
    }
    for (size_t p = 0; unchanged && p < plugin->param_count; p++) {
        const struct input_file *input = plan_input(plan, one, p);
        unchanged = !input || is_unchanged(input->path, input->stamp, &input->digest);
    }
    return unchanged;
}
