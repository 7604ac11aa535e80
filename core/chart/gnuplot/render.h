/* Running gnuplot. */
#ifndef PERFLAB_CHART_GNUPLOT_RENDER_H
#define PERFLAB_CHART_GNUPLOT_RENDER_H

#include "chart/charts.h"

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
