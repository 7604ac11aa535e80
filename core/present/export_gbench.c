/* Google Benchmark's JSON. Its compare.py matches by name, ignores error flags, and runs its U test
 * on the entries that share a name. */
#include "present/export_json.h"
#include "present/present.h"
#include "util/json.h"
#include "util/strbuf.h"

static void add_set_fields(struct strbuf *name, const struct fields *fields)
{
    for (size_t i = 0; i < fields->count; i++)
        if (fields->items[i].is_set)
            strbuf_format(name, "/%s:%s", fields->items[i].name, fields->items[i].text);
}

static char *benchmark_name(const struct record *record)
{
    struct strbuf name = {0};
    strbuf_format(&name, "%s/%s", record->experiment, record->variant);
    add_set_fields(&name, &record->params);
    add_set_fields(&name, &record->tuning);
    strbuf_format(&name, "/cache:%s", record->cache);
    if (record_names_transfers(record))
        strbuf_format(&name, "/transfer_memory:%s", record->transfer_memory);
    if (!record->gpu)
        strbuf_format(&name, "/threads:%s", record->threads_setting);
    return strbuf_take(&name);
}

static void put_rate(json_t *entry, const char *key, double work, double seconds)
{
    if (work > 0 && seconds > 0)
        put_number(entry, key, work / seconds);
}

static json_t *entry_of(const struct outcome *outcome, const char *name, size_t count,
                        double seconds)
{
    const struct record *record = outcome->record;
    json_t *entry = json_object();
    put_text(entry, "name", name);
    put_text(entry, "run_name", name);
    put_text(entry, "run_type", "iteration");
    put_integer(entry, "repetitions", (long long)count);
    put_integer(entry, "threads", record->threads ? record->threads : 1);
    put_integer(entry, "iterations", 1);
    put_number(entry, "real_time", seconds * 1e9);
    put_number(entry, "cpu_time", seconds * 1e9);
    put_text(entry, "time_unit", "ns");
    if (outcome->suspect)
        put_text(entry, "label", "suspect");
    put_rate(entry, "bytes_per_second", record->work.bytes, seconds);
    put_rate(entry, "items_per_second", record->items, seconds);
    put_rate(entry, "flops_per_second", record->flops, seconds);
    return entry;
}

/* As user counters. */
static void put_metrics(json_t *entry, const struct fields *metrics)
{
    for (const struct field *field = metrics->items; field < metrics->items + metrics->count;
         field++) {
        char *key = format_text(METRICS_PREFIX "%s", field->name);
        if (!isnan(field->number) && !metric_named(field->name).top_level)
            put_number(entry, key, field->number);
        free(key);
    }
}

/* The repetitions are the rounds, or else the one round's samples; then comes their median. */
static void write_case(FILE *to, const struct outcome *outcome, bool is_first)
{
    const struct record *record = outcome->record;
    const bool by_samples = outcome->round_count == 1 && record->sample_count > 0;
    const size_t count = by_samples ? record->sample_count : outcome->round_count;
    char *name = benchmark_name(record);
    for (size_t i = 0; i < count; i++) {
        json_t *entry =
            entry_of(outcome, name, count,
                     by_samples ? record->sample_seconds[i] : outcome->rounds[i]->seconds.median);
        put_metrics(entry, &outcome->rounds[by_samples ? 0 : i]->metrics);
        put_integer(entry, "repetition_index", (long long)i);
        write_element(to, entry, is_first && i == 0);
    }
    if (count > 1) {
        json_t *entry = entry_of(outcome, name, count, outcome->seconds.median);
        put_metrics(entry, &outcome->metrics);
        json_object_set_new(entry, "name", json_sprintf("%s_median", name));
        put_text(entry, "run_type", "aggregate");
        put_text(entry, "aggregate_name", "median");
        put_text(entry, "aggregate_unit", "time");
        write_element(to, entry, false);
    }
    free(name);
}

void export_gbench(FILE *to, const struct study *study)
{
    const struct run_file *run = &study->results->run;
    const struct host *host = run->host_count ? run->hosts[0] : NULL;
    json_t *context = json_object();
    put_text(context, "date", host ? host->started : "");
    put_text(context, "host_name", host ? host->hostname : "");
    put_text(context, "executable", "perflab");
    put_integer(context, "num_cpus", host ? host->cpu.cores : 0);
    fputs("{\"context\":", to);
    write_element(to, context, true);
    fputs(",\n\"benchmarks\": [", to);
    for (size_t i = 0, written = 0; i < study->outcome_count; i++)
        if (outcome_is_ok(&study->outcomes[i]))
            write_case(to, &study->outcomes[i], written++ == 0);
    fputs("]}\n", to);
}
