#include "query/section.h"

#include "ini/baseline_syntax.h"
#include "protocol/metrics.h"
#include "util/memory.h"
#include "util/scan.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

bool same_word(const char *a, const char *b)
{
    for (;; a++, b++) {
        a += strspn(a, "-_");
        b += strspn(b, "-_");
        if (!*a || tolower((unsigned char)*a) != tolower((unsigned char)*b))
            return *a == *b;
    }
}

static bool takes_name(const char *key)
{
    return key[strlen(key) - 1] == '.';
}

static bool spells(const char *typed, const char *key)
{
    return takes_name(key) ? starts_with(typed, key) : same_word(typed, key);
}

const struct entry *find_entry(const struct section *section, const char *key)
{
    for (size_t i = 0; i < section->entry_count; i++)
        if (spells(section->entries[i].key, key))
            return &section->entries[i];
    return NULL;
}

void read_section(struct query *spec, const struct section *section, const struct section_key *keys,
                  const struct strings *metrics, struct diagnostics *diagnostics)
{
    spec->section = section;
    spec->name = section->name;
    struct strings known = {0};
    for (const struct section_key *key = keys; key->name; key++)
        strings_format(&known, "%s%s", key->name, takes_name(key->name) ? "NAME" : "");
    for (size_t i = 0; i < section->entry_count; i++) {
        const struct entry *entry = &section->entries[i];
        const struct section_key *key = keys;
        while (key->name && !spells(entry->key, key->name))
            key++;
        const struct reading reading = {entry, key->choices, metrics, diagnostics};
        if (!key->name)
            diagnose_unknown(diagnostics, entry->place, entry->key, "key", entry->key, &known);
        else if (!takes_name(key->name) && find_entry(section, key->name) != entry)
            REJECT(&reading, "%s is given twice", key->name);
        else
            key->read(&reading, (char *)spec + key->offset);
    }
    strings_free(&known);
}

static void reject_value(const struct reading *reading, const struct strings *known)
{
    const struct entry *entry = reading->entry;
    diagnose_unknown(reading->diagnostics, entry->place, entry->key, "value", entry->value, known);
}

size_t choose_word(const struct reading *reading, const struct strings *words)
{
    for (size_t i = 0; i < words->count; i++)
        if (same_word(words->items[i], reading->entry->value))
            return i;
    reject_value(reading, words);
    return 0;
}

/* The field is an enum, which is stored as an unsigned int. */
void read_spec_choice(const struct reading *reading, void *field)
{
    struct strings words = strings_split(reading->choices, " ");
    *(unsigned *)field = (unsigned)choose_word(reading, &words);
    strings_free(&words);
}

void read_spec_list(const struct reading *reading, void *field)
{
    struct strings *list = field;
    struct strings parts = split_list(reading->entry->value, false);
    for (size_t i = 0; i < parts.count; i++)
        *APPEND(list->items, list->count) = unquoted_copy(parts.items[i]);
    strings_free(&parts);
    if (list->count == 0)
        REJECT(reading, "the list is empty");
}

/* A list in lower case, however it is typed: the names of keys or of styles. */
void read_spec_words(const struct reading *reading, void *field)
{
    const struct strings *list = field;
    read_spec_list(reading, field);
    for (size_t i = 0; i < list->count; i++)
        make_lower_case(list->items[i]);
}

/* A title, caption or axis label, which `none` removes. */
void read_spec_text(const struct reading *reading, void *field)
{
    const char *value = reading->entry->value;
    *(const char **)field = strcasecmp(value, "none") == 0 ? "" : value;
}

void read_spec_where(const struct reading *reading, void *field)
{
    *(struct expression **)field = expression_parse(reading->entry, reading->diagnostics);
}

void read_spec_x(const struct reading *reading, void *field)
{
    struct query *query = field;
    const char *value = reading->entry->value;
    query->x_is_derived = starts_with(value, DERIVED_PREFIX);
    query->x = copy_text(value + (query->x_is_derived ? strlen(DERIVED_PREFIX) : 0));
    if (!query->x_is_derived)
        make_lower_case(query->x);
}

void read_spec_sort(const struct reading *reading, void *field)
{
    char *sort = *(char **)field = copy_text(reading->entry->value);
    if (!starts_with(sort, DERIVED_PREFIX))
        make_lower_case(sort);
}

void read_spec_measure(const struct reading *reading, void *field)
{
    struct measure *measure = field;
    const char *value = reading->entry->value;
    /* In the order of enum measure_kind. */
    struct strings known = strings_split("auto flops bytes items roof energy time", " ");
    for (const struct metric *metric = known_metrics; metric->name; metric++)
        strings_add(&known, metric->name);
    for (size_t i = 0; i < reading->metrics->count; i++)
        add_once(&known, reading->metrics->items[i]);

    enum measure_kind kind = MEASURE_AUTO;
    while (kind <= MEASURE_TIME && !same_word(known.items[kind], value))
        kind++;
    if (kind <= MEASURE_TIME)
        measure->kind = kind;
    else if (starts_with(value, METRICS_PREFIX) && value[strlen(METRICS_PREFIX)])
        *measure = (struct measure){MEASURE_METRIC, .metric = value + strlen(METRICS_PREFIX)};
    else if (strings_find(&known, value) >= 0)
        *measure = (struct measure){MEASURE_METRIC, .metric = value};
    else
        reject_value(reading, &known);
    strings_free(&known);
}

/* A value without a slash may be a folder's label, so it is not parsed. */
void read_spec_baseline(const struct reading *reading, void *field)
{
    struct query *query = field;
    query->baseline_text = reading->entry->value;
    if (!*query->baseline_text)
        REJECT(reading, "name a variant, or the label of an overlaid folder");
    else if (strchr(query->baseline_text, '/'))
        query->baseline = baseline_parse(reading->entry, reading->diagnostics);
}

char *name_after_dot(const struct reading *reading)
{
    char *name = unquoted_copy(skip_blanks(strchr(reading->entry->key, '.') + 1));
    if (!*name)
        REJECT(reading, "a name must follow the dot");
    return name;
}

void read_spec_label(const struct reading *reading, void *field)
{
    struct query *query = field;
    *APPEND(query->labelled.items, query->labelled.count) = name_after_dot(reading);
    strings_add(&query->labels, reading->entry->value);
    if (!*reading->entry->value)
        REJECT(reading, "the label is empty");
}
