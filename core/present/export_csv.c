/* A row for each case. Its columns are the fields of the JSON export, so the two agree. */
#include "present/escape.h"
#include "present/export_json.h"
#include "present/present.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/strbuf.h"
#include "util/tally.h"

#include <string.h>

/* A column is a field of case_json, or one bound of it. */
struct csv_column {
    const char *field, *bound, *suffix;
};

static const struct csv_column before_keys[] = {
    {"experiment", NULL, ""}, {"plugin", NULL, ""}, {"variant", NULL, ""}};

static const struct csv_column after_keys[] = {
    {"threads", NULL, ""},
    {"cache", NULL, ""},
    {"status", NULL, ""},
    {"seconds", "median", ""},
    {"seconds", "ci_low", "_low"},
    {"seconds", "ci_high", "_high"},
    {"interval", NULL, ""},
    {"rounds", NULL, ""},
    {"with_transfers_seconds", "median", ""},
    {"with_transfers_seconds", "ci_low", "_low"},
    {"with_transfers_seconds", "ci_high", "_high"},
    {"first_call_seconds", NULL, ""},
    {"warm_start", NULL, ""},
    {"flops", NULL, ""},
    {"bytes", NULL, ""},
    {"items", NULL, ""},
    {"item_name", NULL, ""},
    {"unit", NULL, ""},
    {"executed_ops", NULL, ""},
    {"flops_per_s", NULL, ""},
    {"bytes_per_s", NULL, ""},
    {"items_per_s", NULL, ""},
    {"roof", NULL, ""},
    {"roof_share", NULL, ""},
    {"baseline", NULL, ""},
    {"speedup", "median", ""},
    {"speedup", "ci_low", "_low"},
    {"speedup", "ci_high", "_high"},
    {"speedup_with_transfers", "median", ""},
    {"speedup_with_transfers", "ci_low", "_low"},
    {"speedup_with_transfers", "ci_high", "_high"},
};

static const struct csv_column after_metrics[] = {
    {"error", NULL, ""},  {"tolerance", NULL, ""}, {"coverage", NULL, ""},
    {"device", NULL, ""}, {"hostname", NULL, ""},
};

/* If a parameter has one of these names, the parameter keeps the plain heading. */
static const struct csv_column latecomers[] = {{"mean_seconds", NULL, ""},
                                               {"method", NULL, ""},
                                               {"suspect", NULL, ""},
                                               {"threads_setting", NULL, ""},
                                               {"library", NULL, ""},
                                               {"transfer_memory", NULL, ""},
                                               {"upload_seconds", "median", ""},
                                               {"download_seconds", "median", ""},
                                               {"prepare_seconds", NULL, ""}};

static const struct csv_column texts[] = {{"warnings", NULL, ""}, {"message", NULL, ""}};

struct csv_columns {
    struct csv_column *items;
    size_t count;
};

static void add_columns(struct csv_columns *columns, const struct csv_column *more, size_t count)
{
    for (size_t i = 0; i < count; i++)
        *APPEND(columns->items, columns->count) = more[i];
}

/* Those between the keys and the derived values. Other metrics come last of all. */
static struct csv_columns fixed_columns(void)
{
    struct csv_columns columns = {0};
    add_columns(&columns, after_keys, COUNT_OF(after_keys));
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        if (metric->top_level)
            add_columns(&columns, &(struct csv_column){metric->name, NULL, ""}, 1);
    add_columns(&columns, after_metrics, COUNT_OF(after_metrics));
    add_columns(&columns, latecomers, COUNT_OF(latecomers));
    add_columns(&columns, texts, COUNT_OF(texts));
    return columns;
}

static bool is_heading(const char *name, const struct csv_column *columns, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (starts_with(name, columns[i].field) &&
            text_equal(name + strlen(columns[i].field), columns[i].suffix))
            return true;
    return false;
}

static bool is_latecomer(const char *name)
{
    return is_heading(name, latecomers, COUNT_OF(latecomers));
}

static void write_headings(FILE *to, const struct csv_column *columns, size_t count, bool first,
                           const struct strings *keys)
{
    for (size_t i = 0; i < count; i++) {
        const char *field = columns[i].field;
        const bool yields = is_latecomer(field) && strings_find(keys, field) >= 0;
        fprintf(to, "%s%s%s%s", first && i == 0 ? "" : ",", yields ? "case." : "", field,
                columns[i].suffix);
    }
}

