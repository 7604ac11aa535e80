/* The bars of a chart whose x is no number: their categories, order and summary. */
#ifndef PERFLAB_CHART_KINDS_BARS_H
#define PERFLAB_CHART_KINDS_BARS_H

#include "chart/kinds/sweep.h"

struct category {
    const char *phrase, *text; /* "n = 64" and "64" */
    const char *workload;
    double number; /* NaN unless it is one */
    double rank;   /* by which it is sorted */
    size_t first_place;
    bool is_summary;
};

struct bar {
    const struct case_series *group;
    size_t category;
    bool transfers;
    struct interval value;
};

struct bars {
    struct category *categories;
    size_t category_count;
    struct bar *items; /* series by series */
    size_t count;
    struct series_set published;
};

/* Also settles the measured axis. The lists live in the figure's arena. */
struct bars bars_of(const struct sweep_chart *sweep, struct axis *measured);

/* Adds a bar to its group's series, with or without transfers, which is made when first needed. */
struct series *add_bar(struct figure *figure, const struct bar *bar, struct series_style style,
                       enum mark mark, double at);
/* Entries for the measured series, the published ones, and transfers. */
void add_bars_legend(const struct sweep_chart *sweep, const struct bars *bars, enum mark mark);

#endif
