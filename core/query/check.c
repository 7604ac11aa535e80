#include "query/check.h"

#include "query/section.h"
#include "util/memory.h"
#include "util/scan.h"

struct checker {
    const struct query *query;
    struct diagnostics *diagnostics;
    bool is_lenient;
};

static void check_name(const struct checker *checker, const char *key, const char *what,
                       const char *name, const struct strings *known)
{
    if (has_any_case(known, name))
        return;
    const struct place place = find_entry(checker->query->section, key)->place;
    if (checker->is_lenient)
        doubt(checker->diagnostics, place, key, "no experiment that is run has the %s '%.80s'",
              what, name);
    else
        diagnose_unknown(checker->diagnostics, place, key, what, name, known);
}

static void check_list(const struct checker *checker, const char *key, const char *what,
                       const struct strings *list, const struct strings *known)
{
    for (size_t i = 0; i < list->count; i++)
        check_name(checker, key, what, list->items[i], known);
}

void query_check_names(const struct query *query, const struct vocabulary *known,
                       struct diagnostics *diagnostics)
{
    struct checker checker = {query, diagnostics, false};
    check_list(&checker, "experiments", "experiment", &query->experiments, known->experiments);
    checker.is_lenient = known->is_partial;
    if (known->variants.count)
        check_list(&checker, "variants", "variant", &query->variants, &known->variants);
    if (known->variants.count && query->baseline.variant && !query->baseline.experiment)
        check_name(&checker, "baseline", "variant", query->baseline.variant, &known->variants);
    /* A label may be for a variant of a folder that is to be overlaid. */
    if (known->variants.count)
        check_list(&(struct checker){query, diagnostics, true}, "label.", "variant",
                   &query->labelled, &known->variants);
    if (known->keys.count == 0)
        return;
    check_list(&checker, "rows", "key", &query->rows, &known->keys);
    check_list(&checker, "columns", "key", &query->columns, &known->keys);
    if (query->sort && !starts_with(query->sort, DERIVED_PREFIX)) {
        struct strings orders = strings_split("ascending descending name", " ");
        for (size_t i = 0; i < known->keys.count; i++)
            strings_add(&orders, known->keys.items[i]);
        check_name(&checker, "sort", "order or key", query->sort, &orders);
        strings_free(&orders);
    }
    check_list(&checker, "series", "key", &query->series, &known->keys);
    check_list(&checker, "split", "key", &query->split, &known->keys);
    if (query->where)
        check_list(&checker, "where", "key", expression_names(query->where), &known->keys);
    if (query->x && !query->x_is_derived)
        check_name(&checker, "x", "key", query->x, &known->keys);
}

void tally_experiments(struct tally *experiments, const struct outline *outline)
{
    for (size_t i = 0; i < outline->experiment_count; i++)
        tally_add(experiments, outline->experiments[i].name);
}

void vocabulary_add_core_keys(struct vocabulary *vocabulary)
{
    static const char *const keys[] = {"variant", "experiment",      "plugin", "threads",
                                       "cache",   "transfer_memory", "folder", WORKLOAD_KEY};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_once(&vocabulary->keys, keys[i]);
}

void vocabulary_free(struct vocabulary *vocabulary)
{
    strings_free(&vocabulary->variants);
    strings_free(&vocabulary->keys);
}

static void add_keys(struct vocabulary *known, const struct study_part *part)
{
    for (size_t i = 0; i < part->outcome_count; i++) {
        const struct record *record = part->outcomes[i].record;
        const struct fields *lists[] = {&record->params, &record->tuning, &record->derived};
        for (size_t list = 0; list < COUNT_OF(lists); list++)
            for (size_t j = 0; j < lists[list]->count; j++)
                add_once(&known->keys, lists[list]->items[j].name);
    }
    vocabulary_add_core_keys(known);
}

void check_against_results(const struct query *query, const struct sources *sources,
                           const struct outline *file, struct diagnostics *diagnostics)
{
    struct tally experiments = {0};
    struct vocabulary known = {.experiments = &experiments.names};
    tally_experiments(&experiments, file);
    for (size_t i = 0; i < sources->count; i++) {
        const struct study *study = sources->studies[i];
        tally_experiments(&experiments, study->results->outline);
        for (size_t j = 0; j < study->part_count; j++)
            if (query_takes_experiment(query, study->parts[j].experiment->name))
                add_keys(&known, &study->parts[j]);
    }
    list_experiments(sources, &experiments);
    query_check_names(query, &known, diagnostics);
    vocabulary_free(&known);
    tally_free(&experiments);
}
