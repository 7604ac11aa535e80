/* A search's trials in the T4 results format, which auto-tuners share. */
#include "present/export_json.h"
#include "present/present.h"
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

static json_t *result_of(const struct outcome *search, const struct record *trial,
                         bool is_one_of_several)
{
    const char *invalidity = invalidity_of(search, trial);
    const bool is_valid = text_equal(invalidity, "correct");
    json_t *runtimes = json_array();
    for (size_t i = 0; is_valid && i < trial->sample_count; i++)
        json_array_append_new(runtimes, json_real(1e3 * trial->sample_seconds[i]));
    json_t *value = is_valid ? json_real(1e3 * trial->seconds.median) : json_string(invalidity);
    return json_pack("{ss so s{so} ss si s[{ss so ss}] s[s]}", "timestamp", trial->host->started,
                     "configuration", configuration_of(trial, is_one_of_several), "times",
                     "runtimes", runtimes, "invalidity", invalidity, "correctness", is_valid,
                     "measurements", "name", "time", "value", value, "unit", "ms", "objectives",
                     "time");
}

void export_t4(FILE *to, const struct study *study)
{
    size_t searches = 0, written = 0;
    for (size_t i = 0; i < study->outcome_count; i++)
        searches += study->outcomes[i].trial_count > 0;
    if (searches == 0)
        complain("%s holds no search, so there are no trials", study->results->folder);
    /* The unit is spelt as the published files spell it. */
    fputs("{\"schema_version\": \"1.0.0\", \"metadata\": {\"timeunit\": \"miliseconds\"},\n"
          "\"results\": [",
          to);
    for (const struct outcome *search = study->outcomes;
         search < study->outcomes + study->outcome_count; search++)
        for (size_t i = 0; i < search->trial_count; i++)
            write_element(to, result_of(search, search->trials[i], searches > 1), written++ == 0);
    fputs("]}\n", to);
}
