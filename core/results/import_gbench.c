/* Google Benchmark's JSON. Each benchmark is a case, and its repetitions are samples.
 *
 * With several threads, each runs every iteration. A case's time is the wall time over all the
 * threads' iterations, so that perfect scaling divides it by their number. The library reported
 * that up to 1.8, and has reported the time of one thread's iteration since. */
#include "results/import_gbench_name.h"

#include "util/memory.h"
#include "util/tally.h"

#include <string.h>

enum {
    MOST_NAME_PARTS = 200
};

/* A thread's CPU time cannot be this many times its wall time. */
#define IMPOSSIBLE_LOAD 1.3
/* In seconds, for the coarsest of the CPU's clocks. */
#define LONG_ENOUGH 0.2

/* How the library that wrote a file treats several threads. */
struct convention {
    bool times_one_thread;
    bool has_known_rates; /* from 1.9.0 to 1.9.4 a rate was of one thread, and is of all again since
                           */
};

struct benchmark {
    const char *name;
    const json_t *first, *failure;
    double *times;
    size_t count;
    double median, mean, deviation; /* its aggregates; 0 for those that it lacks */
};

/* A copy of the library within another project may give that project's version, so the times have
 * the last word. Before 1.8.4 there is none. */
static struct convention convention_of(const json_t *context, const json_t *entries)
{
    const char *version = get_text(context, "library_version");
    version += *version == 'v';
    bool is_old = !json_object_get(context, "library_version") || starts_with(version, "1.8.");
    for (size_t i = 0; i < json_array_size(entries) && !is_old; i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *name = get_text(entry, "name"), *aggregate = get_text(entry, "aggregate_name");
        is_old = get_count(entry, "threads") > 1 &&
                 (!*aggregate || text_equal(aggregate, "mean")) && !strstr(name, "/process_time") &&
                 !strstr(name, "/manual_time") &&
                 get_number(entry, "iterations") * get_number(entry, "cpu_time") *
                         seconds_in_unit(get_text(entry, "time_unit")) >
                     LONG_ENOUGH &&
                 get_number(entry, "cpu_time") > IMPOSSIBLE_LOAD * get_number(entry, "real_time");
    }
    const bool is_recent = starts_with(version, "1.") && strverscmp(version, "1.9.5") >= 0;
    return (struct convention){!is_old, is_old || is_recent};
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

/* A rate is over the CPU time, unless the name asks for another. */
static void put_work(json_t *record, const struct benchmark *one, double threads)
{
    const bool is_by_wall = strstr(one->name, "/real_time") || strstr(one->name, "/manual_time");
    const double seconds = get_number(one->first, is_by_wall ? "real_time" : "cpu_time") *
                           seconds_in_unit(get_text(one->first, "time_unit")) / threads;
    put_number(record, "bytes", seconds * get_number(one->first, "bytes_per_second"));
    put_number(record, "items", seconds * get_number(one->first, "items_per_second"));
    put_number(record, "flops", seconds * get_number(one->first, "flops_per_second"));
}

static void add_benchmark(struct importer *importer, struct benchmark *one,
                          struct convention convention)
{
    const json_t *entry = one->failure ? one->failure : one->first;
    if (!entry)
        return;
    json_t *record = gbench_add_record(importer, one->name, get_count(entry, "threads"));
    if (one->failure) {
        const bool is_skipped = get_flag(entry, "skipped");
        put_failure(record, is_skipped ? "skipped" : "error",
                    get_text(entry, is_skipped ? "skip_message" : "error_message"));
        return;
    }
    const double threads = convention.times_one_thread ? fmax(1, get_count(entry, "threads")) : 1;
    for (size_t i = 0; i < one->count; i++)
        one->times[i] /= threads;
    if (one->count > 1 || (one->count == 0 && one->median > 0))
        put_time(record, one->median / threads, one->times, one->count);
    else
        put_mean_time(record, one->count ? one->times[0] : one->mean / threads);
    if (one->count == 0 && one->deviation > 0)
        put_spread(record, one->deviation / (one->mean > 0 ? one->mean : one->median),
                   get_number(entry, "repetitions"));
    if (threads == 1 || convention.has_known_rates)
        put_work(record, one, threads);
}

static bool take_entry(struct importer *importer, struct benchmark *one, const json_t *entry)
{
    const char *aggregate = get_text(entry, "aggregate_name");
    if (get_flag(entry, "error_occurred") || get_flag(entry, "skipped")) {
        one->failure = entry;
        return true;
    }
    const double unit = seconds_in_unit(get_text(entry, "time_unit"));
    const double seconds = get_number(entry, "real_time") * unit;
    if (text_equal(aggregate, "stddev"))
        one->deviation = seconds;
    if (json_object_get(entry, "big_o") || json_object_get(entry, "rms") ||
        (*aggregate && !text_equal(aggregate, "median") && !text_equal(aggregate, "mean")))
        return true;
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

/* Before 1.5, an aggregate was known only by the end of its name. This gives it today's fields. */
static void mark_old_aggregates(struct importer *importer, const json_t *entries)
{
    struct map names = {0};
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!json_object_get(json_array_get(entries, i), "run_name"))
            map_put(&names, get_text(json_array_get(entries, i), "name"), importer);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        json_t *entry = json_array_get(entries, i);
        const char *name = get_text(entry, "name"), *suffix = strrchr(name, '_');
        if (!suffix || !map_get(&names, name))
            continue;
        const char *base = arena_format(&importer->arena, "%.*s", (int)(suffix - name), name);
        if (map_get(&names, arena_format(&importer->arena, "%s_mean", base)) &&
            map_get(&names, arena_format(&importer->arena, "%s_stddev", base))) {
            put_text(entry, "aggregate_name", suffix + 1);
            put_text(entry, "run_name", base);
        }
    }
    map_free(&names);
}

/* Two benchmarks can have one name. Then they are of two families, or their repetitions start
 * again; `starts` counts those. */
static const char *identity_of(struct importer *importer, const json_t *entry, const char *name,
                               struct map *starts)
{
    const char *key =
        arena_format(&importer->arena, "%s\n%lld", name, get_integer(entry, "family_index"));
    size_t *count = map_get(starts, key);
    if (!count)
        map_put(starts, key, count = arena_take(&importer->arena, 1, sizeof *count));
    *count += get_number(entry, "repetition_index") == 0 && !*get_text(entry, "aggregate_name");
    return arena_format(&importer->arena, "%s\n%zu", key, *count);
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
    mark_old_aggregates(importer, entries);
    struct tally known = {0};
    struct map starts = {0};
    struct benchmark *benchmarks = allocate_zeroed(json_array_size(entries), sizeof *benchmarks);
    bool is_sound = true;
    for (size_t i = 0; is_sound && i < json_array_size(entries); i++) {
        const json_t *entry = json_array_get(entries, i);
        const char *name = get_text(entry, *get_text(entry, "run_name") ? "run_name" : "name");
        struct benchmark *one =
            &benchmarks[tally_add(&known, identity_of(importer, entry, name, &starts))];
        one->name = name;
        is_sound = check_name(importer, name, i + 1) && take_entry(importer, one, entry);
    }
    const struct convention convention = convention_of(context, entries);
    for (size_t i = 0; i < known.names.count; i++) {
        if (is_sound)
            add_benchmark(importer, &benchmarks[i], convention);
        free(benchmarks[i].times);
    }
    free(benchmarks);
    map_free(&starts);
    tally_free(&known);
    return is_sound && importer_separate_cases(
                           importer, text_equal(get_text(context, "executable"), "perflab"));
}
