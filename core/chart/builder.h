/* The steps from a section to a script that single charts and panels share. */
#ifndef PERFLAB_CHART_BUILDER_H
#define PERFLAB_CHART_BUILDER_H

#include "chart/charts.h"
#include "chart/gnuplot/script.h"
#include "chart/kinds/input.h"
#include "chart/sections.h"

enum {
    MOST_CHARTS = 500
};

struct chart_builder {
    const struct chart_request *request;
    struct charts *charts;
    struct tally variants; /* of all the results */
    struct strings stems;  /* the file names that are taken */
};

/* The cases of one chart. */
struct facet {
    struct cases cases;
    const char *name;   /* "f32-hot", for the file */
    const char *phrase; /* "f32, hot cache", for the title */
};

struct facets {
    struct facet *items;
    size_t count;
};

/* Adds a message about a chart that could not be made as asked, unless it is there already. */
void remark(struct chart_builder *builder, const char *format, ...) PRINTF_LIKE(2);

/* The cases of each chart that a spec asks for, in `arena`. Remarks on any that cannot be made. */
struct facets facets_of(struct chart_builder *builder, const struct chart_spec *spec,
                        struct arena *arena);

/* The caller sets the input's spec, style, figure and `shared`. False, with a remark, if there is
 * nothing to draw.  */
bool build_figure(struct chart_builder *builder, struct chart_input *input,
                  const struct facet *facet);
/* Applies the spec's `caption`. */
void take_caption(struct figure *figure, const struct chart_spec *spec);

/* NULL if the cases are of several experiments. */
const struct outline_experiment *sole_experiment(const struct cases *cases);
void add_chart(struct chart_builder *builder, struct multiplot multiplot, const struct style *style,
               const char *name, const char *title, const struct outline_experiment *experiment);

/* Builds and adds one chart, unless it has nothing to draw. */
void make_chart(struct chart_builder *builder, const struct chart_spec *spec,
                const struct style *style, const struct facet *facet);

/* The speed-ups and the roofline of each of the study's suites. */
void make_suite_charts(struct chart_builder *builder, const struct style *style,
                       const struct study *study);

/* A [figure], from the specs of the file's plots. False if its style is at fault. */
bool make_figure(struct chart_builder *builder, const struct chart_spec *figure,
                 const struct chart_spec *plots, size_t plot_count);

#endif
