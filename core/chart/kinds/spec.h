/* What a [plot] or [figure] section asks for. */
#ifndef PERFLAB_CHART_KINDS_SPEC_H
#define PERFLAB_CHART_KINDS_SPEC_H

#include "chart/layout/axis.h"
#include "query/query.h"

/* A line, a note or a published point that the section adds to the chart. */
struct annotation {
    char *x_text; /* as typed, since it may name a category; NULL for a line */
    double x;     /* NaN if that is no number */
    double value; /* a point's y, or where a line is */
    char *text;   /* may be "" */
};

struct annotations {
    struct annotation *items;
    size_t count;
};

struct published {
    char *name;
    struct annotations points;
};

enum bar_direction {
    BARS_AUTO,
    BARS_HORIZONTAL,
    BARS_VERTICAL
};

struct chart_spec {
    struct query query; /* a figure uses only its name, title and caption */
    struct strings styles;
    double width, height; /* in inches; 0: the style's */

    /* Of a plot. */
    const struct chart_kind *kind;
    struct axis_request x_axis, y_axis;
    struct strings roofs;
    enum answer counted, full_labels, names_points;
    enum bar_direction bars;
    struct annotations x_lines, y_lines, notes;
    struct published *published;
    size_t published_count;

    /* Of a figure. */
    struct strings panels, shared_axes;
    size_t panels_across; /* 0: as many as fit */
};

#endif
