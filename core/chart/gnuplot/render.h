/* Running gnuplot. */
#ifndef PERFLAB_CHART_GNUPLOT_RENDER_H
#define PERFLAB_CHART_GNUPLOT_RENDER_H

#include "util/text.h"

struct chart {
    char *stem; /* its file name, without an ending */
    char *title;
    char *script;
    char *experiment; /* NULL unless it is about one alone */
    bool is_summary;  /* of a suite */
    char *svg;        /* kept by draw_charts; NULL if it was not drawn */
};

struct charts {
    struct chart *items;
    size_t count;
    struct strings remarks; /* on charts that were asked for and could not be made */
};

#define HOW_TO_GET_GNUPLOT                                                                         \
    "Get it with `apt install gnuplot-nox` or `conda install -c conda-forge gnuplot`"

enum drawing {
    DRAWING_DONE,
    DRAWING_LACKS_GNUPLOT,
    DRAWING_FAILED /* it has complained */
};

/* Draws each chart and keeps its SVG. gnuplot works in a fresh private folder inside `target`, so
 * it reads nothing that was there before and follows no link. If `keep_files`, the scripts and
 * pictures then move into `target`; the scripts do so even without gnuplot. */
enum drawing draw_charts(struct charts *charts, const char *target, bool keep_files);

#endif
