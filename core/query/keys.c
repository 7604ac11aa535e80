#include "query/keys.h"

#include "ini/core_keys.h"
#include "query/measure.h"
#include "util/memory.h"

#include <math.h>
#include <stdint.h>
#include <string.h>

static const char *file_name(const char *path)
{
    return *path == '/' ? strrchr(path, '/') + 1 : path;
}

/* The length of the folder that both paths begin with, within their first `limit` bytes. */
static size_t shared_folder(const char *a, const char *b, size_t limit)
{
    size_t folder = 0;
    for (size_t i = 0; i < limit && a[i] && a[i] == b[i]; i++)
        if (a[i] == '/')
            folder = i + 1;
    return folder;
}

/* Counts one case's value. A key starts with only its name, and with `numeric` true. */
static void key_include(struct key *key, const struct field *field)
{
    if (key->users++ == 0) {
        key->first = field->text;
        key->spelling = field->label;
    }
    key->is_set |= field->is_set;
    key->varies |= !text_equal(key->first, field->text);
    key->numeric &= !isnan(field->number);
}

/* A value that the file did not set is a default. Where defaults differ, they follow another
 * parameter, as m follows n, or are a search's winners, and they do not count as values. */
struct key describe_key(const struct cases *cases, const char *name)
{
    struct key key = {.name = name, .numeric = true, .with_defaults = true};
    struct tally values = {0}, file_names = {0};
    const char *usual = NULL;
    for (size_t i = 0; i < cases->count; i++) {
        const struct field field = case_field(cases->items[i], name);
        if (!field.text)
            continue;
        key_include(&key, &field);
        if (field.is_set) {
            tally_add(&values, field.text);
        } else {
            key.with_defaults &= !usual || text_equal(usual, field.text);
            usual = field.text;
        }
    }
    if (usual && key.with_defaults)
        tally_add(&values, usual);
    key.distinct = values.names.count;
    /* A path is shown as its file name, unless two paths have the same one. */
    size_t folder = SIZE_MAX;
    for (size_t i = 0; i < key.distinct && !key.numeric; i++) {
        tally_add(&file_names, file_name(values.names.items[i]));
        folder = shared_folder(values.names.items[0], values.names.items[i], folder);
    }
    key.folder = !key.numeric && file_names.names.count < key.distinct ? folder : 0;
    tally_free(&values);
    tally_free(&file_names);
    return key;
}

void keys_add(struct keys *keys, struct key key, struct arena *arena)
{
    *ARENA_APPEND(arena, keys->items, keys->count) = key;
}

const struct key *keys_find(const struct keys *keys, const char *name)
{
    for (size_t i = 0; i < keys->count; i++)
        if (text_equal(keys->items[i].name, name))
            return &keys->items[i];
    return NULL;
}

static void add_key(struct keys *keys, const struct cases *cases, const char *name,
                    struct arena *arena)
{
    enum {
        MOST_KEYS = 200 /* more than a plugin may have, so only a damaged folder gets here */
    };
    if (!keys_find(keys, name) && keys->count < MOST_KEYS)
        keys_add(keys, describe_key(cases, name), arena);
}

static void add_set_keys(struct keys *keys, const struct cases *cases,
                         const struct outcome *outcome, struct arena *arena)
{
    /* First in the order of the file, and then any that it does not list. */
    for (size_t i = 0; i < outcome->experiment->axis_count; i++) {
        const struct strings *names = &outcome->experiment->axes[i].keys;
        for (size_t j = 0; j < names->count; j++) {
            const struct field *field = record_field(outcome->record, names->items[j]);
            if (field && field->is_set)
                add_key(keys, cases, field->name, arena);
        }
    }
    const struct fields *lists[] = {&outcome->record->params, &outcome->record->tuning};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t j = 0; j < lists[list]->count; j++)
            if (lists[list]->items[j].is_set)
                add_key(keys, cases, lists[list]->items[j].name, arena);
}

struct keys find_keys(const struct cases *cases, struct arena *arena)
{
    struct keys keys = {0};
    bool names_transfers = false;
    for (size_t i = 0; i < cases->count; i++) {
        add_set_keys(&keys, cases, cases->items[i]->outcome, arena);
        names_transfers |= record_names_transfers(cases->items[i]->outcome->record);
    }
    add_key(&keys, cases, "threads", arena);
    add_key(&keys, cases, "cache", arena);
    if (names_transfers)
        add_key(&keys, cases, TRANSFER_NAME, arena);
    return keys;
}

const char *key_text(const struct key *key, const struct selected_case *one, struct arena *arena)
{
    const struct field field = case_field(one, key->name);
    if (!field.text || !(field.is_set || key->with_defaults))
        return "";
    if (!isnan(field.number))
        return arena_copy(arena, count_text(field.number).text);
    return key->folder && key->folder <= strlen(field.text) ? field.text + key->folder
                                                            : file_name(field.text);
}

