#include "chart/builder.h"

#include "present/escape.h"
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

/* Case is ignored, as some file systems do. STEM-latex is reserved too, for the LaTeX output. */
static char *unique_stem(struct chart_builder *builder, const char *name, struct arena *arena)
{
    const char *base = arena_adopt(arena, file_stem(name));
    const char *stem = base;
    for (int copy = 2; has_any_case(&builder->stems, stem) ||
                       has_any_case(&builder->stems, arena_format(arena, "%s-latex", stem));
         copy++)
        stem = arena_format(arena, "%s-%d", base, copy);
    strings_add(&builder->stems, stem);
    strings_add(&builder->stems, arena_format(arena, "%s-latex", stem));
    return copy_text(stem);
}

const struct outline_experiment *sole_experiment(const struct cases *cases)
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
    const char *title = spec->query.title;
    if (!title) {
        const struct outline_experiment *experiment = sole_experiment(&facet->cases);
        const char *run = builder->request->sources.studies[0]->results->outline->title;
        const char *topic = experiment ? experiment->title : *run ? run : spec->query.name;
        const bool of_metric =
            spec->query.measure.kind == MEASURE_METRIC && has_trait(spec, CHART_HAS_BARS);
        const char *kind = of_metric ? spec->query.measure.metric : spec->kind->title;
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
    for (size_t i = 0; input->spec->query.x && i < input->view.shown.count; i++)
        if (case_field(input->view.shown.items[i], input->spec->query.x).text)
            return false;
    return input->spec->query.x != NULL;
}

void take_caption(struct figure *figure, const struct chart_spec *spec)
{
    if (!spec->query.caption)
        return;
    strings_free(&figure->caption);
    figure->no_caption = !*spec->query.caption;
    strings_add(&figure->caption, spec->query.caption);
}

bool build_figure(struct chart_builder *builder, struct chart_input *input,
                  const struct facet *facet)
{
    const struct chart_spec *spec = input->spec;
    struct figure *figure = input->figure;
    input->variants = &builder->variants.names;
    input->view = (struct view){.sources = &builder->request->sources,
                                .query = &spec->query,
                                .all = &facet->cases,
                                .shown = cases_that_are_ok(&facet->cases, &figure->arena),
                                .arena = &figure->arena,
                                .caption = &figure->caption};
    set_repeated_calls_aside(input);
    input->view.roles = assign_roles(&input->view.shown, &spec->query, &figure->arena);
    const char *problem = lacks_x(input)
                              ? arena_format(&figure->arena, "no case has %s", spec->query.x)
                              : spec->kind->build(input);
    if (problem && spec->query.section)
        remark(builder, "[plot %s] is not drawn%s%s: %s", spec->query.name,
               *facet->phrase ? " for " : "", facet->phrase, problem);
    if (!problem) {
        figure->title = title_of(builder, spec, facet, &figure->arena);
        take_caption(figure, spec);
        note_left_out(&input->view);
    }
    strings_free(&input->view.left_out);
    return !problem;
}

void make_chart(struct chart_builder *builder, const struct chart_spec *spec,
                const struct style *style, const struct facet *facet)
{
    struct panel panel = {0};
    struct figure *figure = &panel.figure;
    struct chart_input input = {.spec = spec, .style = style, .figure = figure};
    if (build_figure(builder, &input, facet)) {
        panel.page = page_lay_out(figure, style, spec->width, spec->height);
        add_chart(builder, (struct multiplot){&panel, 1, NULL}, style,
                  arena_format(&figure->arena, "%s%s", spec->query.name, facet->name),
                  *figure->title ? figure->title : spec->query.name,
                  sole_experiment(&facet->cases));
        page_free(&panel.page);
    }
    figure_free(figure);
}
