/* A laid-out figure as gnuplot code. */
#ifndef PERFLAB_CHART_GNUPLOT_SCRIPT_H
#define PERFLAB_CHART_GNUPLOT_SCRIPT_H

#include "chart/layout/page.h"

struct panel {
    struct figure figure;
    struct page page;
};

/* The panels on one page. A single chart is a multiplot of one. */
struct multiplot {
    const struct panel *panels;
    size_t count;
    const struct panel *surround; /* their title, legend and caption; NULL for a single chart */
};

/* A gnuplot script that carries its style and data, and writes STEM.pdf and so on into the current
 * folder. `formats` is its default, such as "pdf svg png". The caller frees it. */
char *script_text(struct multiplot multiplot, const struct style *style, const char *stem,
                  const char *formats);

#endif