static void write_key_headings(FILE *to, const struct strings *keys, const char *prefix,
                               const struct csv_columns *fixed)
{
    for (size_t i = 0; i < keys->count; i++) {
        const char *name = keys->items[i];
        const bool taken = is_heading(name, before_keys, COUNT_OF(before_keys)) ||
                           (is_heading(name, fixed->items, fixed->count) && !is_latecomer(name));
        char *heading = format_text("%s%s", *prefix ? prefix : taken ? "params." : "", name);
        putc(',', to);
        write_csv_text(to, heading);
        free(heading);
    }
}

static void write_value(FILE *to, const json_t *value)
{
    if (json_is_number(value)) {
        fputs(exact_text(json_number_value(value)).text, to);
    } else if (json_is_boolean(value)) {
        fputs(json_is_true(value) ? "true" : "false", to);
    } else if (json_is_string(value)) {
        write_csv_text(to, json_string_value(value));
    } else {
        struct strbuf list = {0};
        for (size_t i = 0; i < json_array_size(value); i++) {
            strbuf_separate(&list, " | ");
            strbuf_add(&list, json_string_value(json_array_get(value, i)));
        }
        write_csv_text(to, strbuf_text(&list));
        strbuf_free(&list);
    }
}

static void write_values(FILE *to, const json_t *object, const struct csv_column *columns,
                         size_t count, bool first)
{
    for (size_t i = 0; i < count; i++) {
        const json_t *value = json_object_get(object, columns[i].field);
        if (i > 0 || !first)
            putc(',', to);
        write_value(to, columns[i].bound ? json_object_get(value, columns[i].bound) : value);
    }
}

static void write_keys(FILE *to, const struct strings *keys, const struct fields *fields,
                       const struct fields *otherwise)
{
    for (size_t i = 0; i < keys->count; i++) {
        const struct field *field = fields_find(fields, keys->items[i]);
        if (!field && otherwise)
            field = fields_find(otherwise, keys->items[i]);
        putc(',', to);
        if (field && isnan(field->number))
            write_csv_text(to, field->text);
        else if (field)
            fputs(field->text, to);
    }
}

static struct strings other_metrics(const struct study *study)
{
    struct tally all = {0};
    for (size_t i = 0; i < study->outcome_count; i++)
        tally_fields(&all, &study->outcomes[i].metrics);
    struct strings others = {0};
    for (size_t i = 0; i < all.names.count; i++)
        if (!metric_named(all.names.items[i]).top_level)
            strings_add(&others, all.names.items[i]);
    tally_free(&all);
    return others;
}

void export_csv(FILE *to, const struct study *study)
{
    struct tally keys = {0};
    struct tally derived = {0};
    struct strings metrics = other_metrics(study);
    const struct csv_columns fixed = fixed_columns();
    for (size_t i = 0; i < study->outcome_count; i++)
        tally_fields(&keys, &study->outcomes[i].record->params);
    for (size_t i = 0; i < study->outcome_count; i++) {
        tally_fields(&keys, &study->outcomes[i].record->tuning);
        tally_fields(&derived, &study->outcomes[i].record->derived);
    }
    write_headings(to, before_keys, COUNT_OF(before_keys), true, &keys.names);
    write_key_headings(to, &keys.names, "", &fixed);
    write_headings(to, fixed.items, fixed.count, false, &keys.names);
    write_key_headings(to, &derived.names, "derived.", &fixed);
    write_key_headings(to, &metrics, METRICS_PREFIX, &fixed);
    putc('\n', to);
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct record *record = study->outcomes[i].record;
        json_t *object = case_json(&study->outcomes[i]);
        write_values(to, object, before_keys, COUNT_OF(before_keys), true);
        write_keys(to, &keys.names, &record->params, &record->tuning);
        write_values(to, object, fixed.items, fixed.count, false);
        write_keys(to, &derived.names, &record->derived, NULL);
        write_keys(to, &metrics, &study->outcomes[i].metrics, NULL);
        putc('\n', to);
        json_decref(object);
    }
    tally_free(&keys);
    tally_free(&derived);
    strings_free(&metrics);
    free(fixed.items);
}
