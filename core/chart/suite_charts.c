/* The charts of a suite. They are ordinary ones of made-up cases, one for each variant and
 * workload, so that they show the very numbers of the summary. */
#include "chart/builder.h"
#include "present/suite.h"
#include "util/scan.h"

#include <math.h>
#include <stdio.h>

enum {
    MOST_SUITES = 8,
    MOST_NARROW_BARS = 16
};

#define WIDE_INCHES 7.0

/* A copy of a case, without the keys that would tell it from those of other workloads. */
static struct outcome *add_copy(struct facet *facet, const struct study *study,
                                const struct outcome *model, struct arena *arena)
{
    struct record *record = arena_take(arena, 1, sizeof *record);
    *record = *model->record;
    record->params.count = record->tuning.count = record->derived.count = 0;
    struct outcome *outcome = arena_take(arena, 1, sizeof *outcome);
    *outcome = *model;
    outcome->record = record;
    struct selected_case *one = arena_take(arena, 1, sizeof *one);
    *one = (struct selected_case){outcome, study_part(study, record->experiment), study->results,
                                  .folder = "", .origin = ""};
    snprintf(one->threads, sizeof one->threads, "%d", record->threads);
    cases_add(&facet->cases, one, arena);
    return outcome;
}

static void note_names(struct strings *caption, const char *what, struct strings *names,
                       struct arena *arena)
{
    if (names->count)
        strings_format(caption, "%s%s.", what, arena_list(arena, names, names->count));
    strings_free(names);
}

static const char *caption_of(const struct suite *suite, const struct cases *cases,
                              struct arena *arena)
{
    struct strings caption = {0}, devices = {0}, reduced = {0}, faulty = {0};
    bool has_whiskers = false;
    for (size_t i = 0; i < cases->count; i++) {
        const struct outcome *one = cases->items[i]->outcome;
        add_once(&devices, record_device_name(one->record));
        add_once(&devices, record_device_name(one->baseline->record));
        has_whiskers |= one->speedup.low < one->speedup.high;
    }
    for (const struct suite_variant *variant = suite->variants;
         variant < suite->variants + suite->variant_count; variant++) {
        if (variant->is_reduced)
            add_once(&reduced, variant->name);
        if (variant->has_reduced_baseline)
            add_once(&reduced, suite->baseline);
        if (has_fault(variant))
            add_once(&faulty, variant->name);
    }
    note_names(&caption, "", &devices, arena);
    if (suite->problem_count > suite->counted.count)
        strings_add(&caption, "A workload's bar is the geometric mean over its problems.");
    if (has_whiskers)
        strings_add(&caption, "Whiskers are 95% intervals.");
    note_names(&caption, "In lower precision: ", &reduced, arena);
    note_names(&caption, "Failed or suspect in some cases: ", &faulty, arena);
    if (*suite_omissions(suite, arena))
        strings_add(&caption, suite_omissions(suite, arena));
    const char *text = arena_adopt(arena, strings_join(&caption, " "));
    strings_free(&caption);
    return text;
}

static struct chart_spec spec_of(const char *kind_name, const struct suite *suite, size_t bars,
                                 const struct style *style, struct arena *arena)
{
    const struct chart_kind *kind = chart_kinds;
    while (!text_equal(kind->name, kind_name))
        kind++;
    struct chart_spec spec = spec_default(kind);
    spec.query.name = arena_format(arena, "suite-%s", kind_name);
    spec.query.title = arena_format(arena, "%zu workloads: %s", suite->counted.count, kind->title);
    spec.query.x = arena_copy(arena, WORKLOAD_KEY);
    spec.width = bars > MOST_NARROW_BARS ? fmax(WIDE_INCHES, style->width) : 0;
    return spec;
}

static void make_speedups(struct chart_builder *builder, const struct style *style,
                          const struct study *study, const struct suite *suite, struct facet facet,
                          struct arena *arena)
{
    for (const struct suite_variant *variant = suite->variants;
         variant < suite->variants + suite->variant_count && variant->terms; variant++) {
        for (size_t i = 0; !variant->has_weak_baseline && i < suite->counted.count; i++) {
            struct outcome *copy = add_copy(&facet, study, variant->terms[i].largest, arena);
            copy->speedup = variant->terms[i].speedup;
            copy->speedup_with_transfers = variant->mean_with_transfers.median > 0
                                               ? variant->terms[i].with_transfers
                                               : variant->mean_with_transfers;
        }
    }
    if (!facet.cases.count)
        return;
    struct chart_spec spec = spec_of("speedup", suite, facet.cases.count, style, arena);
    spec.query.summary = SUMMARY_GEOMEAN;
    spec.query.wants_categories = true;
    spec.query.sort = arena_copy(arena, "descending");
    spec.query.caption = caption_of(suite, &facet.cases, arena);
    spec.bars = BARS_VERTICAL;
    spec.x_axis.label = "";
    spec.y_axis.label = arena_format(arena, "Speed-up over %s", suite->baseline);
    make_chart(builder, &spec, style, &facet);
}

static void make_roofline(struct chart_builder *builder, const struct style *style,
                          const struct study *study, const struct suite *suite, struct facet facet,
                          struct arena *arena)
{
    for (size_t i = 0; i < suite->counted.count; i++) {
        const struct outcome *first = suite->variants->terms[i].largest,
                             *baseline = first->baseline;
        bool has_baseline = !text_equal(baseline->record->plugin, first->record->plugin);
        for (size_t k = 0; k < suite->variant_count && suite->variants[k].terms; k++) {
            add_copy(&facet, study, suite->variants[k].terms[i].largest, arena);
            has_baseline |= text_equal(suite->variants[k].name, baseline->record->variant);
        }
        /* One trial of a search has no ceiling. */
        if (!has_baseline && baseline->ceiling)
            add_copy(&facet, study, baseline, arena);
    }
    struct chart_spec spec = spec_of("roofline", suite, 2 * suite->counted.count, style, arena);
    spec.height = spec.width ? fmax(0.6 * spec.width, style->height) : 0;
    if (suite->problem_count > suite->counted.count)
        facet.phrase = arena_pair(arena, facet.phrase, "the largest problem of each");
    make_chart(builder, &spec, style, &facet);
}

void make_suite_charts(struct chart_builder *builder, const struct style *style,
                       const struct study *study)
{
    struct suites suites = suites_of(study);
    struct arena *arena = &suites.arena;
    for (size_t i = 0; i < suites.count && i < MOST_SUITES; i++) {
        const struct suite *suite = &suites.items[i];
        if (!suite->variants->terms)
            continue;
        const char *phrase = arena_pair(
            arena, builder->request->sources.count > 1 ? study->results->label : "",
            suites.has_several_machines ? arena_format(arena, "machine %zu", suite->machine) : "");
        const struct facet facet = {.name = arena_format(arena, "-%s", phrase), .phrase = phrase};
        make_speedups(builder, style, study, suite, facet, arena);
        make_roofline(builder, style, study, suite, facet, arena);
    }
    suites_free(&suites);
}
