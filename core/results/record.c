#include "results/record.h"

#include "ini/core_keys.h"
#include "protocol/warning_codes.h"
#include "util/json.h"
#include "util/number_text.h"

#include <limits.h>
#include <string.h>

struct source {
    json_t *object;
    const struct outline_experiment *experiment;
    struct arena *arena;
};

const struct field *record_field(const struct record *record, const char *name)
{
    const struct field *field = fields_find(&record->params, name);
    if (!field)
        field = fields_find(&record->tuning, name);
    return field ? field : fields_find(&record->derived, name);
}

const char *record_device_name(const struct record *record)
{
    const char *name = record->gpu ? record->host->gpu.name : record->host->cpu.name;
    return *name ? name : record_device_noun(record);
}

const char *record_device_noun(const struct record *record)
{
    return record->gpu ? record->host->gpu.noun : "CPU";
}

bool record_names_transfers(const struct record *record)
{
    return text_equal(record->transfer_memory, "pageable") ||
           text_equal(record->transfer_memory, "none");
}

bool record_is_pageable(const struct record *record)
{
    return text_equal(record->transfer_memory, "pageable") ||
           strings_find(&record->warnings, WARNING_UNPINNED) >= 0;
}

int record_working_threads(const struct record *record)
{
    return record->threads_worked && record->threads_worked < record->threads
               ? record->threads_worked
               : record->threads;
}

int record_roof_threads(const struct record *record)
{
    const int cores = record->host->cpu.cores;
    return text_equal(record->threads_setting, "best") && cores ? cores : record->threads;
}

bool record_is_reduced_precision(const struct record *record)
{
    /* Several narrow products for each nominal one are how the lost digits are won back. */
    if (record->flops > 0 && record->work.executed_ops >= 2 * record->flops)
        return false;
    const char *unit = record->work.unit;
    const char *wanted = record->precision;
    if (text_equal(unit, "tf32"))
        return !text_equal(wanted, "tf32");
    if (is_tensor_unit(unit) && !text_equal(unit, "f64_tensor"))
        return text_equal(wanted, "f32") || text_equal(wanted, "f64");
    return text_equal(unit, "f32") && text_equal(wanted, "f64");
}

static bool file_sets(const struct outline_experiment *experiment, const char *key)
{
    for (size_t i = 0; experiment && i < experiment->axis_count; i++)
        if (!experiment->axes[i].searched && strings_find(&experiment->axes[i].keys, key) >= 0)
            return true;
    return false;
}

static bool was_set(const struct source *source, const char *name, bool if_unknown)
{
    const json_t *set = json_object_get(source->object, "set");
    if (!json_is_array(set))
        return source->experiment ? file_sets(source->experiment, name) : if_unknown;
    for (size_t i = 0; i < json_array_size(set); i++)
        if (text_equal(json_string_value(json_array_get(set, i)), name))
            return true;
    return false;
}

static struct fields read_settable(const struct source *source, const char *key, bool if_unknown)
{
    const struct fields fields = fields_read(json_object_get(source->object, key), source->arena);
    const json_t *hashes = json_object_get(source->object, "input_hashes");
    for (size_t i = 0; i < fields.count; i++) {
        struct field *field = &fields.items[i];
        if (source->experiment)
            field->label = outline_spelling(source->experiment, field->name);
        field->is_set = was_set(source, field->name, if_unknown);
        if (hashes)
            field->hash = arena_text(source->arena, get_text(hashes, field->name));
    }
    return fields;
}

static const char *read_text(const struct source *source, const char *key, const char *if_absent)
{
    const char *text = get_text(source->object, key);
    return *text ? arena_text(source->arena, text) : if_absent;
}

static struct interval read_interval(const json_t *object)
{
    const struct interval interval = {get_number(object, "median"), get_number(object, "ci_low"),
                                      get_number(object, "ci_high")};
    const bool bounded = isfinite(interval.low) && isfinite(interval.high);
    return bounded ? interval : (struct interval){interval.median, NAN, NAN};
}

static struct strings read_warnings(const struct source *source)
{
    const json_t *list = json_object_get(source->object, "warnings");
    struct strings warnings = {arena_take(source->arena, json_array_size(list), sizeof(char *)), 0};
    for (size_t i = 0; i < json_array_size(list); i++) {
        const char *warning = json_string_value(json_array_get(list, i));
        if (warning)
            warnings.items[warnings.count++] = arena_text(source->arena, warning);
    }
    return warnings;
}

static const struct search_summary *read_search(json_t *object, struct arena *arena)
{
    if (!json_is_object(object))
        return NULL;
    const json_t *ties = json_object_get(object, "ties");
    struct search_summary *search = arena_take(arena, 1, sizeof *search);
    *search = (struct search_summary){
        .strategy = arena_text(arena, get_text(object, "strategy")),
        .objective = arena_text(arena, get_text(object, "objective")),
        .space = get_number(object, "space"),
        .tried = get_number(object, "tried"),
        .seconds = get_number(object, "seconds"),
        .ties = arena_take(arena, json_array_size(ties), sizeof(struct fields)),
        .tie_count = json_array_size(ties),
    };
    for (size_t i = 0; i < search->tie_count; i++)
        search->ties[i] = fields_read(json_array_get(ties, i), arena);
    return search;
}

