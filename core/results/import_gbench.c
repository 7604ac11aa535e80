/* Google Benchmark's JSON. A family is an experiment, each of its templates a variant, the parts
 * of a name after it are keys, and repetitions are samples. */
#include "results/importer.h"

#include "util/memory.h"
#include "util/scan.h"
#include "util/strbuf.h"
#include "util/tally.h"

#include <string.h>

enum {
    MOST_NAME_PARTS = 200
};

/* The entries of one name. */
struct benchmark {
    const json_t *first, *failure;
    double *times;
    size_t count;
    double median, mean; /* where the file has only aggregates; otherwise 0 */
};

static bool is_option(const char *part)
{
    return text_equal(part, "real_time") || text_equal(part, "manual_time") ||
           text_equal(part, "process_time") || starts_with(part, "min_time:") ||
           starts_with(part, "min_warmup_time:") || starts_with(part, "iterations:") ||
           starts_with(part, "repeats:");
}

static void put_part(struct importer *importer, json_t *record, const char *part, size_t *unnamed)
{
    const size_t length = strspn(part, LETTERS DIGITS "_");
    const bool is_named = length && part[length] == ':' && part[length + 1] != ':';
    const char *value = is_named ? part + length + 1 : part;
    if (is_named && starts_with(part, "threads:")) {
        put_text(record, "threads_setting", value);
        if (strspn(value, DIGITS))
            put_integer(record, "threads", strtol(value, NULL, 10));
    } else if (text_equal(part, "cache:cold") || text_equal(part, "cache:hot")) {
        put_text(record, "cache", value);
    } else {
        json_t *text = json_string(value);
        importer_put_key(importer, record, "params",
                         is_named ? arena_format(&importer->arena, "%.*s", (int)length, part)
                                  : arena_format(&importer->arena, "arg%zu", (*unnamed)++),
                         text);
        json_decref(text);
    }
}

/* The parts of a name that are options, or those that are not. */
static const char *parts_of(struct importer *importer, const char *name, bool options)
{
    struct strings parts = strings_split(name, "/");
    struct strbuf joined = {0};
    for (size_t i = 0; i < parts.count; i++) {
        if (is_option(parts.items[i]) != options)
            continue;
        strbuf_separate(&joined, "/");
        strbuf_add(&joined, parts.items[i]);
    }
    strings_free(&parts);
    return arena_adopt(&importer->arena, strbuf_take(&joined));
}

/* Each part becomes a column of every table. */
static bool check_name(const struct importer *importer, const char *name, size_t number)
{
    size_t parts = 1;
    for (const char *at = name; (at = strchr(at, '/')); at++)
        parts++;
    if (!*name)
        return importer_refuse(importer, "benchmark %zu has no `name`", number);
    return parts <= MOST_NAME_PARTS ||
           importer_refuse(importer, "the name of benchmark %zu has %zu parts, and the limit is %d",
                           number, parts, MOST_NAME_PARTS);
}

/* `twins` counts the names without their options, which are a key only where they tell two apart.
 */
static json_t *add_record(struct importer *importer, const char *name, int threads,
                          const struct tally *twins)
{
    struct strings parts = strings_split(name, "/");
    /* As perflab exports them: EXPERIMENT/DEVICE/VARIANT. */
    const bool has_device =
        parts.count > 2 && (text_equal(parts.items[1], "cpu") || text_equal(parts.items[1], "gpu"));
    const char *family = parts.count ? parts.items[0] : "";
    const char *device = importer->request->device ? importer->request->device : "cpu";
    json_t *record = importer_add_record(
        importer, arena_format(&importer->arena, "%.*s", (int)strcspn(family, "<"), family),
        has_device ? parts.items[1] : device, has_device ? parts.items[2] : family);
    put_integer(record, "threads", threads);
    const size_t *place = map_get(&twins->places, parts_of(importer, name, false));
    if (twins->counts[*place] > 1) {
        const char *options = parts_of(importer, name, true);
        json_t *text = json_string(*options ? options : "none");
        importer_put_key(importer, record, "params", "options", text);
        json_decref(text);
    }
    size_t unnamed = 0;
    for (size_t i = has_device ? 3 : 1; i < parts.count; i++)
        if (!is_option(parts.items[i]))
            put_part(importer, record, parts.items[i], &unnamed);
    strings_free(&parts);
    return record;
}

