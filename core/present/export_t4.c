/* A search's trials in the T4 results format, which auto-tuners share. */
#include "present/export_json.h"
#include "present/present.h"
#include "protocol/backends.h"
#include "results/import.h"
#include "util/json.h"

#include <string.h>

static const char *invalidity_of(const struct outcome *search, const struct record *trial)
{
    switch (trial->status) {
    case STATUS_OK:
        return trial_is_suspect(search, trial) ? "correctness" : "correct";
    case STATUS_WRONG:
        return "correctness";
    case STATUS_TIMEOUT:
        return "timeout";
    case STATUS_SKIPPED:
        return "constraints";
    default:
        return strstr(trial->message, "does not compile") ? "compile" : "runtime";
    }
}

static void put_fields(json_t *object, const struct fields *fields, bool of_problem)
{
    for (const struct field *field = fields->items; field < fields->items + fields->count;
         field++) {
        if (of_problem && !field->is_set)
            continue;
        char *name = format_text("%s%s", of_problem ? T4_SEARCH_PREFIX : "", field->name);
        if (isnan(field->number))
            put_text(object, name, field->text);
        else if (field->number == floor(field->number) && fabs(field->number) < 0x1p63)
            put_integer(object, name, (long long)field->number);
        else
            put_number(object, name, field->number);
        free(name);
    }
}

/* A T4 file describes one search space, so with several searches the keys that tell them apart
 * become part of the configuration. */
static json_t *configuration_of(const struct record *trial, bool is_one_of_several)
{
    json_t *configuration = json_object();
    put_fields(configuration, &trial->tuning, false);
    if (is_one_of_several) {
        put_fields(configuration, &trial->params, true);
        put_text(configuration, T4_SEARCH_PREFIX "experiment", trial->experiment);
        put_text(configuration, T4_SEARCH_PREFIX "variant", trial->variant);
        put_text(configuration, T4_SEARCH_PREFIX "threads", trial->threads_setting);
        put_text(configuration, T4_SEARCH_PREFIX "cache", trial->cache);
    }
    return configuration;
}

/* In milliseconds. KTT takes the first for the trial's time, and needs one even from a failure. */
static json_t *runtimes_of(const struct record *trial, bool is_valid)
{
    if (!is_valid || !trial->sample_count)
        return json_pack("[f]", is_valid ? 1e3 * trial->seconds.median : 0.0);
    const double *samples = trial->sample_seconds, median = trial->seconds.median;
    size_t nearest = 0;
    for (size_t i = 1; i < trial->sample_count; i++)
        nearest = fabs(samples[i] - median) < fabs(samples[nearest] - median) ? i : nearest;
    json_t *runtimes = json_array();
    for (size_t i = 0; i < trial->sample_count; i++)
        json_array_insert_new(runtimes, i == nearest ? 0 : i, json_real(1e3 * samples[i]));
    return runtimes;
}

/* Readers need the costs of a trial, which are not kept apart here. A failure has the value that
 * Kernel Tuner gives it. */
static json_t *result_of(const struct outcome *search, const struct record *trial,
                         bool is_one_of_several)
{
    const char *invalidity = invalidity_of(search, trial);
    const bool is_valid = text_equal(invalidity, "correct");
    const bool ktt_knows =
        !text_equal(invalidity, "timeout") && !text_equal(invalidity, "constraints");
    json_t *value = is_valid
                        ? json_real(1e3 * trial->seconds.median)
                        : json_string(text_equal(invalidity, "compile") ? "CompilationFailedConfig"
                                                                        : "RuntimeFailedConfig");
    json_t *times = json_pack("{so si si si si si}", "runtimes", runtimes_of(trial, is_valid),
                              "compilation_time", 0, "compilation", 0, "framework", 0,
                              "search_algorithm", 0, "validation", 0);
    json_t *result = json_pack(
        "{ss so so ss si s[{ss so ss}] s[s]}", "timestamp", trial->host->started, "configuration",
        configuration_of(trial, is_one_of_several), "times", times, "invalidity",
        ktt_knows ? invalidity : "runtime", "correctness", is_valid, "measurements", "name", "time",
        "value", value, "unit", "ms", "objectives", "time");
    if (!ktt_knows)
        put_text(result, T4_INVALIDITY, invalidity);
    return result;
}

/* `record` is one of the first search's, or NULL. */
static json_t *metadata_of(const struct record *record)
{
    const char *interface =
        record && record->gpu ? backend_info(record->host->gpu.backend)->name : "";
    return json_pack("{ss ss ss ss ss ss}", "timeunit", "milliseconds", "autotuner", "perflab",
                     "compute_api", interface, "platform", interface, "device",
                     record ? record_device_name(record) : "", "timestamp",
                     record ? record->host->started : "");
}

void export_t4(FILE *to, const struct study *study)
{
    size_t searches = 0, written = 0;
    const struct record *first = NULL;
    for (size_t i = 0; i < study->outcome_count; i++)
        if (study->outcomes[i].trial_count > 0 && searches++ == 0)
            first = study->outcomes[i].record;
    if (searches == 0)
        complain("%s holds no search, so there are no trials", study->results->folder);
    fputs("{\"schema_version\": \"1.0.0\", \"metadata\":", to);
    write_element(to, metadata_of(first), true);
    fputs(",\n\"results\": [", to);
    for (const struct outcome *search = study->outcomes;
         search < study->outcomes + study->outcome_count; search++)
        for (size_t i = 0; i < search->trial_count; i++)
            write_element(to, result_of(search, search->trials[i], searches > 1), written++ == 0);
    fputs("]}\n", to);
}
