#include "supervisor/case_json.h"

#include "plan/values.h"
#include "supervisor/machine.h"
#include "util/json.h"

enum {
    /* Goes up with any change that moves the times of correct kernels, or what is suspect. */
    MEASURING_METHOD = 3
};

static json_t *value_json(const struct param_info *param, union value value)
{
    if (param->type == PERFLAB_INT)
        return json_integer(value.integer);
    if (param->type == PERFLAB_REAL)
        return json_real(value.real);
    /* A path must reach the plugin unchanged, if it can. */
    json_t *exact = json_string(value.text);
    return exact ? exact : json_clean_string(value.text);
}

static json_t *values_json(const struct plan_case *one, const union value *values, bool tunables,
                           bool for_record)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    json_t *object = json_object();
    for (size_t p = 0; p < plugin->param_count; p++)
        if (plugin->params[p].tunable == tunables && (!for_record || one->variant->uses[p]))
            json_object_set_new(object, for_record ? plugin->params[p].name : plugin->params[p].key,
                                value_json(&plugin->params[p], values[p]));
    return object;
}

json_t *case_tuning(const struct plan_case *one, const union value *values)
{
    return values_json(one, values, true, true);
}

struct request case_request(enum request_kind kind, const struct host *host,
                            const struct plan_case *one, const union value *values)
{
    const struct settings *settings = &one->experiment->settings;
    const struct case_request request = {
        .variant = one->variant->name,
        .params = values_json(one, values, false, false),
        .tuning = values_json(one, values, true, false),
        .seed = settings->seed,
        .max_memory = settings->max_memory,
        .gpu = {host->has_gpu ? (int)host->gpu.backend : ANY_BACKEND, host->gpu.index},
        .capability = host->gpu.capability,
        .multiprocessors = host->gpu.multiprocessors,
        .threads = host_threads(host, one),
        .hot = one->hot,
        .transfer_memory = one->transfer_memory,
        .timing = {.min_time = settings->min_time,
                   .max_time = settings->max_time,
                   .max_noise = settings->max_noise,
                   .min_samples = settings->min_samples,
                   .energy = settings->measure_energy}};
    return (struct request){kind, .one = request};
}

void case_request_free(struct request *request)
{
    json_decref(request->one.params);
    json_decref(request->one.tuning);
}

static void put_what_was_set(json_t *record, const struct plan *plan, const struct plan_case *one)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    json_t *set = json_array();
    json_t *hashes = json_object();
    for (size_t p = 0; p < plugin->param_count; p++) {
        const struct param_info *param = &plugin->params[p];
        if (!one->variant->uses[p])
            continue;
        if (one->experiment->is_set[p])
            json_array_append_new(set, json_string(param->name));
        const struct input_file *input = plan_input(plan, one, p);
        if (input)
            put_text(hashes, param->name, input->digest.hex);
    }
    json_object_set_new(record, "set", set);
    if (json_object_size(hashes))
        json_object_set(record, "input_hashes", hashes);
    json_decref(hashes);
}

json_t *case_record(const struct plan *plan, const struct host *host, const struct plan_case *one,
                    const union value *values)
{
    char *threads = case_threads_text(one);
    json_t *record = json_object();
    put_text(record, "experiment", one->experiment->name);
    put_text(record, "plugin", one->experiment->plugin->name);
    put_text(record, "variant", one->variant->name);
    put_integer(record, "case", one - plan->cases);
    json_object_set_new(record, "params", values_json(one, values, false, true));
    json_object_set_new(record, "tuning", case_tuning(one, values));
    put_what_was_set(record, plan, one);
    put_integer(record, "threads", host_threads(host, one));
    put_text(record, "threads_setting", threads);
    put_text(record, "cache", one->hot ? "hot" : "cold");
    if (one->variant->gpu)
        put_text(record, TRANSFER_NAME, transfer_memory_names[one->transfer_memory]);
    put_integer(record, "seed", (long long)one->experiment->settings.seed);
    put_integer(record, "method", MEASURING_METHOD);
    put_integer(record, "round", 0);
    put_integer(record, "host", 0);
    put_text(record, "status", "ok");
    put_text(record, "message", "");
    json_object_set_new(record, "warnings", json_array());
    free(threads);
    return record;
}

static void add_word(struct strings *words, const char *key, char *value)
{
    strings_format(words, "%s=%s", key, value);
    free(value);
}

char *case_text(const struct plan_case *one)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    struct strings words = {0};
    strings_add(&words, one->variant->name);
    for (size_t p = 0; p < plugin->param_count; p++)
        if (one->experiment->is_set[p] && one->variant->uses[p])
            add_word(&words, param_label(&plugin->params[p]),
                     value_text(&plugin->params[p], one->values[p]));
    if (one->threads != ALL_THREADS && !one->variant->serial)
        add_word(&words, "threads", case_threads_text(one));
    if (one->hot)
        strings_add(&words, "cache=hot");
    if (one->transfer_memory != TRANSFER_PINNED)
        strings_format(&words, TRANSFER_KEY "=%s", transfer_memory_names[one->transfer_memory]);
    char *joined = strings_join(&words, " ");
    char *text = clean_text(joined);
    free(joined);
    strings_free(&words);
    return text;
}

char *case_tuning_text(const struct plan_case *one, const union value *values)
{
    const struct plugin_info *plugin = one->experiment->plugin;
    struct strings words = {0};
    for (size_t p = 0; p < plugin->param_count; p++)
        if (plugin->params[p].tunable && one->variant->uses[p])
            add_word(&words, param_label(&plugin->params[p]),
                     value_text(&plugin->params[p], values[p]));
    char *text = strings_join(&words, " ");
    strings_free(&words);
    return text;
}
