#include "present/export_json.h"
#include "present/blamed_lines.h"
#include "present/diagnosis.h"
#include "present/present.h"
#include "present/suite.h"
#include "present/wording.h"
#include "util/json.h"

#include <string.h>

static json_t *field_json(const struct field *field)
{
    if (isnan(field->number))
        return json_clean_string(field->text);
    const bool whole = fabs(field->number) < 9e18 && field->number == floor(field->number) &&
                       !strchr(field->text, 'e');
    return whole ? json_integer(strtoll(field->text, NULL, 10)) : json_real(field->number);
}

static json_t *fields_json(const struct fields *fields)
{
    json_t *object = json_object();
    for (size_t i = 0; i < fields->count; i++)
        json_object_set_new(object, fields->items[i].name, field_json(&fields->items[i]));
    return object;
}

/* Those at the top level are there even when they were not measured. */
static void put_metrics(json_t *object, const struct fields *metrics)
{
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        if (metric->top_level)
            put_metric(object, metric->name, fields_number(metrics, metric->name));
    for (const struct field *field = metrics->items; field < metrics->items + metrics->count;
         field++)
        if (!metric_named(field->name).top_level)
            put_metric_value(object, field->name, field_json(field));
}

/* Releases the names. */
static void put_names(json_t *object, const char *key, struct strings names)
{
    put_texts(object, key, &names);
    strings_free(&names);
}

static void put_measures(json_t *object, const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    const double seconds = outcome->seconds.median;
    put_integer(object, "rounds", (long long)outcome->round_count);
    put_text(object, "interval",
             outcome->round_count > 1 ? "between rounds"
             : record->is_from_turns  ? "between turns"
                                      : "within one process");
    put_interval(object, "seconds", "median", outcome->seconds);
    put_number(object, "mean_seconds", outcome->mean_seconds);
    put_interval(object, "with_transfers_seconds", "median", outcome->with_transfers);
    if (record->gpu) {
        if (!isnan(outcome_host_seconds(outcome)))
            put_number(object, "host_seconds", outcome_host_seconds(outcome));
        put_interval(object, "upload_seconds", "median", record->upload);
        put_interval(object, "download_seconds", "median", record->download);
    }
    const double cold_call = outcome_first_call(outcome);
    put_number(object, "first_call_seconds",
               isnan(cold_call) ? record->first_call_seconds : cold_call);
    put_number(object, "prepare_seconds",
               isnan(cold_call) ? record->prepare_seconds : outcome_first_preparation(outcome));
    put_flag(object, "warm_start", isnan(cold_call) && record->warm_start);
    put_number(object, "flops", record->flops);
    put_number(object, "bytes", record->work.bytes);
    put_number(object, "items", record->items);
    put_text(object, "item_name", record->item_name);
    put_text(object, "unit", record->work.unit);
    put_number(object, "executed_ops", record->work.executed_ops);
    put_number(object, "flops_per_s", record->flops / seconds);
    put_number(object, "bytes_per_s", record->work.bytes / seconds);
    put_number(object, "items_per_s", record->items / seconds);
    put_text(object, "roof", roof_name(outcome));
    put_number(object, "roof_share", outcome->roof.share);
    char *baseline = outcome_baseline_label(outcome);
    put_text(object, "baseline", baseline);
    free(baseline);
    put_interval(object, "speedup", "median", outcome->speedup);
    put_interval(object, "speedup_with_transfers", "median", outcome->speedup_with_transfers);
    put_metrics(object, &outcome->metrics);
    json_object_set_new(object, "derived", fields_json(&record->derived));
    if (!record->search)
        return;
    json_t *ties = json_array();
    for (size_t i = 0; i < record->search->tie_count; i++)
        json_array_append_new(ties, fields_json(&record->search->ties[i]));
    json_object_set_new(object, "ties", ties);
}

static json_t *outputs_json(const struct record *record)
{
    json_t *outputs = json_object();
    for (size_t i = 0; i < record->output_count; i++) {
        json_t *output = json_object();
        put_number(output, "error", record->outputs[i].error);
        put_number(output, "tolerance", record->outputs[i].tolerance);
        json_object_set_new(outputs, record->outputs[i].name, output);
    }
    return outputs;
}

static void put_limiter(json_t *object, struct diagnosis diagnosis)
{
    put_text(object, "limiter", diagnosis.limiter);
    if (isfinite(diagnosis.gain))
        put_number(object, "estimated_gain", diagnosis.gain);
}

