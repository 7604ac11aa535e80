#include "query/check.h"

#include "chart/spec.h"
#include "util/memory.h"
#include "util/scan.h"

struct checker {
    const struct chart_spec *spec;
    struct diagnostics *diagnostics;
    bool is_lenient;
};

static void check_name(const struct checker *checker, const char *key, const char *what,
                       const char *name, const struct names *known)
{
    if (has_any_case(known, name))
        return;
    const struct place place = spec_place(checker->spec, key);
    if (checker->is_lenient)
        doubt(checker->diagnostics, place, key, "no experiment that is run has the %s '%.80s'",
              what, name);
    else
        diagnose_unknown(checker->diagnostics, place, key, what, name, known);
}

static void check_list(const struct checker *checker, const char *key, const char *what,
                       const struct names *list, const struct names *known)
{
    for (size_t i = 0; i < list->count; i++)
        check_name(checker, key, what, list->items[i], known);
}

void spec_check_names(const struct chart_spec *spec, const struct vocabulary *known,
                      struct diagnostics *diagnostics)
{
    struct checker checker = {spec, diagnostics, false};
    check_list(&checker, "experiments", "experiment", &spec->experiments, known->experiments);
    checker.is_lenient = known->is_partial;
    if (known->variants.count)
        check_list(&checker, "variants", "variant", &spec->variants, &known->variants);
    if (known->variants.count && spec->baseline.variant && !spec->baseline.experiment)
        check_name(&checker, "baseline", "variant", spec->baseline.variant, &known->variants);
    /* A label may be for a variant of a folder that is to be overlaid. */
    if (known->variants.count)
        check_list(&(struct checker){spec, diagnostics, true}, "label.", "variant", &spec->labelled,
                   &known->variants);
    if (known->keys.count == 0)
        return;
    check_list(&checker, "rows", "key", &spec->rows, &known->keys);
    check_list(&checker, "columns", "key", &spec->columns, &known->keys);
    if (spec->sort && !starts_with(spec->sort, DERIVED_PREFIX)) {
        struct names orders = names_split("ascending descending name", " ");
        for (size_t i = 0; i < known->keys.count; i++)
            names_add(&orders, known->keys.items[i]);
        check_name(&checker, "sort", "order or key", spec->sort, &orders);
        names_free(&orders);
    }
    check_list(&checker, "series", "key", &spec->series, &known->keys);
    check_list(&checker, "split", "key", &spec->split, &known->keys);
    if (spec->where)
        check_list(&checker, "where", "key", expression_names(spec->where), &known->keys);
    if (spec->x && !spec->x_is_derived)
        check_name(&checker, "x", "key", spec->x, &known->keys);
}

void tally_experiments(struct tally *experiments, const struct outline *outline)
{
    for (size_t i = 0; i < outline->experiment_count; i++)
        tally_add(experiments, outline->experiments[i].name);
}

void vocabulary_add_core_keys(struct vocabulary *vocabulary)
{
    static const char *const keys[] = {"variant", "experiment",      "plugin", "threads",
                                       "cache",   "transfer_memory", "folder"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        add_once(&vocabulary->keys, keys[i]);
}

void vocabulary_free(struct vocabulary *vocabulary)
{
    names_free(&vocabulary->variants);
    names_free(&vocabulary->keys);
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

void check_against_results(const struct chart_spec *specs, size_t count,
                           const struct sources *sources, const struct outline *file,
                           struct diagnostics *diagnostics)
{
    struct tally experiments = {0};
    tally_experiments(&experiments, file);
    for (size_t i = 0; i < sources->count; i++)
        tally_experiments(&experiments, sources->studies[i]->results->outline);
    list_experiments(sources, &experiments);
    for (const struct chart_spec *spec = specs; spec < specs + count; spec++) {
        struct vocabulary known = {.experiments = &experiments.names};
        for (size_t i = 0; i < sources->count; i++)
            for (size_t j = 0; j < sources->studies[i]->part_count; j++)
                if (spec_takes_experiment(spec, sources->studies[i]->parts[j].experiment->name))
                    add_keys(&known, &sources->studies[i]->parts[j]);
        spec_check_names(spec, &known, diagnostics);
        vocabulary_free(&known);
    }
    tally_free(&experiments);
}