static bool is_workload_key(const struct key *key)
{
    return text_equal(key->name, WORKLOAD_KEY) || text_equal(key->name, "plugin") ||
           text_equal(key->name, "experiment");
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

const char *key_phrase(const struct key *key, const struct selected_case *one, struct arena *arena)
{
    const char *value = key_text(key, one, arena);
    if (!*value || (is_workload_key(key) && !key->numeric))
        return value;
    if (text_equal(key->name, "threads"))
        return text_equal(value, "best") ? "best threads"
                                         : arena_format(arena, "%s thread%s", one->threads,
                                                        plural(one->outcome->record->threads));
    if (text_equal(key->name, "cache"))
        return arena_format(arena, "%s cache", value);
    return speaks_for_itself(key, value) ? value
                                         : arena_format(arena, "%s = %s", key_heading(key), value);
}

const char *keys_phrase(const struct keys *keys, const struct selected_case *one,
                        struct arena *arena)
{
    const char *phrase = "";
    for (size_t i = 0; i < keys->count; i++)
        phrase = arena_pair(arena, phrase, key_phrase(&keys->items[i], one, arena));
    return phrase;
}

const char *keys_text(const struct keys *keys, const struct selected_case *one, struct arena *arena)
{
    const char *values = "";
    for (size_t i = 0; i < keys->count; i++)
        values = arena_pair(arena, values, key_text(&keys->items[i], one, arena));
    return values;
}

const char *key_heading(const struct key *key)
{
    return text_equal(key->name, "plugin") ? WORKLOAD_KEY
           : key->spelling                 ? key->spelling
                                           : key->name;
}

const struct key *workload_key(const struct keys *keys)
{
    for (size_t i = 0; i < keys->count; i++)
        if (is_workload_key(&keys->items[i]))
            return &keys->items[i];
    return NULL;
}

bool names_alternatives(const struct cases *cases, const char *name)
{
    bool is_tunable = false;
    for (size_t i = 0; i < cases->count && !is_tunable; i++)
        is_tunable = fields_find(&cases->items[i]->outcome->record->tuning, name);
    return is_tunable || text_equal(name, "variant") || text_equal(name, "threads") ||
           text_equal(name, "folder") || text_equal(name, TRANSFER_NAME);
}

const char *keys_names(const struct keys *keys, struct arena *arena)
{
    const char *names = "";
    for (size_t i = 0; i < keys->count; i++)
        names = arena_pair(arena, names, key_heading(&keys->items[i]));
    return names;
}

size_t count_groups(const struct keys *keys, const struct cases *cases, bool by_variant)
{
    struct arena arena = {0};
    struct tally phrases = {0};
    for (size_t i = 0; i < cases->count; i++) {
        const struct selected_case *one = cases->items[i];
        const char *phrase = keys_phrase(keys, one, &arena);
        tally_add(&phrases, by_variant ? arena_format(&arena, "%s\n%s\n%s", one->origin,
                                                      one->outcome->record->variant, phrase)
                                       : phrase);
    }
    const size_t count = phrases.names.count;
    tally_free(&phrases);
    arena_free(&arena);
    return count;
}

/* `names` gives each key's place in the list. */
static void note_field(struct varying_keys *varying, struct tally *names, const struct field *field,
                       bool is_tunable)
{
    const size_t place = tally_add(names, field->name);
    if (place == varying->keys.count)
        keys_add(&varying->keys,
                 (struct key){field->name, .folder = *field->hash ? SIZE_MAX : 0, .numeric = true,
                              .is_tunable = is_tunable},
                 &varying->arena);
    struct key *key = &varying->keys.items[place];
    key_include(key, field);
    key->folder = shared_folder(key->first, field->text, key->folder);
}

struct varying_keys varying_keys_of(const struct study_part *part)
{
    struct varying_keys varying = {.part = part};
    varying.results = arena_take(&varying.arena, part->outcome_count, sizeof(struct outcome *));
    struct tally names = {0};
    for (size_t i = 0; i < part->outcome_count; i++) {
        if (!outcome_is_ok(&part->outcomes[i]))
            continue;
        varying.results[varying.count++] = &part->outcomes[i];
        const struct record *record = part->outcomes[i].record;
        for (size_t k = 0; k < record->params.count; k++)
            note_field(&varying, &names, &record->params.items[k], false);
        for (size_t k = 0; k < record->tuning.count; k++)
            if (record->tuning.items[k].is_set)
                note_field(&varying, &names, &record->tuning.items[k], true);
        varying.cache_varies |= !text_equal(record->cache, varying.results[0]->record->cache);
        const char *memory = record->transfer_memory;
        varying.transfers_vary |=
            *memory && varying.transfer_memory && !text_equal(memory, varying.transfer_memory);
        varying.transfer_memory = *memory ? memory : varying.transfer_memory;
        varying.machine_varies |= record->machine != varying.results[0]->record->machine;
    }
    tally_free(&names);
    varying.rate = experiment_rate(part);
    return varying;
}

void varying_keys_free(struct varying_keys *varying)
{
    arena_free(&varying->arena);
}

bool key_is_column(const struct key *key)
{
    return key->varies && key->is_set;
}

bool key_is_shared(const struct varying_keys *varying, const struct key *key)
{
    return !key->is_tunable && key->users == varying->count;
}

const char *key_value(const struct key *key, const struct record *record)
{
    const struct field *field =
        fields_find(key->is_tunable ? &record->tuning : &record->params, key->name);
    return field && strlen(field->text) >= key->folder ? field->text + key->folder : "";
}