static json_t *kernels_json(const struct outcome *outcome)
{
    const struct kernel_list *list = outcome_kernels(outcome);
    json_t *kernels = kernel_list_json(list);
    for (size_t i = 0; i < json_array_size(kernels); i++)
        if (list->items[i].metric_count)
            put_limiter(json_array_get(kernels, i), kernel_diagnosis_of(outcome, &list->items[i]));
    return kernels;
}

static void put_diagnosis(json_t *object, const struct outcome *outcome)
{
    put_limiter(object, diagnosis_of(outcome));
    const struct blamed_lines blamed = blamed_lines_of(outcome);
    json_t *lines = json_array();
    for (size_t i = 0; i < blamed.count; i++) {
        json_t *line = hot_line_json(blamed.items[i].line);
        put_text(line, "cause", blamed.items[i].cause);
        json_array_append_new(lines, line);
    }
    if (blamed.count)
        json_object_set(object, "lines", lines);
    if (blamed.count && outcome_sampled_round(outcome)->lines.are_estimated)
        json_object_set_new(object, "lines_estimated", json_true());
    json_decref(lines);
    free(blamed.items);
}

json_t *case_json(const struct outcome *outcome)
{
    const struct record *record = outcome->record;
    json_t *object = json_object();
    put_text(object, "experiment", record->experiment);
    put_text(object, "plugin", record->plugin);
    put_text(object, "variant", record->variant);
    json_object_set_new(object, "params", fields_json(&record->params));
    json_object_set_new(object, "tuning", fields_json(&record->tuning));
    put_integer(object, "threads", record->threads);
    put_text(object, "cache", record->cache);
    if (record->gpu)
        put_text(object, "transfer_memory", record->transfer_memory);
    else
        put_text(object, "threads_setting", record->threads_setting);
    if (*record->library)
        put_text(object, "library", record->library);
    if (record->picked.count)
        json_object_set_new(object, "picked", fields_json(&record->picked));
    put_text(object, "status", status_name(record->status));
    put_flag(object, "suspect", outcome->suspect);
    put_integer(object, "method", record->method);
    if (outcome_is_ok(outcome))
        put_measures(object, outcome);
    put_number(object, "error", record->error);
    put_number(object, "tolerance", record->tolerance);
    put_text(object, "coverage", record->coverage);
    if (record->is_reference)
        put_flag(object, "reference", true);
    if (record->output_count)
        json_object_set_new(object, "outputs", outputs_json(record));
    if (record->threads_worked)
        put_integer(object, "threads_worked", record->threads_worked);
    put_diagnosis(object, outcome);
    if (outcome_kernels(outcome)->is_known)
        json_object_set_new(object, "kernels", kernels_json(outcome));
    put_text(object, "device", record_device_name(record));
    put_text(object, "hostname", record->host->hostname);
    put_names(object, "warnings", outcome_warnings(outcome));
    put_text(object, "message", record->message);
    return object;
}

static void write_value(FILE *to, const json_t *value)
{
    char *text = json_dumps(value, JSON_ENCODE_ANY);
    fputs(text ? text : "null", to);
    free(text);
}

void write_element(FILE *to, json_t *element, bool is_first)
{
    fputs(is_first ? "\n  " : ",\n  ", to);
    write_value(to, element);
    json_decref(element);
}

void export_json(FILE *to, const struct study *study)
{
    json_t *title = json_clean_string(study->results->outline->title);
    fputs("{\"format\": 1,\n\"title\": ", to);
    write_value(to, title);
    json_decref(title);
    json_t *summary = suites_json(study);
    fputs(",\n\"summary\": ", to);
    write_value(to, summary);
    json_decref(summary);
    fprintf(to, ",\n\"missing_records\": %zu,\n\"hosts\": [", study->missing_records);
    const struct run_file *run = &study->results->run;
    for (size_t i = 0; i < run->host_count; i++)
        write_element(to, json_clean_copy(run->hosts[i]->json), i == 0);
    fputs("],\n\"experiments\": [", to);
    for (size_t i = 0; i < study->part_count; i++) {
        const struct outline_experiment *experiment = study->parts[i].experiment;
        json_t *object = json_object();
        put_text(object, "name", experiment->name);
        put_text(object, "title", experiment->title);
        put_names(object, "verdict", verdict_sentences(study, experiment));
        write_element(to, object, i == 0);
    }
    fputs("],\n\"cases\": [", to);
    for (size_t i = 0; i < study->outcome_count; i++)
        write_element(to, case_json(&study->outcomes[i]), i == 0);
    fputs("]}\n", to);
}