static void read_identity(struct record *record, const struct source *source)
{
    json_t *object = source->object;
    record->experiment = read_text(source, "experiment", "");
    record->plugin = read_text(source, "plugin", "");
    record->variant = read_text(source, "variant", "");
    record->gpu = starts_with(record->variant, "gpu/");

    record->params = read_settable(source, "params", true);
    const struct field *precision = fields_find(&record->params, "precision");
    record->precision = precision ? precision->text : "";
    record->tuning = read_settable(source, "tuning", record->phase == PHASE_NONE);
    record->threads = record->gpu ? 0 : get_count(object, "threads");
    record->threads_setting = read_text(source, "threads_setting", NULL);
    if (!record->threads_setting) {
        const bool counted =
            record->threads && (!source->experiment || file_sets(source->experiment, "threads"));
        record->threads_setting =
            counted ? arena_text(source->arena, exact_text(record->threads).text) : "all";
    }
    record->cache = read_text(source, "cache", "cold");
    record->transfer_memory = record->gpu ? read_text(source, TRANSFER_NAME, "pinned") : "";
    record->library = read_text(source, "library", "");
    record->picked = fields_read(json_object_get(object, "picked"), source->arena);
    record->place = get_number(object, "case");
    record->seed = get_number(object, "seed");
    record->round = get_count(object, "round");
}

static void read_samples(struct record *record, const struct source *source)
{
    const json_t *samples = json_object_get(source->object, "sample_seconds");
    record->samples = get_number(source->object, "samples");
    record->sample_seconds = arena_take(source->arena, json_array_size(samples), sizeof(double));
    for (size_t i = 0; i < json_array_size(samples); i++) {
        const json_t *sample = json_array_get(samples, i);
        if (json_is_number(sample))
            record->sample_seconds[record->sample_count++] = json_number_value(sample);
    }
}

static void read_measures(struct record *record, const struct source *source)
{
    json_t *object = source->object;
    const json_t *seconds = json_object_get(object, "seconds");
    record->seconds = read_interval(seconds);
    record->imported_as = read_text(source, "imported_as", "");
    record->kept_from = read_text(source, "kept_from", "");
    record->is_from_turns = json_object_get(object, "first_seconds");
    record->min_seconds = get_number(seconds, "min");
    record->mean_seconds = get_number(seconds, "mean");
    record->with_transfers = read_interval(json_object_get(object, "with_transfers_seconds"));
    record->upload = read_interval(json_object_get(object, "upload_seconds"));
    record->download = read_interval(json_object_get(object, "download_seconds"));
    record->prepare_seconds = get_number(object, "prepare_seconds");
    record->transfer_bytes = get_number(object, "transfer_bytes");
    read_samples(record, source);
    record->flops = get_number(object, "flops");
    record->items = get_number(object, "items");
    record->item_name = read_text(source, "item_name", "items");
    record->work = work_read(object);
    record->work.unit = read_text(source, "unit", "");
    record->derived = fields_read(json_object_get(object, "derived"), source->arena);
    record->first_call_seconds = get_number(object, "first_call_seconds");
    record->warm_start = get_flag(object, "warm_start");
    json_t *metrics = metrics_of(object);
    record->metrics = fields_read(metrics, source->arena);
    json_decref(metrics);
    record->kernels = kernel_list_read(object, source->arena);
    record->lines = hot_lines_read(object, source->arena);
    record->lines_problem = read_text(source, "lines_problem", "");
    record->enqueue_seconds = get_number(object, "enqueue_seconds");
    record->clock_hz = get_number(object, "clock_hz");
}

static void read_outputs(struct record *record, const struct source *source)
{
    json_t *outputs = json_object_get(source->object, "outputs"), *output = NULL;
    const char *name = NULL;
    if (!json_object_size(outputs))
        return;
    record->outputs = arena_take(source->arena, json_object_size(outputs), sizeof *record->outputs);
    json_object_foreach (outputs, name, output)
        record->outputs[record->output_count++] =
            (struct output_verdict){arena_text(source->arena, name), get_number(output, "error"),
                                    get_number(output, "tolerance")};
}

const char *record_parse(struct record *record, const struct case_line *line,
                         const struct outline_experiment *experiment, struct arena *arena)
{
    json_t *object = line->record;
    const struct source source = {object, experiment, arena};
    *record = (struct record){.line = line->number, .phase = line->phase};
    read_identity(record, &source);
    if (!*record->experiment || !*record->plugin || !*record->variant)
        return "it does not name its experiment, plugin and variant";

    if (!status_named(get_text(object, "status"), &record->status))
        return "its status is none of ok, wrong, crashed, timeout, error and skipped";
    record->suspect = record->status == STATUS_OK && get_flag(object, "suspect");
    record->method = get_count(object, "method") ? get_count(object, "method") : 1;
    record->message = read_text(&source, "message", "");
    record->warnings = read_warnings(&source);
    record->error = get_number(object, "error");
    record->tolerance = get_number(object, "tolerance");
    record->coverage = read_text(&source, "coverage", "");
    record->is_reference = record->status == STATUS_OK && get_flag(object, "reference");
    read_outputs(record, &source);
    const json_t *fingerprints = json_object_get(object, "fingerprints");
    record->checksum = get_number(object, "checksum");
    record->inputs_checksum = get_number(fingerprints, "inputs");
    record->reference_answer = fingerprint_read(json_object_get(fingerprints, "reference"), arena);
    record->rejected_answer = fingerprint_read(json_object_get(fingerprints, "rejected"), arena);
    record->threads_worked = get_count(object, "threads_worked");
    record->search = read_search(json_object_get(object, "search"), arena);

    read_measures(record, &source);
    if (record->status == STATUS_OK && !(record->seconds.median >= 0))
        return "it is ok, but seconds.median is not a time";
    return NULL;
}
