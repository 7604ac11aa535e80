/* The keys of imported cases, which decide what is pooled and what is ranked. */
#include "results/importer.h"

#include "util/memory.h"
#include "util/scan.h"
#include "util/tally.h"

#include <math.h>
#include <string.h>

enum {
    MOST_KEYS = 200 /* of one experiment */
};

static const char *key_name(struct importer *importer, const char *given)
{
    char *name = (char *)arena_format(&importer->arena, "%s%s",
                                      is_one_of(*given, LETTERS) ? "" : "key_", given);
    make_lower_case(name);
    for (char *at = name; *at; at++)
        if (!is_one_of(*at, LETTERS DIGITS))
            *at = '_';
    name = trim(name, "_");
    static const char *const ours[] = {"threads",    "cache",  "variant",
                                       "experiment", "plugin", "folder"};
    for (size_t i = 0; i < COUNT_OF(ours); i++)
        if (text_equal(name, ours[i]))
            name = (char *)arena_format(&importer->arena, "%s_", name);
    const struct strings *renames = importer->request->renames;
    for (size_t i = 0; i < renames->count; i++) {
        if (starts_with(renames->items[i], name) && renames->items[i][strlen(name)] == '=') {
            map_put(&importer->renamed, renames->items[i], importer);
            return renames->items[i] + strlen(name) + 1;
        }
    }
    return name;
}

void importer_put_key(struct importer *importer, json_t *record, const char *table,
                      const char *name, const json_t *value)
{
    json_t *keys = json_object_get(record, table);
    const char *key = key_name(importer, name);
    while (json_object_get(keys, key))
        key = arena_format(&importer->arena, "%s_", key);
    char *dumped = json_is_string(value) ? NULL : json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT);
    const char *text = json_is_string(value) ? json_string_value(value) : dumped ? dumped : "";
    json_t *number = json_loads(text, JSON_DECODE_ANY, NULL);
    const double real = json_real_value(number);
    /* 1.0 is the same key as 1. */
    if (json_is_real(number) && fabs(real) < 0x1p53 && real == trunc(real))
        put_integer(keys, key, (long long)real);
    else if (json_is_number(number))
        json_object_set(keys, key, number);
    else
        put_text(keys, key, text);
    json_decref(number);
    free(dumped);
    if (text_equal(table, "params"))
        add_unique_text(json_object_get(record, "set"), key);
}

const char *importer_case_of(struct importer *importer, const json_t *record)
{
    const char *params = arena_adopt(&importer->arena,
                                     json_dumps(json_object_get(record, "params"), JSON_SORT_KEYS));
    const char *variant = get_text(record, "variant");
    return arena_format(&importer->arena, "%s\n%s\n%s\n%s\n%d\n%s", get_text(record, "experiment"),
                        variant, get_text(record, "cache"), get_text(record, "threads_setting"),
                        starts_with(variant, "gpu/") ? 0 : get_count(record, "threads"), params);
}

/* Cases are ranked against each other if the keys that both have are equal. So one that lacks a key
 * of its experiment gets it, with the value `none`. */
static bool share_keys(struct importer *importer, json_t *records)
{
    json_t *all = json_object(), *record = NULL, *value = NULL;
    size_t i = 0;
    const char *key = NULL;
    json_array_foreach (records, i, record)
        json_object_update(all, json_object_get(record, "params"));
    const bool fits = json_object_size(all) <= MOST_KEYS;
    for (i = 0; fits && (record = json_array_get(records, i)); i++) {
        json_object_foreach (all, key, value) {
            if (!json_object_get(json_object_get(record, "params"), key)) {
                put_text(json_object_get(record, "params"), key, "none");
                add_unique_text(json_object_get(record, "set"), key);
            }
        }
    }
    json_decref(all);
    return fits || importer_refuse(importer, "%.80s has more than %d keys",
                                   get_text(json_array_get(records, 0), "experiment"), MOST_KEYS);
}

static void add_options_if_needed(struct importer *importer, json_t *records)
{
    struct map first = {0};
    bool is_needed = false;
    json_t *record = NULL;
    size_t i = 0;
    json_array_foreach (records, i, record) {
        const char *identity = importer_case_of(importer, record);
        const json_t *twin = map_get(&first, identity);
        is_needed |= twin && !text_equal(get_text(twin, IMPORTED_OPTIONS),
                                         get_text(record, IMPORTED_OPTIONS));
        map_put(&first, identity, record);
    }
    map_free(&first);
    json_array_foreach (records, i, record) {
        if (is_needed)
            importer_put_key(importer, record, "params", "options",
                             json_object_get(record, IMPORTED_OPTIONS));
        json_object_del(record, IMPORTED_OPTIONS);
    }
}

/* Records of one case would be pooled, though the file has them as different benchmarks. */
static void number_copies(struct importer *importer, json_t *records)
{
    struct tally cases = {0};
    json_t *numbers = json_array(), *record = NULL;
    size_t i = 0;
    json_array_foreach (records, i, record) {
        const size_t place = tally_add(&cases, importer_case_of(importer, record));
        json_array_append_new(numbers, json_integer((json_int_t)cases.counts[place]));
    }
    if (cases.names.count < json_array_size(records))
        json_array_foreach (records, i, record)
            importer_put_key(importer, record, "params", "copy", json_array_get(numbers, i));
    json_decref(numbers);
    tally_free(&cases);
}

bool importer_separate_cases(struct importer *importer, bool has_tunables)
{
    json_t *experiments = json_object(), *record = NULL, *records = NULL;
    size_t i = 0;
    json_array_foreach (importer->records, i, record) {
        put_text(record, "imported_as",
                 arena_pair(&importer->arena, importer_case_of(importer, record),
                            get_text(record, IMPORTED_OPTIONS)));
        const char *name = get_text(record, "experiment");
        if (!json_object_get(experiments, name))
            json_object_set_new(experiments, name, json_array());
        json_array_append(json_object_get(experiments, name), record);
    }
    const char *name = NULL;
    bool fine = true;
    json_object_foreach (experiments, name, records) {
        fine = fine && (has_tunables || share_keys(importer, records));
        add_options_if_needed(importer, records);
        number_copies(importer, records);
    }
    json_decref(experiments);
    return fine;
}
