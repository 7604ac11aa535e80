#include "query/keys.h"

#include "chart/kinds/kinds.h"
#include "ini/core_keys.h"
#include "util/arena.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/scan.h"
#include "util/strbuf.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void list_experiments(const struct sources *sources, struct tally *experiments)
{
    for (size_t i = 0; i < sources->count; i++)
        for (size_t j = 0; j < sources->studies[i]->part_count; j++)
            tally_add(experiments, sources->studies[i]->parts[j].experiment->name);
}

struct field case_field(const struct chart_case *one, const char *name)
{
    const struct record *record = one->outcome->record;
    const struct field *own = record_field(record, name);
    if (own)
        return *own;
    struct field field = {.name = name, .number = NAN, .is_set = true};
    if (text_equal(name, "threads") && record->threads > 0) {
        field.text = one->threads;
        field.number = text_equal(record->threads_setting, "best") ? NAN : (double)record->threads;
    } else if (text_equal(name, TRANSFER_NAME) && record->gpu) {
        field.text = record->transfer_memory;
    } else if (text_equal(name, "cache")) {
        field.text = record->cache;
    } else if (text_equal(name, "variant")) {
        field.text = record->variant;
    } else if (text_equal(name, "experiment")) {
        field.text = record->experiment;
    } else if (text_equal(name, "plugin")) {
        field.text = record->plugin;
    } else if (text_equal(name, "folder")) {
        field.text = one->results->label;
    }
    return field;
}

static bool look_up(const void *one, const char *name, struct operand *value)
{
    const struct field field = case_field(one, name);
    *value = (struct operand){field.number, isnan(field.number) ? field.text : NULL, false};
    return field.text != NULL;
}

void cases_add(struct chart_cases *cases, const struct chart_case *one)
{
    *APPEND(cases->items, cases->count) = one;
}

/* Shards of one run may have landed on different hardware, and one line must not join them. */
static void name_devices(const struct chart_cases *cases, size_t first, struct arena *arena)
{
    struct tally devices[2] = {0};
    for (size_t i = first; i < cases->count; i++) {
        const struct record *record = cases->items[i]->outcome->record;
        if (record->status == STATUS_OK)
            tally_add(&devices[record->gpu], record_device_name(record));
    }
    for (size_t i = first; i < cases->count; i++) {
        struct chart_case *one = (struct chart_case *)cases->items[i];
        if (devices[one->outcome->record->gpu].names.count > 1)
            one->origin = arena_pair(arena, one->origin, record_device_name(one->outcome->record));
    }
    tally_free(&devices[0]);
    tally_free(&devices[1]);
}

static void select_part(struct chart_cases *cases, struct chart_case like,
                        const struct chart_spec *spec, struct arena *arena)
{
    const struct study_part *part = like.part;
    for (size_t i = 0; i < part->outcome_count; i++) {
        const struct record *record = part->outcomes[i].record;
        if (spec->variants.count && !has_any_case(&spec->variants, record->variant))
            continue;
        struct chart_case *one = arena_take(arena, 1, sizeof *one);
        *one = like;
        one->outcome = &part->outcomes[i];
        if (part->outcomes[i].shares_count || text_equal(record->threads_setting, "best"))
            snprintf(one->threads, sizeof one->threads, "%s", record->threads_setting);
        else
            snprintf(one->threads, sizeof one->threads, "%d", record->threads);
        if (!spec->where || expression_allows(spec->where, look_up, one))
            cases_add(cases, one);
    }
}

const struct study *baseline_folder(const struct sources *sources, const struct chart_spec *spec)
{
    for (size_t i = 0; i < sources->count; i++) {
        const char *label = sources->studies[i]->results->label;
        if (text_equal(label, spec->baseline_text) ||
            (sources->count > 1 && text_equal(label, spec->baseline.experiment)))
            return sources->studies[i];
    }
    return NULL;
}

/* The one of that name if it has the variant, and otherwise the first that has. */
static const char *experiment_with(const struct study *study, const char *name, const char *variant)
{
    const char *first = NULL;
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct record *record = study->outcomes[i].record;
        if (text_equal(record->variant, variant) &&
            (!first || text_equal(record->experiment, name)))
            first = record->experiment;
    }
    return first;
}

