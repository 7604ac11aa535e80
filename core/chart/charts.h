/* Results to gnuplot scripts. */
#ifndef PERFLAB_CHART_CHARTS_H
#define PERFLAB_CHART_CHARTS_H

#include "chart/gnuplot/render.h"
#include "query/selection.h"

struct chart_request {
    struct sources sources;
    const struct outline *config; /* whose [plot] sections to use; NULL: the first folder's */
    const struct strings *styles; /* chosen by the user, so files are allowed; may be empty */
    const char *formats;          /* as the script takes them: "pdf svg png" */
};

/* Complains and returns false if a [plot] section or a style is at fault. */
bool charts_make(struct charts *charts, const struct chart_request *request);
void charts_free(struct charts *charts);

#endif
