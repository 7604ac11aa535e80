#include "chart/builder.h"

#include "chart/gnuplot/quote.h"
#include "util/memory.h"
#include "util/scan.h"

#include <stdlib.h>
#include <string.h>

void remark(struct chart_builder *builder, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = vformat_text(format, arguments);
    va_end(arguments);
    add_once(&builder->charts->remarks, text);
    free(text);
}

/* Some file systems ignore case, and LaTeX output takes a second name. */
static char *unique_stem(struct chart_builder *builder, const char *name, struct arena *arena)
{
    const char *base = arena_adopt(arena, file_stem(name));
    const char *stem = base;
    for (int copy = 2; has_any_case(&builder->stems, stem) ||
                       has_any_case(&builder->stems, arena_format(arena, "%s-latex", stem));
         copy++)
        stem = arena_format(arena, "%s-%d", base, copy);
    names_add(&builder->stems, stem);
    names_add(&builder->stems, arena_format(arena, "%s-latex", stem));
    return copy_text(stem);
}

const struct outline_experiment *sole_experiment(const struct chart_cases *cases)
{
    const struct outline_experiment *first = cases->items[0]->outcome->experiment;
    for (size_t i = 1; i < cases->count; i++)
        if (!text_equal(cases->items[i]->outcome->experiment->name, first->name))
            return NULL;
    return first;
}

static const char *title_of(const struct chart_builder *builder, const struct chart_spec *spec,
                            const struct facet *facet, struct arena *arena)
{
    const char *title = spec->title;
    if (!title) {
        const struct outline_experiment *experiment = sole_experiment(&facet->cases);
        const char *run = builder->request->sources.studies[0]->results->outline->title;
        const char *topic = experiment ? experiment->title : *run ? run : spec->name;
        const bool of_metric = spec->y.kind == MEASURE_METRIC && has_trait(spec, CHART_HAS_BARS);
        const char *kind = of_metric ? spec->y.metric : spec->kind->title;
        title = strcasestr(topic, kind) ? topic : arena_format(arena, "%s: %s", topic, kind);
    }
    return *title && *facet->phrase ? arena_format(arena, "%s (%s)", title, facet->phrase) : title;
}

void add_chart(struct chart_builder *builder, struct multiplot multiplot, const struct style *style,
               const char *name, const char *title, const struct outline_experiment *experiment)
{
    struct arena arena = {0};
    struct chart *chart = APPEND(builder->charts->items, builder->charts->count);
    chart->stem = unique_stem(builder, name, &arena);
    chart->title = copy_text(title);
    chart->experiment = experiment ? copy_text(experiment->name) : NULL;
    chart->script = script_text(multiplot, style, chart->stem, builder->request->formats);
    arena_free(&arena);
}

static bool lacks_x(const struct chart_input *input)
{
    for (size_t i = 0; input->spec->x && i < input->drawn.count; i++)
        if (case_field(input->drawn.items[i], input->spec->x).text)
            return false;
    return input->spec->x != NULL;
}

void take_caption(struct figure *figure, const struct chart_spec *spec)
{
    if (!spec->caption)
        return;
    names_free(&figure->caption);
    figure->no_caption = !*spec->caption;
    names_add(&figure->caption, spec->caption);
}

bool build_figure(struct chart_builder *builder, struct chart_input *input,
                  const struct facet *facet)
{
    const struct chart_spec *spec = input->spec;
    struct figure *figure = input->figure;
    input->sources = &builder->request->sources;
    input->variants = &builder->variants.names;
    input->all = &facet->cases;
    input->drawn = cases_that_are_ok(&facet->cases);
    input->roles = assign_roles(&input->drawn, spec);
    const char *problem = lacks_x(input) ? arena_format(&figure->arena, "no case has %s", spec->x)
                                         : spec->kind->build(input);
    if (problem && spec->section)
        remark(builder, "[plot %s] is not drawn%s%s: %s", spec->name, *facet->phrase ? " for " : "",
               facet->phrase, problem);
    if (problem)
        return false;
    figure->title = title_of(builder, spec, facet, &figure->arena);
    take_caption(figure, spec);
    note_left_out(input);
    return true;
}

/* A tuning chart shows one search, so each folder and variant gets a chart of its own. */
static void add_searches(struct facets *all, const struct facet *facet, struct arena *arena)
{
    struct tally names = {0};
    struct facets own = {0};
    for (size_t i = 0; i < facet->cases.count; i++) {
        const struct chart_case *one = facet->cases.items[i];
        if (!outcome_is_sound(one->outcome) || !one->outcome->trial_count)
            continue;
        const size_t index =
            tally_add(&names, arena_pair(arena, one->folder, one->outcome->record->variant));
        if (index >= own.count)
            *APPEND(own.items, own.count) = (struct facet){{0}, facet->name, facet->phrase};
        cases_add(&own.items[index].cases, one);
    }
    for (size_t i = 0; i < own.count; i++) {
        if (own.count > 1) {
            own.items[i].name = arena_format(arena, "%s-%s", facet->name, names.names.items[i]);
            own.items[i].phrase =
                arena_pair(arena, facet->phrase, arena_copy(arena, names.names.items[i]));
        }
        *APPEND(all->items, all->count) = own.items[i];
    }
    free(own.items);
    tally_free(&names);
}

struct facets facets_of(struct chart_builder *builder, const struct chart_spec *spec,
                        const struct chart_cases *cases, struct arena *arena)
{
    struct facets facets = split_cases(cases, spec, arena), searches = {0};
    if (facets.left_out)
        remark(builder, "[plot %s] splits into %zu charts; only the first %zu are drawn",
               spec->name, facets.count + facets.left_out, facets.count);
    if (facets.count == 0 && spec->section)
        remark(builder, "[plot %s] is not drawn: %s", spec->name,
               cases->count ? "none of its cases gave a result" : "no case matches it");
    if (!has_trait(spec, CHART_ONE_SEARCH))
        return facets;
    for (size_t i = 0; i < facets.count; i++) {
        const size_t before = searches.count;
        add_searches(&searches, &facets.items[i], arena);
        if (searches.count == before && spec->section)
            remark(builder, "[plot %s] is not drawn: no search found a winner", spec->name);
    }
    facets_free(&facets);
    return searches;
}
