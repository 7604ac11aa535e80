#include "protocol/metrics.h"

#include "util/json.h"

const struct metric known_metrics[] = {
    {METRIC_JOULES, "J", "energy", "Energy per call (J)", POOL_TYPICAL_ROUND, .top_level = true},
    {METRIC_WORK_PER_JOULE, "", NULL, "Work per joule", POOL_TYPICAL_ROUND, .top_level = true},
    {0},
};

struct metric metric_named(const char *name)
{
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        if (text_equal(metric->name, name))
            return *metric;
    return (struct metric){.name = name, .unit = "", .heading = name, .label = name};
}

void put_metric_value(json_t *record, const char *name, json_t *value)
{
    json_t *holder = metric_named(name).top_level ? record : json_object_get(record, "metrics");
    if (!holder) {
        holder = json_object();
        json_object_set_new(record, "metrics", holder);
    }
    json_object_set_new(holder, name, value);
}

void put_metric(json_t *record, const char *name, double value)
{
    put_metric_value(record, name, isfinite(value) ? json_real(value) : json_null());
}

double get_metric(const json_t *record, const char *name)
{
    return get_number(metric_named(name).top_level ? record : json_object_get(record, "metrics"),
                      name);
}

json_t *metrics_of(const json_t *record)
{
    json_t *all = json_object();
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        if (isfinite(get_metric(record, metric->name)))
            put_number(all, metric->name, get_metric(record, metric->name));
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (json_object_get(record, "metrics"), name, value) {
        const bool is_scalar =
            json_is_number(value) || json_is_string(value) || json_is_boolean(value);
        if (is_scalar && !json_object_get(all, name))
            json_object_set(all, name, value);
    }
    return all;
}
