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

static void note_field(struct layout *layout, struct lookup *known, const struct field *field,
                       bool is_tunable)
{
    struct layout_key *key = lookup_get(known, field->name);
    if (!key) {
        key = pool_take(&layout->pool, 1, sizeof *key);
        *key = (struct layout_key){.name = field->name,
                                   .first = field->text,
                                   .folder = *field->hash ? strlen(field->text) : 0,
                                   .is_tunable = is_tunable,
                                   .numeric = true};
        *APPEND(layout->keys, layout->key_count) = key;
        lookup_put(known, field->name, key);
    }
    key->users++;
    key->folder = shared_folder(key->first, field->text, key->folder);
    key->is_set |= field->is_set;
    key->varies |= !text_equal(key->first, field->text);
    key->numeric &= !isnan(field->number);
}

/* Flops make a rate only if they are nominal: the same for every variant of a problem. */
static enum rate_kind choose_rate(const struct layout *layout)
{
    bool flops = true;
    bool items = true;
    bool nominal = true;
    for (size_t i = 0; i < layout->count; i++) {
        const struct record *record = layout->results[i]->record;
        const struct record *before = layout->results[i ? i - 1 : 0]->record;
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

struct layout layout_of(const struct study_part *part)
{
    struct layout layout = {.part = part};
    layout.results = pool_take(&layout.pool, part->outcome_count, sizeof(struct outcome *));
    struct lookup known = {0};
    for (size_t i = 0; i < part->outcome_count; i++) {
        if (!outcome_is_ok(&part->outcomes[i]))
            continue;
        layout.results[layout.count++] = &part->outcomes[i];
        const struct record *record = part->outcomes[i].record;
        for (size_t k = 0; k < record->params.count; k++)
            note_field(&layout, &known, &record->params.items[k], false);
        for (size_t k = 0; k < record->tuning.count; k++)
            if (record->tuning.items[k].is_set)
                note_field(&layout, &known, &record->tuning.items[k], true);
        layout.cache_varies |= !text_equal(record->cache, layout.results[0]->record->cache);
        layout.machine_varies |= record->machine != layout.results[0]->record->machine;
    }
    lookup_free(&known);
    layout.rate = choose_rate(&layout);
    return layout;
}

void layout_free(struct layout *layout)
{
    free(layout->keys);
    pool_free(&layout->pool);
}

bool key_is_column(const struct layout_key *key)
{
    return key->varies && key->is_set;
}

bool key_is_shared(const struct layout *layout, const struct layout_key *key)
{
    return !key->is_tunable && key->users == layout->count;
}

const char *key_value(const struct layout_key *key, const struct record *record)
{
    const struct field *field =
        fields_find(key->is_tunable ? &record->tuning : &record->params, key->name);
    return field && strlen(field->text) >= key->folder ? field->text + key->folder : "";
}

double work_of(const struct layout *layout, const struct record *record)
{
    return layout->rate == RATE_FLOPS   ? record->flops
           : layout->rate == RATE_ITEMS ? record->items
                                        : record->work.bytes;
}

struct short_text rate_text(const struct layout *layout, const struct outcome *outcome)
{
    const double rate = work_of(layout, outcome->record) / outcome->seconds.median;
    if (!isfinite(rate) || rate <= 0)
        return (struct short_text){""};
    if (layout->rate != RATE_ITEMS)
        return si_text(rate, layout->rate == RATE_FLOPS ? "FLOP/s" : "B/s");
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

const struct outcome **fewest_threads(const struct layout *layout)
{
    const struct outcome **fewest = allocate_zeroed(layout->count, sizeof(struct outcome *));
    struct pool pool = {0};
    struct thread_range **ranges = pool_take(&pool, layout->count, sizeof(struct thread_range *));
    struct lookup known = {0};
    struct phrase key = {0};
    for (size_t i = 0; i < layout->count; i++) {
        struct record record = *layout->results[i]->record;
        if (record.threads == 0)
            continue;
        record.threads_setting = "";
        phrase_clear(&key);
        key_add_case(&key, &record);
        key_add_params(&key, &record);
        key_add(&key, exact_text((double)record.machine).text);
        struct thread_range *range = lookup_get(&known, phrase_text(&key));
        if (!range) {
            range = pool_take(&pool, 1, sizeof *range);
            range->fewest = layout->results[i];
            lookup_put(&known, phrase_text(&key), range);
        }
        range->varies |= record.threads != range->fewest->record->threads;
        if (record.threads < range->fewest->record->threads)
            range->fewest = layout->results[i];
        ranges[i] = range;
    }
    for (size_t i = 0; i < layout->count; i++)
        fewest[i] = ranges[i] && ranges[i]->varies ? ranges[i]->fewest : NULL;
    phrase_free(&key);
    lookup_free(&known);
    pool_free(&pool);
    return fewest;
}

double parallel_efficiency(const struct outcome *outcome, const struct outcome *fewest)
{
    return fewest->seconds.median * fewest->record->threads /
           (outcome->seconds.median * outcome->record->threads);
}