static const struct study_part *with_asked_baseline(const struct study_part *part,
                                                    const struct study *own,
                                                    const struct sources *sources,
                                                    const struct chart_spec *spec,
                                                    struct arena *arena)
{
    if (!spec->baseline_text)
        return part;
    const struct study *other = baseline_folder(sources, spec);
    if (other && text_equal(other->results->label, spec->baseline_text))
        return part_against_twins(part, other, arena);
    struct baseline rule = spec->baseline;
    if (other)
        rule.experiment = (char *)experiment_with(other, part->experiment->name, rule.variant);
    if (!rule.variant)
        rule.variant = (char *)spec->baseline_text;
    return part_against(part, rule, other ? other : own, other != NULL, arena);
}

struct chart_cases select_cases(const struct sources *sources, const struct chart_spec *spec,
                                struct arena *arena)
{
    struct chart_cases cases = {0};
    const bool joins_folders = has_trait(spec, CHART_OVER_FOLDERS);
    for (size_t i = 0; i < sources->count; i++) {
        const struct study *study = sources->studies[i];
        const char *folder = sources->count > 1 ? study->results->label : "";
        struct chart_case like = {
            .results = study->results, .folder = folder, .origin = joins_folders ? "" : folder};
        const size_t first = cases.count;
        for (size_t j = 0; j < study->part_count; j++) {
            if (!spec_takes_experiment(spec, study->parts[j].experiment->name))
                continue;
            like.part = with_asked_baseline(&study->parts[j], study, sources, spec, arena);
            select_part(&cases, like, spec, arena);
        }
        if (!joins_folders)
            name_devices(&cases, first, arena);
    }
    if (joins_folders)
        name_devices(&cases, 0, arena);
    return cases;
}

struct chart_cases cases_that_are_ok(const struct chart_cases *cases)
{
    struct chart_cases ok = {0};
    for (size_t i = 0; i < cases->count; i++)
        if (outcome_is_ok(cases->items[i]->outcome))
            cases_add(&ok, cases->items[i]);
    return ok;
}

void cases_free(struct chart_cases *cases)
{
    free(cases->items);
    *cases = (struct chart_cases){0};
}

static const char *file_name(const char *path)
{
    return *path == '/' ? strrchr(path, '/') + 1 : path;
}

static size_t shared_folder_length(const struct names *paths)
{
    const char *first = paths->items[0];
    size_t length = strlen(first);
    for (size_t i = 1; i < paths->count; i++)
        while (strncmp(first, paths->items[i], length) != 0)
            length--;
    while (length && first[length - 1] != '/')
        length--;
    return length;
}

/* A value that nobody set is a default. It may follow another parameter, as m follows n, or be a
 * search's winner; then it is no key of its own. */
struct key describe_key(const struct chart_cases *cases, const char *name)
{
    struct key key = {.name = name, .numeric = true, .with_defaults = true};
    struct tally values = {0}, file_names = {0};
    const char *usual = NULL;
    for (size_t i = 0; i < cases->count; i++) {
        const struct field field = case_field(cases->items[i], name);
        if (!field.text)
            continue;
        key.numeric &= !isnan(field.number);
        if (field.is_set) {
            tally_add(&values, field.text);
        } else {
            key.with_defaults &= !usual || text_equal(usual, field.text);
            usual = field.text;
        }
    }
    if (usual && key.with_defaults)
        tally_add(&values, usual);
    for (size_t i = 0; i < values.names.count && !key.numeric; i++)
        tally_add(&file_names, file_name(values.names.items[i]));
    key.distinct = values.names.count;
    key.varies = key.distinct > 1 || !key.with_defaults;
    if (!key.numeric && file_names.names.count < key.distinct)
        key.folder = shared_folder_length(&values.names);
    tally_free(&values);
    tally_free(&file_names);
    return key;
}

const struct key *keys_find(const struct keys *keys, const char *name)
{
    for (size_t i = 0; i < keys->count; i++)
        if (text_equal(keys->items[i].name, name))
            return &keys->items[i];
    return NULL;
}

static void add_key(struct keys *keys, const struct chart_cases *cases, const char *name)
{
    enum {
        MOST_KEYS = 200 /* more than a plugin may have, so only a damaged folder gets here */
    };
    if (!keys_find(keys, name) && keys->count < MOST_KEYS)
        *APPEND(keys->items, keys->count) = describe_key(cases, name);
}

