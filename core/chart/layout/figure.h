/* The contents of a chart, in the units of its axes. It knows neither results nor gnuplot. */
#ifndef PERFLAB_CHART_LAYOUT_FIGURE_H
#define PERFLAB_CHART_LAYOUT_FIGURE_H

#include "chart/layout/axis.h"
#include "util/arena.h"
#include "util/number_text.h"

#define BAR_HALF_HEIGHT 0.36 /* of a row */

enum {
    NEUTRAL_STYLE = 0,
    LARGEST_ENLARGEMENT = 4
};

/* `number` picks a colour and a marker from the style's lists. A variation changes the dashes,
 * makes the marker open if it is odd, and takes the next shape at every second step. */
struct series_style {
    int number;
    int variation;
};

static inline bool same_style(struct series_style a, struct series_style b)
{
    return a.number == b.number && a.variation == b.variation;
}

static inline struct series_style varied_style(struct series_style style, int steps)
{
    return (struct series_style){style.number, style.variation + steps};
}

/* `low` and `high` lie along the measured axis, and are NaN if there is no interval. */
struct point {
    double x, y, low, high;
};

enum mark {
    MARK_LINE,
    MARK_POINTS,
    MARK_DOTS,  /* small points, for hundreds of them */
    MARK_LEVEL, /* a line right across, for a case that has no x */
    MARK_BARS,
    MARK_COLUMNS /* upright bars */
};

struct series {
    const char *label;
    struct series_style style;
    enum mark mark;
    struct point *points;
    size_t point_count;
    double half_width; /* of its columns */
    int enlargement;   /* steps by which its markers are larger, so as to show behind others */
};

struct legend_entry {
    const char *label;
    struct series_style style;
    enum mark mark;
};

enum guide_role {
    GUIDE_ROOF,
    GUIDE_LESSER_ROOF,
    GUIDE_RIDGE, /* upright, ending at the ridge */
    GUIDE_REFERENCE
};

/* A straight line. If neither `label` nor `short_label` fits beside it, the caption gets
 * `in_caption`. */
struct guide {
    enum guide_role role;
    double x1, y1, x2, y2;
    const char *label, *in_caption, *short_label; /* each may be NULL */
};

/* A heat map's cell. `share` is a percentage, or NaN where there is no result. */
struct cell {
    double x, y, share;
    const char *text, *short_text; /* the first that fits is shown */
    bool outlined;
};

/* The number at the end of a bar. */
struct tag {
    double x, y;
    const char *text;
};

/* A text that goes wherever there is room near a point. */
struct callout {
    double x, y;
    const char *text;
    bool is_optional; /* it is left out if there is no room */
};

struct figure {
    struct arena arena; /* owns the strings */
    const char *title;
    struct strings caption; /* sentences */
    bool no_caption;        /* not even for labels that find no room */
    bool is_panel;          /* its caption is set under the whole */
    struct axis x, y;
    bool sideways;   /* y names rows, and x is what was measured */
    double bar_base; /* where bars start */
    struct series *series;
    size_t series_count;
    struct legend_entry *legend;
    size_t legend_count;
    struct guide *guides;
    size_t guide_count;
    struct tag *tags;
    size_t tag_count;
    struct callout *callouts;
    size_t callout_count;
    struct cell *cells;
    size_t cell_count;
    double least_share;     /* where the colour scale starts; it ends at 100 */
    const char *cell_scale; /* what the cells' colours mean */
};

struct series *figure_add_series(struct figure *figure, const char *label,
                                 struct series_style style, enum mark mark);
void series_append(struct series *series, struct point point);
/* Nothing if there is such an entry. */
void figure_add_legend(struct figure *figure, const char *label, struct series_style style,
                       enum mark mark);

/* Widens both axes' extents to hold every series. */
void figure_measure_series(struct figure *figure);
void figure_free(struct figure *figure);

#endif
