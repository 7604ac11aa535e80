/* NVBench's JSON. A benchmark is an experiment, its axes are keys, and a state gives a cold case
 * and, from its batch, a hot one. */
#include "results/importer.h"

#include "util/memory.h"

struct measurement {
    const char *tag, *clock; /* its summaries are nv/TAG/time/CLOCK/mean and so on */
    const char *cache;
};

/* NaN if the state has none. Numbers are written as text. */
static double summary(struct importer *importer, const json_t *state, const char *measurement,
                      const char *name)
{
    const char *tag = arena_format(&importer->arena, "nv/%s/%s", measurement, name);
    const json_t *summaries = json_object_get(state, "summaries");
    for (size_t i = 0; i < json_array_size(summaries); i++) {
        const json_t *data = json_object_get(json_array_get(summaries, i), "data");
        for (size_t k = 0; text_equal(get_text(json_array_get(summaries, i), "tag"), tag) &&
                           k < json_array_size(data);
             k++) {
            const json_t *datum = json_array_get(data, k);
            const char *text = get_text(datum, "value");
            char *end = NULL;
            const double value = strtod(text, &end);
            if (text_equal(get_text(datum, "name"), "value"))
                return !*text ? get_number(datum, "value") : *end ? -1 : value;
        }
    }
    return NAN;
}

static json_t *add_record(struct importer *importer, const json_t *devices, const char *name,
                          const json_t *state, const struct measurement *measurement)
{
    json_t *record = importer_add_record(importer, name, measurement->clock, name);
    put_text(record, "cache", measurement->cache);
    const json_t *axes = json_object_get(state, "axis_values");
    for (size_t i = 0; i < json_array_size(axes); i++)
        importer_put_key(importer, record, "params", get_text(json_array_get(axes, i), "name"),
                         json_object_get(json_array_get(axes, i), "value"));
    for (size_t i = 0; i < json_array_size(devices); i++)
        if (get_integer(json_array_get(devices, i), "id") == get_integer(state, "device"))
            put_integer(record, "host", (long long)i);
    if (json_array_size(devices) > 1)
        importer_put_key(importer, record, "params", "device", json_object_get(state, "device"));
    return record;
}

static bool add_state(struct importer *importer, const json_t *devices, const char *name,
                      const json_t *state)
{
    static const struct measurement measurements[] = {
        {"cold", "gpu", "cold"}, {"batch", "gpu", "hot"}, {"cpu_only", "cpu", "hot"}};
    if (get_flag(state, "is_skipped")) {
        /* NVBench also skips a state that throws an exception. */
        const char *reason = get_text(state, "skip_reason");
        put_failure(add_record(importer, devices, name, state, measurements),
                    starts_with(reason, "Unexpected error") ? "error" : "skipped", reason);
        return true;
    }
    size_t found = 0;
    double bytes = NAN, items = NAN;
    for (const struct measurement *one = measurements; one < measurements + COUNT_OF(measurements);
         one++) {
        const char *time = arena_format(&importer->arena, "%s/time/%s", one->tag, one->clock);
        const double mean = summary(importer, state, time, "mean");
        const double median = summary(importer, state, time, "median");
        if (isnan(mean))
            continue;
        if (!is_time(mean) || !(isnan(median) || is_time(median)))
            return importer_refuse(importer, "%s, %s: nv/%s is not a time", name,
                                   get_text(state, "name"), time);
        json_t *record = add_record(importer, devices, name, state, one);
        if (isnan(median))
            put_mean_time(record, mean);
        else
            put_time(record, median, NULL, 0);
        put_spread(record, summary(importer, state, time, "stdev/relative"),
                   summary(importer, state, one->tag, "sample_size"));
        /* The batch has no rates of its own, and does the same work. */
        if (found++ == 0) {
            bytes = mean * summary(importer, state, one->tag, "bw/global/bytes_per_second");
            items = mean * summary(importer, state, one->tag, "bw/item_rate");
        }
        put_number(record, "bytes", bytes);
        put_number(record, "items", items);
        put_number(record, "samples", summary(importer, state, one->tag, "sample_size"));
    }
    return found || importer_refuse(importer,
                                    "%s, %s: no summary such as nv/cold/time/gpu/mean "
                                    "gives its time; file format 1 is needed",
                                    name, get_text(state, "name"));
}

bool import_nvbench(struct importer *importer, json_t *root)
{
    const json_t *benchmarks = json_object_get(root, "benchmarks");
    const json_t *devices = json_object_get(root, "devices");
    if (!json_is_array(benchmarks))
        return importer_refuse(importer, "it has no list `benchmarks`, so it is not NVBench's");
    const json_t *version =
        json_object_get(json_object_get(json_object_get(root, "meta"), "version"), "json");
    if (get_count(version, "major") > 1)
        return importer_refuse(importer, "it is in NVBench's file format %d, and only 1 is known",
                               get_count(version, "major"));
    for (size_t i = 0; i == 0 || i < json_array_size(devices); i++) {
        json_t *gpu = json_object();
        put_text(gpu, "name", get_text(json_array_get(devices, i), "name"));
        json_object_set_new(importer_add_host(importer), "gpu", gpu);
    }
    for (size_t i = 0; i < json_array_size(benchmarks); i++) {
        const char *name = get_text(json_array_get(benchmarks, i), "name");
        const json_t *states = json_object_get(json_array_get(benchmarks, i), "states");
        if (json_is_object(states))
            return importer_refuse(importer, "it is in NVBench's format of 2021; file format 1 is "
                                             "needed, which NVBench has written since 2022");
        if (!*name || !json_is_array(states))
            return importer_refuse(importer, "benchmark %zu lacks its `name` or its list `states`",
                                   i + 1);
        for (size_t k = 0; k < json_array_size(states); k++)
            if (!add_state(importer, devices, name, json_array_get(states, k)))
                return false;
    }
    return importer_separate_cases(importer, false);
}