static void add_in_file_order(struct keys *keys, const struct chart_cases *cases,
                              const struct outcome *outcome)
{
    for (size_t i = 0; i < outcome->experiment->axis_count; i++) {
        const struct names *names = &outcome->experiment->axes[i].keys;
        for (size_t j = 0; j < names->count; j++) {
            const struct field *field = record_field(outcome->record, names->items[j]);
            if (field && field->is_set)
                add_key(keys, cases, field->name);
        }
    }
}

struct keys find_keys(const struct chart_cases *cases)
{
    struct keys keys = {0};
    for (size_t i = 0; i < cases->count; i++) {
        const struct record *record = cases->items[i]->outcome->record;
        add_in_file_order(&keys, cases, cases->items[i]->outcome);
        const struct fields *lists[] = {&record->params, &record->tuning};
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            for (size_t j = 0; j < lists[list]->count; j++)
                if (lists[list]->items[j].is_set)
                    add_key(&keys, cases, lists[list]->items[j].name);
    }
    add_key(&keys, cases, "threads");
    add_key(&keys, cases, "cache");
    bool has_pageable = false;
    for (size_t i = 0; i < cases->count; i++)
        has_pageable |= text_equal(cases->items[i]->outcome->record->transfer_memory, "pageable");
    if (has_pageable)
        add_key(&keys, cases, TRANSFER_NAME);
    return keys;
}

void keys_free(struct keys *keys)
{
    free(keys->items);
    *keys = (struct keys){0};
}

const char *key_text(const struct key *key, const struct chart_case *one, struct arena *arena)
{
    const struct field field = case_field(one, key->name);
    if (!field.text || !(field.is_set || key->with_defaults))
        return "";
    if (!isnan(field.number))
        return arena_copy(arena, count_text(field.number).text);
    return key->folder && key->folder <= strlen(field.text) ? field.text + key->folder
                                                            : file_name(field.text);
}

static bool speaks_for_itself(const struct key *key, const char *value)
{
    static const char *const vague[] = {"yes", "no",   "on",   "off",     "true", "false",
                                        "all", "none", "auto", "default", "best"};
    for (size_t i = 0; i < COUNT_OF(vague); i++)
        if (text_equal(value, vague[i]))
            return false;
    return !key->numeric && strlen(value) > 1;
}

const char *key_phrase(const struct key *key, const struct chart_case *one, struct arena *arena)
{
    const char *value = key_text(key, one, arena);
    if (!*value)
        return value;
    if (text_equal(key->name, "threads"))
        return text_equal(value, "best") ? "best threads"
                                         : arena_format(arena, "%s thread%s", one->threads,
                                                        plural(one->outcome->record->threads));
    if (text_equal(key->name, "cache"))
        return arena_format(arena, "%s cache", value);
    return speaks_for_itself(key, value) ? value : arena_format(arena, "%s = %s", key->name, value);
}

const char *keys_phrase(const struct keys *keys, const struct chart_case *one, struct arena *arena)
{
    const char *phrase = "";
    for (size_t i = 0; i < keys->count; i++)
        phrase = arena_pair(arena, phrase, key_phrase(&keys->items[i], one, arena));
    return phrase;
}

const char *keys_text(const struct keys *keys, const struct chart_case *one, struct arena *arena)
{
    const char *values = "";
    for (size_t i = 0; i < keys->count; i++)
        values = arena_pair(arena, values, key_text(&keys->items[i], one, arena));
    return values;
}

const char *keys_names(const struct keys *keys, struct arena *arena)
{
    const char *names = "";
    for (size_t i = 0; i < keys->count; i++)
        names = arena_pair(arena, names, keys->items[i].name);
    return names;
}

bool varied_together(const struct chart_case *one, const char *first, const char *second)
{
    const struct outline_experiment *experiment = one->outcome->experiment;
    for (size_t i = 0; i < experiment->axis_count; i++) {
        const struct names *keys = &experiment->axes[i].keys;
        if (names_find(keys, first) >= 0 && names_find(keys, second) >= 0)
            return true;
    }
    return false;
}
