/* Results to gnuplot scripts. */
#ifndef PERFLAB_CHART_CHARTS_H
#define PERFLAB_CHART_CHARTS_H

#include "query/keys.h"

struct chart {
    char *stem; /* its file name, without an ending */
    char *title;
    char *script;
    char *experiment; /* NULL unless it is about one alone */
    char *svg;        /* kept by draw_charts; NULL if it was not drawn */
};

struct charts {
    struct chart *items;
    size_t count;
    struct names remarks; /* on charts that were asked for and could not be made */
};

struct chart_request {
    struct sources sources;
    const struct outline *config; /* whose [plot] sections to use; NULL: the first folder's */
    const struct names *styles;   /* chosen by the user, so files are allowed; may be empty */
    const char *formats;          /* as the script takes them: "pdf svg png" */
};

/* Complains and returns false if a [plot] section or a style is at fault. */
bool charts_make(struct charts *charts, const struct chart_request *request);
void charts_free(struct charts *charts);

#endif
