/* The steps from a section to a script that lone charts and panels share. Private to this folder.
 */
#ifndef PERFLAB_CHART_BUILDER_H
#define PERFLAB_CHART_BUILDER_H

#include "chart/charts.h"
#include "chart/gnuplot/script.h"
#include "chart/kinds/input.h"

enum {
    MOST_CHARTS = 500
};

struct chart_builder {
    const struct chart_request *request;
    struct charts *charts;
    struct tally variants, metrics; /* of all the results */
    struct names stems;             /* all that are taken */
};

void remark(struct chart_builder *builder, const char *format, ...) PRINTF_LIKE(2);

/* The cases of each chart that a spec asks for. Remarks on what it cannot give. */
struct facets facets_of(struct chart_builder *builder, const struct chart_spec *spec,
                        const struct chart_cases *cases, struct arena *arena);

/* `input` has its spec, style, figure and `shared`. False, with a remark, if there is nothing to
 * draw. chart_input_free must follow either way. */
bool build_figure(struct chart_builder *builder, struct chart_input *input,
                  const struct facet *facet);
/* Applies the spec's `caption`. */
void take_caption(struct figure *figure, const struct chart_spec *spec);

/* NULL if the cases are of several. */
const struct outline_experiment *sole_experiment(const struct chart_cases *cases);
void add_chart(struct chart_builder *builder, struct multiplot multiplot, const struct style *style,
               const char *name, const char *title, const struct outline_experiment *experiment);

/* A [figure], from the specs of the file's plots. False if its style is at fault. */
bool make_figure(struct chart_builder *builder, const struct chart_spec *figure,
                 const struct chart_spec *plots, size_t plot_count);

#endif
