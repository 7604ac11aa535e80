#include "present/problem_groups.h"

#include "present/wording.h"
#include "query/measure.h"
#include "results/identity.h"
#include "util/memory.h"
#include "util/number_text.h"
#include "util/stats.h"
#include "util/tally.h"

#include <math.h>
#include <stdlib.h>

static bool is_cold(const struct problem_group *problem)
{
    return text_equal(problem->results[0]->record->cache, "cold");
}

/* Of two problems of equal size, the one with a cold cache counts as larger, and then the later
 * one. That one is most likely to have had a fresh worker, and so a true first call. */
static int by_size(const void *first, const void *second)
{
    const struct problem_group *a = *(struct problem_group *const *)first;
    const struct problem_group *b = *(struct problem_group *const *)second;
    if (a->work != b->work)
        return a->work < b->work ? -1 : 1;
    if (a->bytes != b->bytes)
        return a->bytes < b->bytes ? -1 : 1;
    if (is_cold(a) != is_cold(b))
        return is_cold(a) ? 1 : -1;
    return ORDER(a->place, b->place);
}

static void tally_problem(struct tally *seen, const struct record *record)
{
    struct strbuf values = {0};
    for (size_t i = 0; i < record->params.count; i++)
        strbuf_format(&values, "%s\n", record->params.items[i].text);
    tally_add(seen, strbuf_text(&values));
    strbuf_free(&values);
}

static bool has_unsolved_problem(const struct varying_keys *varying)
{
    struct tally seen = {0};
    for (size_t i = 0; i < varying->count; i++)
        tally_problem(&seen, varying->results[i]->record);
    const size_t solved = seen.names.count;
    for (size_t i = 0; i < varying->part->outcome_count; i++)
        tally_problem(&seen, varying->part->outcomes[i].record);
    const bool has_more = seen.names.count > solved;
    tally_free(&seen);
    return has_more;
}

static void drop_empty_groups(struct problem_groups *problems)
{
    size_t kept = 0;
    for (size_t i = 0; i < problems->count; i++) {
        if (problems->items[i]->count)
            problems->items[kept++] = problems->items[i];
        else
            free(problems->items[i]);
    }
    problems->lacks_some = kept < problems->count || has_unsolved_problem(problems->varying);
    problems->count = kept;
}

struct problem_groups problems_of(const struct varying_keys *varying)
{
    struct problem_groups problems = {.varying = varying};
    struct map known = {0};
    struct strbuf key = {0};
    for (size_t i = 0; i < varying->count; i++) {
        const struct record *record = varying->results[i]->record;
        strbuf_clear(&key);
        key_add(&key, exact_text((double)record->machine).text);
        key_add(&key, record->cache);
        for (size_t k = 0; k < varying->keys.count; k++)
            if (varying->keys.items[k].varies && key_is_shared(varying, &varying->keys.items[k]))
                key_add(&key, key_value(&varying->keys.items[k], record));
        struct problem_group *problem = map_get(&known, strbuf_text(&key));
        if (!problem) {
            problem = allocate_zeroed(1, sizeof *problem);
            problem->place = problems.count;
            *APPEND(problems.items, problems.count) = problem;
            map_put(&known, strbuf_text(&key), problem);
        }
        if (!varying->results[i]->suspect)
            *APPEND(problem->results, problem->count) = varying->results[i];
        problem->work = fmax(problem->work, work_of(varying->rate, record));
        problem->bytes = fmax(problem->bytes, record->work.bytes);
    }
    strbuf_free(&key);
    map_free(&known);
    drop_empty_groups(&problems);
    if (problems.count)
        qsort(problems.items, problems.count, sizeof(struct problem_group *), by_size);
    return problems;
}

void problems_free(struct problem_groups *problems)
{
    for (size_t i = 0; i < problems->count; i++) {
        free(problems->items[i]->results);
        free(problems->items[i]);
    }
    free(problems->items);
}

bool ranks_before(const struct outcome *a, const struct outcome *b)
{
    const bool reduced = record_is_reduced_precision(a->record);
    if (reduced != record_is_reduced_precision(b->record))
        return !reduced;
    return a->seconds.median < b->seconds.median;
}

const struct outcome *problem_best(const struct problem_group *problem, outcome_filter *filter)
{
    const struct outcome *best = NULL;
    for (size_t i = 0; i < problem->count; i++) {
        const struct outcome *outcome = problem->results[i];
        if ((!filter || filter(outcome)) && (!best || ranks_before(outcome, best)))
            best = outcome;
    }
    return best;
}

const struct outcome *problem_best_of(const struct problem_group *problem, const char *variant)
{
    const struct outcome *best = NULL;
    for (size_t i = 0; i < problem->count; i++) {
        const struct outcome *one = problem->results[i];
        const bool is_pageable = record_is_pageable(one->record);
        if (text_equal(one->record->variant, variant) &&
            (!best || (is_pageable == record_is_pageable(best->record) ? ranks_before(one, best)
                                                                       : !is_pageable)))
            best = one;
    }
    return best;
}

bool is_on_cpu(const struct outcome *outcome)
{
    return !outcome->record->gpu;
}

bool is_on_gpu(const struct outcome *outcome)
{
    return outcome->record->gpu;
}

bool is_larger(const struct problem_group *problem, const struct problem_group *other)
{
    const struct record *own = problem->results[0]->record;
    const struct record *lesser = other->results[0]->record;
    bool differs_in_number = false;
    for (const struct field *field = own->params.items;
         field < own->params.items + own->params.count; field++) {
        const struct field *other_field = fields_find(&lesser->params, field->name);
        if (!other_field || text_equal(other_field->text, field->text))
            continue;
        if (isnan(field->number) && !*field->hash)
            return false;
        differs_in_number = true;
    }
    return differs_in_number &&
           (problem->bytes > 0 ? problem->bytes > other->bytes : own->items > lesser->items);
}

bool is_gpu_against_cpu(const struct outcome *outcome)
{
    return outcome->record->gpu && outcome->baseline && !outcome->baseline->record->gpu;
}

void add_problem(struct strbuf *to, const struct varying_keys *varying,
                 const struct problem_group *problem, const struct strings *only)
{
    const struct record *record = problem->results[0]->record;
    const char *separator = "";
    for (size_t k = 0; k < varying->keys.count; k++) {
        const struct key *key = &varying->keys.items[k];
        if (!key_is_column(key) || !key_is_shared(varying, key) ||
            (only && strings_find(only, key->name) < 0))
            continue;
        strbuf_format(to, "%s%s=%s", separator, key_label(varying, key), key_value(key, record));
        separator = ", ";
    }
    if (varying->cache_varies && !only)
        strbuf_format(to, "%scache=%s", separator, record->cache);
    if (varying->machine_varies && !only)
        strbuf_format(to, "%smachine %zu", *separator || varying->cache_varies ? ", " : "",
                      record->machine);
}
