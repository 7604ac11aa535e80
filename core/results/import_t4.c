/* The T4 format of auto-tuners. A file is one search, unless perflab wrote it, and the fastest
 * valid trial is the winner. */
#include "results/importer.h"

#include "util/memory.h"
#include "util/tally.h"

#include <string.h>

/* Older versions of Kernel Tuner give this as the time of a configuration that has failed. */
#define FAILURE_TIME 1e20

static const char *status_for(const char *invalidity)
{
    static const char *const statuses[][2] = {{"correct", "ok"},          {"compile", "error"},
                                              {"runtime", "error"},       {"correctness", "wrong"},
                                              {"constraints", "skipped"}, {"timeout", "timeout"}};
    for (size_t i = 0; i < COUNT_OF(statuses); i++)
        if (text_equal(invalidity, statuses[i][0]))
            return statuses[i][1];
    return NULL;
}

static const json_t *time_measurement(const json_t *result)
{
    const json_t *measurements = json_object_get(result, "measurements");
    for (size_t i = 0; i < json_array_size(measurements); i++)
        if (text_equal(get_text(json_array_get(measurements, i), "name"), "time"))
            return json_array_get(measurements, i);
    return NULL;
}

/* A result may call itself correct, and say elsewhere that it is not. */
static const char *invalidity_of(const json_t *result)
{
    const json_t *correctness = json_object_get(result, "correctness");
    const json_t *time = time_measurement(result);
    const char *failure = get_text(time, "value");
    if (*get_text(result, T4_INVALIDITY))
        return get_text(result, T4_INVALIDITY);
    if (!text_equal(get_text(result, "invalidity"), "correct"))
        return get_text(result, "invalidity");
    if (text_equal(failure, "InvalidConfig"))
        return "constraints";
    if (text_equal(failure, "CompilationFailedConfig"))
        return "compile";
    if (text_equal(failure, "RuntimeFailedConfig") || get_number(time, "value") >= FAILURE_TIME)
        return "runtime";
    return json_is_false(correctness) || get_number(result, "correctness") == 0 ? "correctness"
                                                                                : "correct";
}

/* NULL if that is the time. */
static const char *other_objective(const json_t *result)
{
    const char *name = json_string_value(json_array_get(json_object_get(result, "objectives"), 0));
    return text_equal(name, "time") ? NULL : name;
}

/* The time is a number or a list. Without one, the list `runtimes` serves. */
static bool put_trial_time(struct importer *importer, json_t *record, const json_t *result,
                           size_t number, const char *file_unit)
{
    const json_t *time = time_measurement(result);
    if (!time && other_objective(result))
        return importer_refuse(importer,
                               "result %zu has no measurement `time`, by which trials are ranked "
                               "here; its objective is '%.80s'",
                               number, other_objective(result));
    const json_t *value = time ? json_object_get(time, "value")
                               : json_object_get(json_object_get(result, "times"), "runtimes");
    const char *unit = *get_text(time, "unit") ? get_text(time, "unit") : file_unit;
    const size_t count = json_array_size(value) ? json_array_size(value) : 1;
    double *samples = arena_take(&importer->arena, count, sizeof *samples);
    for (size_t i = 0; i < count; i++) {
        const json_t *sample = json_is_array(value) ? json_array_get(value, i) : value;
        if (!json_is_number(sample) || !is_time(json_number_value(sample)))
            return importer_refuse(
                importer, "result %zu is correct, but its measurement `time` is not a time",
                number);
        samples[i] = json_number_value(sample) * seconds_in_unit(unit);
    }
    if (isnan(seconds_in_unit(unit)))
        return importer_refuse(importer,
                               "result %zu: the unit of its time, '%.80s', is unknown; "
                               "give one such as ms in metadata.timeunit",
                               number, unit);
    if (count > 1)
        put_time(record, NAN, samples, count);
    else
        put_mean_time(record, *samples);
    return true;
}

