#include "present/varying_keys.h"

#include "results/identity.h"
#include "util/memory.h"
#include "util/number_text.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t shared_folder(const char *a, const char *b, size_t limit)
{
    size_t folder = 0;
    for (size_t i = 0; i < limit && a[i] && a[i] == b[i]; i++)
        if (a[i] == '/')
            folder = i + 1;
    return folder;
}

static void note_field(struct varying_keys *varying, struct map *known, const struct field *field,
                       bool is_tunable)
{
    struct varying_key *key = map_get(known, field->name);
    if (!key) {
        key = arena_take(&varying->arena, 1, sizeof *key);
        *key = (struct varying_key){.name = field->name,
                                    .first = field->text,
                                    .folder = *field->hash ? strlen(field->text) : 0,
                                    .is_tunable = is_tunable,
                                    .numeric = true};
        *APPEND(varying->keys, varying->key_count) = key;
        map_put(known, field->name, key);
    }
    key->users++;
    key->folder = shared_folder(key->first, field->text, key->folder);
    key->is_set |= field->is_set;
    key->varies |= !text_equal(key->first, field->text);
    key->numeric &= !isnan(field->number);
}

/* Flops make a rate only if they are nominal: the same for every variant of a problem. */
static enum rate_kind choose_rate(const struct varying_keys *varying)
{
    bool flops = true;
    bool items = true;
    bool nominal = true;
    for (size_t i = 0; i < varying->count; i++) {
        const struct record *record = varying->results[i]->record;
        const struct record *before = varying->results[i ? i - 1 : 0]->record;
        flops &= record->flops > 0;
        items &= record->items > 0;
        if (record->flops == before->flops)
            continue;
        bool same_problem = true;
        for (size_t k = 0; k < record->params.count; k++) {
            const struct field *other = fields_find(&before->params, record->params.items[k].name);
            same_problem &= !other || text_equal(other->text, record->params.items[k].text);
        }
        nominal &= !same_problem;
    }
    return flops && (nominal || !items) ? RATE_FLOPS : items ? RATE_ITEMS : RATE_BYTES;
}

struct varying_keys varying_keys_of(const struct study_part *part)
{
    struct varying_keys varying = {.part = part};
    varying.results = arena_take(&varying.arena, part->outcome_count, sizeof(struct outcome *));
    struct map known = {0};
    for (size_t i = 0; i < part->outcome_count; i++) {
        if (!outcome_is_ok(&part->outcomes[i]))
            continue;
        varying.results[varying.count++] = &part->outcomes[i];
        const struct record *record = part->outcomes[i].record;
        for (size_t k = 0; k < record->params.count; k++)
            note_field(&varying, &known, &record->params.items[k], false);
        for (size_t k = 0; k < record->tuning.count; k++)
            if (record->tuning.items[k].is_set)
                note_field(&varying, &known, &record->tuning.items[k], true);
        varying.cache_varies |= !text_equal(record->cache, varying.results[0]->record->cache);
        varying.has_pinned |= text_equal(record->transfer_memory, "pinned");
        varying.has_pageable |= text_equal(record->transfer_memory, "pageable");
        varying.machine_varies |= record->machine != varying.results[0]->record->machine;
    }
    map_free(&known);
    varying.rate = choose_rate(&varying);
    return varying;
}

void varying_keys_free(struct varying_keys *varying)
{
    free(varying->keys);
    arena_free(&varying->arena);
}

bool key_is_column(const struct varying_key *key)
{
    return key->varies && key->is_set;
}

bool key_is_shared(const struct varying_keys *varying, const struct varying_key *key)
{
    return !key->is_tunable && key->users == varying->count;
}

const char *key_value(const struct varying_key *key, const struct record *record)
{
    const struct field *field =
        fields_find(key->is_tunable ? &record->tuning : &record->params, key->name);
    return field && strlen(field->text) >= key->folder ? field->text + key->folder : "";
}

double work_of(const struct varying_keys *varying, const struct record *record)
{
    return varying->rate == RATE_FLOPS   ? record->flops
           : varying->rate == RATE_ITEMS ? record->items
                                         : record->work.bytes;
}

struct short_text rate_text(const struct varying_keys *varying, const struct outcome *outcome)
{
    const double rate = work_of(varying, outcome->record) / outcome->seconds.median;
    if (!isfinite(rate) || rate <= 0)
        return (struct short_text){""};
    if (varying->rate != RATE_ITEMS)
        return si_text(rate, varying->rate == RATE_FLOPS ? "FLOP/s" : "B/s");
    const char *name = outcome->record->item_name;
    char unit[32];
    if (snprintf(unit, sizeof unit, "%s/s", name) >= (int)sizeof unit)
        return si_text(rate, "items/s");
    return si_text(rate, unit);
}

struct thread_range {
    const struct outcome *fewest;
    bool varies;
};

static void set_key_without_threads(struct strbuf *key, struct record record)
{
    record.threads_setting = "";
    strbuf_clear(key);
    key_add_case(key, &record);
    key_add_params(key, &record);
    key_add(key, exact_text((double)record.machine).text);
}

const struct outcome *on_fewer_threads(const struct outcome *outcome,
                                       const struct outcome *const *others, size_t count)
{
    const struct outcome *fewest = outcome;
    struct strbuf own = {0}, key = {0};
    set_key_without_threads(&own, *outcome->record);
    for (size_t i = 0; i < count; i++) {
        set_key_without_threads(&key, *others[i]->record);
        if (others[i]->record->threads < fewest->record->threads && !others[i]->suspect &&
            !text_equal(others[i]->record->threads_setting, "best") &&
            text_equal(strbuf_text(&key), strbuf_text(&own)))
            fewest = others[i];
    }
    strbuf_free(&own);
    strbuf_free(&key);
    return fewest == outcome ? NULL : fewest;
}

const struct outcome **fewest_threads(const struct varying_keys *varying)
{
    const struct outcome **fewest = allocate_zeroed(varying->count, sizeof(struct outcome *));
    struct arena arena = {0};
    struct thread_range **ranges =
        arena_take(&arena, varying->count, sizeof(struct thread_range *));
    struct map known = {0};
    struct strbuf key = {0};
    for (size_t i = 0; i < varying->count; i++) {
        const struct record *record = varying->results[i]->record;
        if (record->threads == 0 || text_equal(record->threads_setting, "best") ||
            varying->results[i]->suspect)
            continue;
        set_key_without_threads(&key, *record);
        struct thread_range *range = map_get(&known, strbuf_text(&key));
        if (!range) {
            range = arena_take(&arena, 1, sizeof *range);
            range->fewest = varying->results[i];
            map_put(&known, strbuf_text(&key), range);
        }
        range->varies |= record->threads != range->fewest->record->threads;
        if (record->threads < range->fewest->record->threads)
            range->fewest = varying->results[i];
        ranges[i] = range;
    }
    for (size_t i = 0; i < varying->count; i++)
        fewest[i] = ranges[i] && ranges[i]->varies ? ranges[i]->fewest : NULL;
    strbuf_free(&key);
    map_free(&known);
    arena_free(&arena);
    return fewest;
}

double parallel_efficiency(const struct outcome *outcome, const struct outcome *fewest)
{
    return fewest->seconds.median * fewest->record->threads /
           (outcome->seconds.median * outcome->record->threads);
}
