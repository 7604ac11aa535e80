#include "results/importer.h"

#include "protocol/warning_codes.h"
#include "util/memory.h"
#include "util/stats.h"

#include <strings.h>

enum {
    MOST_KEPT_SAMPLES = 64
};

bool importer_refuse(const struct importer *importer, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *cause = vformat_text(format, arguments);
    va_end(arguments);
    complain("%s: %s", importer->request->file, cause);
    free(cause);
    return false;
}

json_t *importer_add_host(struct importer *importer)
{
    json_t *host = json_pack("{ss s{}}", "imported", importer->request->format, "cpu");
    json_array_append_new(importer->hosts, host);
    return host;
}

json_t *importer_add_record(struct importer *importer, const char *experiment, const char *device,
                            const char *name)
{
    json_t *record = json_pack(
        "{ss s{} s{} s[] ss ss s[s] sI si si}", "plugin", importer->request->format, "params",
        "tuning", "set", "cache", "hot", "status", "ok", "warnings", WARNING_UNVERIFIED, "case",
        (json_int_t)json_array_size(importer->records), "round", 0, "host", 0);
    put_text(record, "experiment", *experiment ? experiment : "unnamed");
    put_text(record, "variant", arena_format(&importer->arena, "%s/%s", device, name));
    json_array_append_new(importer->records, record);
    return record;
}

void put_time(json_t *record, double seconds, const double *samples, size_t count)
{
    const struct interval time =
        count ? interval_of_series(samples, count) : (struct interval){seconds, NAN, NAN};
    if (!(time.median > 0)) {
        put_failure(record, "error", "the file gives it a time of zero");
        return;
    }
    json_t *times = json_object(), *kept = json_array();
    put_number(times, "median", time.median);
    put_number(times, "ci_low", time.low);
    put_number(times, "ci_high", time.high);
    const size_t kept_count = count < MOST_KEPT_SAMPLES ? count : MOST_KEPT_SAMPLES;
    for (size_t i = 0; i < kept_count; i++)
        json_array_append_new(kept, json_real(samples[i * count / kept_count]));
    json_object_set_new(record, "seconds", times);
    json_object_set_new(record, "sample_seconds", kept);
    if (count)
        put_integer(record, "samples", (long long)count);
}

void put_mean_time(json_t *record, double seconds)
{
    put_time(record, seconds, NULL, 0);
    if (!json_object_get(record, "seconds"))
        return;
    put_number(json_object_get(record, "seconds"), "mean", seconds);
    add_unique_text(json_object_get(record, "warnings"), WARNING_MEAN_TIME);
}

void put_spread(json_t *record, double relative_deviation, double count)
{
    json_t *times = json_object_get(record, "seconds");
    if (!times || !(relative_deviation >= 0) || !(count >= 2 && count < 1e9))
        return;
    const struct interval time =
        interval_of_summary(get_number(times, "median"), relative_deviation, (size_t)count);
    put_number(times, "ci_low", time.low);
    put_number(times, "ci_high", time.high);
    put_number(record, "samples", count);
}

void put_failure(json_t *record, const char *status, const char *message)
{
    put_text(record, "status", status);
    put_text(record, "message", message);
}

double seconds_in_unit(const char *unit)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"s", 1},
                 {"seconds", 1},
                 {"ms", 1e-3},
                 {"milliseconds", 1e-3},
                 {"miliseconds", 1e-3},
                 {"us", 1e-6},
                 {"microseconds", 1e-6},
                 {"ns", 1e-9},
                 {"nanoseconds", 1e-9}};
    for (size_t i = 0; i < COUNT_OF(units); i++)
        if (strcasecmp(unit, units[i].name) == 0)
            return units[i].seconds;
    return NAN;
}