static void put_setting(struct importer *importer, json_t *record, const char *name, json_t *value)
{
    if (!starts_with(name, T4_SEARCH_PREFIX)) {
        importer_put_key(importer, record, "tuning", name, value);
        return;
    }
    name += strlen(T4_SEARCH_PREFIX);
    const bool is_core = text_equal(name, "experiment") || text_equal(name, "variant") ||
                         text_equal(name, "cache") || text_equal(name, "threads");
    if (is_core && json_string_length(value))
        json_object_set(record, text_equal(name, "threads") ? "threads_setting" : name, value);
    else
        importer_put_key(importer, record, "params", name, value);
}

static bool add_trial(struct importer *importer, json_t *result, size_t number,
                      const char *file_unit)
{
    json_t *configuration = json_object_get(result, "configuration"), *value = NULL;
    const char *invalidity = invalidity_of(result), *name = NULL;
    if (!json_is_object(configuration))
        return importer_refuse(importer, "result %zu has no `configuration`", number);
    if (!status_for(invalidity))
        return importer_refuse(importer, "result %zu: its `invalidity`, '%.80s', is unknown",
                               number, invalidity);
    const char *device = importer->request->device ? importer->request->device : "gpu";
    json_t *record = importer_add_record(importer, importer->stem, device, importer->stem);
    put_text(record, "phase", "search");
    put_integer(record, "case", 0);
    json_object_foreach (configuration, name, value)
        put_setting(importer, record, name, value);
    if (!text_equal(invalidity, "correct")) {
        put_failure(record, status_for(invalidity),
                    text_equal(invalidity, "compile") ? "does not compile" : invalidity);
        return true;
    }
    return put_trial_time(importer, record, result, number, file_unit);
}

static double time_of(const json_t *record)
{
    return get_number(json_object_get(record, "seconds"), "median");
}

static void add_winners(struct importer *importer)
{
    const size_t count = json_array_size(importer->records);
    const json_t **best = allocate_zeroed(count, sizeof(const json_t *));
    struct tally searches = {0};
    for (size_t i = 0; i < count; i++) {
        const json_t *trial = json_array_get(importer->records, i);
        const size_t search = tally_add(&searches, importer_case_of(importer, trial));
        if (!best[search] || (!isnan(time_of(trial)) && !(time_of(trial) >= time_of(best[search]))))
            best[search] = trial;
    }
    for (size_t i = 0; i < searches.names.count; i++) {
        json_t *winner = json_deep_copy(best[i]);
        put_text(winner, "phase", "final");
        json_object_set_new(
            winner, "search",
            json_pack("{ss sI}", "objective", "time", "tried", (json_int_t)searches.counts[i]));
        json_array_append_new(importer->records, winner);
    }
    tally_free(&searches);
    free(best);
}

bool import_t4(struct importer *importer, json_t *root)
{
    const json_t *results = json_object_get(root, "results");
    if (!json_is_array(results))
        return importer_refuse(importer, "it has no list `results`, so it is not in the T4 format");
    const json_t *metadata = json_object_get(root, "metadata");
    json_t *host = importer_add_host(importer);
    put_text(host, "started", get_text(json_array_get(results, 0), "timestamp"));
    if (*get_text(metadata, "device")) {
        json_t *device = json_object();
        put_text(device, "name", get_text(metadata, "device"));
        json_object_set_new(host, text_equal(importer->request->device, "cpu") ? "cpu" : "gpu",
                            device);
    }
    const char *unit = get_text(metadata, "timeunit");
    for (size_t i = 0; i < json_array_size(results); i++)
        if (!add_trial(importer, json_array_get(results, i), i + 1, unit))
            return false;
    add_winners(importer);
    if (other_objective(json_array_get(results, 0)))
        complain("%s: its objective is '%.80s', but its trials are ranked by time here",
                 importer->request->file, other_objective(json_array_get(results, 0)));
    return true;
}