/* A rate is over the CPU time, unless the name asks for another. With several threads, which time
 * that is has changed between versions. */
static void put_work(json_t *record, const json_t *entry, const char *name)
{
    const bool is_by_wall = strstr(name, "/real_time") || strstr(name, "/manual_time");
    const double seconds = get_number(entry, is_by_wall ? "real_time" : "cpu_time") *
                           seconds_in_unit(get_text(entry, "time_unit"));
    if (!is_by_wall && get_number(entry, "cpu_time") != get_number(entry, "real_time") &&
        get_count(entry, "threads") > 1)
        return;
    put_number(record, "bytes", seconds * get_number(entry, "bytes_per_second"));
    put_number(record, "items", seconds * get_number(entry, "items_per_second"));
    put_number(record, "flops", seconds * get_number(entry, "flops_per_second"));
}

static void add_benchmark(struct importer *importer, const char *name, const struct benchmark *one,
                          const struct tally *twins)
{
    if (!one->first && !one->failure)
        return;
    json_t *record = add_record(importer, name, get_count(one->first, "threads"), twins);
    if (one->failure) {
        const bool is_skipped = get_flag(one->failure, "skipped");
        put_failure(record, is_skipped ? "skipped" : "error",
                    get_text(one->failure, is_skipped ? "skip_message" : "error_message"));
        return;
    }
    if (one->count > 1 || (one->count == 0 && one->median > 0))
        put_time(record, one->median, one->times, one->count);
    else
        put_mean_time(record, one->count ? one->times[0] : one->mean);
    put_work(record, one->first, name);
}

static bool take_entry(struct importer *importer, struct benchmark *one, const json_t *entry)
{
    const char *aggregate = get_text(entry, "aggregate_name");
    if (get_flag(entry, "error_occurred") || get_flag(entry, "skipped")) {
        one->failure = entry;
        return true;
    }
    if (*aggregate && !text_equal(aggregate, "median") && !text_equal(aggregate, "mean"))
        return true;
    const double unit = seconds_in_unit(get_text(entry, "time_unit"));
    const double seconds = get_number(entry, "real_time") * unit;
    if (!is_time(seconds))
        return importer_refuse(importer, "%s: %s", get_text(entry, "name"),
                               isnan(unit) ? "`time_unit` is none of ns, us, ms and s"
                                           : "`real_time` is not a time");
    if (!*aggregate)
        *APPEND(one->times, one->count) = seconds;
    else
        *(text_equal(aggregate, "mean") ? &one->mean : &one->median) = seconds;
    if (!one->first || (one->count == 0 && text_equal(aggregate, "median")))
        one->first = entry;
    return true;
}

bool import_gbench(struct importer *importer, json_t *root)
{
    const json_t *entries = json_object_get(root, "benchmarks");
    const json_t *context = json_object_get(root, "context");
    if (!json_is_array(entries))
        return importer_refuse(importer,
                               "it has no list `benchmarks`, so it is not Google Benchmark's");
    json_t *host = importer_add_host(importer);
    put_text(host, "started", get_text(context, "date"));
    put_text(host, "hostname", get_text(context, "host_name"));
    struct tally names = {0};
    struct benchmark *benchmarks = allocate_zeroed(json_array_size(entries), sizeof *benchmarks);
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *name = get_text(entry, *get_text(entry, "run_name") ? "run_name" : "name");
        is_sound = check_name(importer, name, i + 1) &&
                   take_entry(importer, &benchmarks[tally_add(&names, name)], entry);
    }
    struct tally twins = {0};
    for (size_t i = 0; i < names.names.count; i++)
        tally_add(&twins, parts_of(importer, names.names.items[i], false));
    for (size_t i = 0; i < names.names.count; i++) {
        add_benchmark(importer, names.names.items[i], &benchmarks[i], &twins);
        free(benchmarks[i].times);
    }
    free(benchmarks);
    tally_free(&twins);
    tally_free(&names);
    return is_sound;
}
