#include "chart/charts.h"

#include "chart/builder.h"
#include "query/check.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>

static void make_charts_of(struct chart_builder *builder, const struct chart_spec *spec,
                           const struct style *style)
{
    struct arena arena = {0};
    const struct facets facets = facets_of(builder, spec, &arena);
    for (size_t i = 0; i < facets.count; i++) {
        if (builder->charts->count >= MOST_CHARTS)
            remark(builder, "only the first %d charts are drawn", MOST_CHARTS);
        else
            make_chart(builder, spec, style, &facets.items[i]);
    }
    arena_free(&arena);
}

static void make_defaults(struct chart_builder *builder, const struct style *style,
                          char *experiment)
{
    struct arena arena = {0};
    const struct query query = {.experiments = {&experiment, 1}};
    const struct cases cases = select_cases(&builder->request->sources, &query, &arena);
    const struct cases ok = cases_that_are_ok(&cases, &arena);
    for (const struct chart_kind *kind = chart_kinds; kind->name && ok.count; kind++) {
        struct chart_spec spec = spec_default(kind);
        spec.query.name = arena_format(&arena, "%s-%s", experiment, kind->name);
        spec.query.experiments = query.experiments;
        if (kind->suits && kind->suits(&ok))
            make_charts_of(builder, &spec, style);
    }
    arena_free(&arena);
}

static bool make_all_defaults(struct chart_builder *builder)
{
    const struct sources *sources = &builder->request->sources;
    struct style style;
    struct tally experiments = {0};
    const bool fine = style_load(&style, builder->request->styles);
    list_experiments(sources, &experiments);
    for (size_t i = 0; i < experiments.names.count && fine; i++)
        make_defaults(builder, &style, experiments.names.items[i]);
    tally_free(&experiments);
    style_free(&style);
    return fine;
}

/* They are made last, so that they take no other chart's file name. */
static bool make_summaries(struct chart_builder *builder)
{
    const struct sources *sources = &builder->request->sources;
    struct charts *charts = builder->charts;
    const size_t first = charts->count;
    struct style style;
    const bool fine = style_load(&style, builder->request->styles);
    for (size_t i = 0; i < sources->count && fine; i++)
        make_suite_charts(builder, &style, sources->studies[i]);
    for (size_t i = first; i < charts->count; i++)
        charts->items[i].is_summary = true;
    style_free(&style);
    return fine;
}

static void remark_on_absent(struct chart_builder *builder, const struct chart_spec *spec,
                             const struct strings *variants)
{
    for (size_t i = 0; i < variants->count; i++)
        if (!has_any_case(&builder->variants.names, variants->items[i]))
            remark(builder, "[plot %s] names %s, which these results lack", spec->query.name,
                   variants->items[i]);
}

static bool make_asked(struct chart_builder *builder, struct chart_spec *spec)
{
    const struct strings *chosen = builder->request->styles;
    struct style style;
    const bool fine = style_load(&style, chosen->count ? chosen : &spec->styles);
    if (fine) {
        remark_on_absent(builder, spec, &spec->query.variants);
        remark_on_absent(builder, spec, &spec->query.labelled);
        make_charts_of(builder, spec, &style);
    }
    style_free(&style);
    return fine;
}

static bool make_all_asked(struct chart_builder *builder, const struct outline *outline)
{
    struct diagnostics diagnostics = {0};
    struct tally metrics = {0};
    list_metrics(&builder->request->sources, &metrics);
    const size_t plots = outline->plot_count, count = plots + outline->figure_count;
    struct chart_spec *specs = allocate_zeroed(count, sizeof *specs);
    for (size_t i = 0; i < count; i++)
        specs[i] = i < plots
                       ? plot_spec_read(&outline->plots[i], &metrics.names, &diagnostics)
                       : figure_spec_read(&outline->figures[i - plots], outline, &diagnostics);
    /* A folder's own sections were checked against the plugins when it was run. */
    for (size_t i = 0; builder->request->config && i < plots; i++)
        check_against_results(&specs[i].query, &builder->request->sources, outline, &diagnostics);
    bool fine = !diagnostics_report(&diagnostics);
    for (size_t i = 0; i < count; i++)
        fine = fine && (i < plots ? make_asked(builder, &specs[i])
                                  : make_figure(builder, &specs[i], specs, plots));
    for (size_t i = 0; i < count; i++)
        spec_free(&specs[i]);
    free(specs);
    tally_free(&metrics);
    return fine;
}

bool charts_make(struct charts *charts, const struct chart_request *request)
{
    const struct sources *sources = &request->sources;
    struct chart_builder builder = {.request = request, .charts = charts};
    for (size_t i = 0; i < sources->count; i++)
        for (size_t j = 0; j < sources->studies[i]->outcome_count; j++)
            tally_add(&builder.variants, sources->studies[i]->outcomes[j].record->variant);
    const struct outline *outline =
        request->config ? request->config : sources->studies[0]->results->outline;
    const bool has_sections = outline->plot_count + outline->figure_count;
    bool fine = has_sections ? make_all_asked(&builder, outline) : make_all_defaults(&builder);
    /* A file that is given for its sections gets only what it asks for. */
    if (fine && !(has_sections && request->config))
        fine = make_summaries(&builder);
    tally_free(&builder.variants);
    strings_free(&builder.stems);
    return fine;
}

void charts_free(struct charts *charts)
{
    for (struct chart *chart = charts->items; chart < charts->items + charts->count; chart++) {
        free(chart->stem);
        free(chart->title);
        free(chart->script);
        free(chart->experiment);
        free(chart->svg);
    }
    free(charts->items);
    strings_free(&charts->remarks);
}
