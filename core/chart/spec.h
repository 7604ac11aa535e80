/* What a [plot], [figure] or [table] section asks for. */
#ifndef PERFLAB_CHART_SPEC_H
#define PERFLAB_CHART_SPEC_H

#include "chart/annotation_syntax.h"
#include "ini/expression.h"

#define DERIVED_PREFIX "derived."

enum {
    MOST_PANELS = 26 /* one for each letter */
};

struct chart_kind;

enum measure_kind {
    MEASURE_AUTO,
    MEASURE_FLOPS,
    MEASURE_BYTES,
    MEASURE_ITEMS,
    MEASURE_ROOF,
    MEASURE_ENERGY,
    MEASURE_TIME,
    MEASURE_SPEEDUP,
    MEASURE_METRIC /* any that records hold */
};

/* What a chart shows of each case. */
struct measure {
    enum measure_kind kind;
    const char *metric; /* its name, for MEASURE_METRIC */
    bool is_relative;   /* to the baseline's */
};

enum scale {
    SCALE_AUTO,
    SCALE_LINEAR,
    SCALE_LOG,
    SCALE_CATEGORIES
};

enum answer {
    ANSWER_AUTO,
    ANSWER_YES,
    ANSWER_NO
};

enum bar_direction {
    BARS_AUTO,
    BARS_HORIZONTAL,
    BARS_VERTICAL
};

enum summary {
    SUMMARY_NONE,
    SUMMARY_GEOMEAN
};

/* No axis reaches beyond these, which keeps the arithmetic of ranges and ticks finite. */
#define LARGEST_DRAWN 1e60
#define SMALLEST_DRAWN 1e-60

struct axis_request {
    const char *label; /* NULL: the chart's own */
    double min, max;   /* NaN: fitted to the data */
    enum scale scale;
};

/* Strings point into the section. An empty list means no restriction. */
struct chart_spec {
    const struct section *section; /* NULL for a chart that nobody asked for by name */
    const char *name;
    const struct chart_kind *kind;
    const char *title, *caption; /* NULL: the chart's own; "": none */
    struct names experiments, variants;
    struct expression *where;
    char *x;
    bool x_is_derived; /* written as derived.NAME: no plan knows such names */
    struct measure y;
    struct names series, split, roofs, styles;
    enum answer transfers, counted;
    struct axis_request x_axis, y_axis;
    double width, height; /* in inches; 0: the style's */

    struct names labelled, labels; /* variants, and what each is called */
    enum answer full_labels, names_points;
    const char *baseline_text; /* NULL: each experiment's own */
    struct baseline baseline;
    struct annotations x_lines, y_lines, notes;
    struct published *published;
    size_t published_count;
    enum bar_direction bars;
    char *sort; /* ascending, descending, name or a key; NULL keeps the file's order */
    enum summary summary;

    struct names panels, shared_axes; /* of a figure */
    size_t panels_across;             /* 0: as many as fit */
    struct names rows, columns;       /* of a table */
    enum answer intervals, bold;
};

struct chart_spec spec_default(const struct chart_kind *kind);
/* `y` may name any of `metrics`, or a known one, without a prefix. The result is to be freed even
 * if this added to `diagnostics`. */
struct chart_spec spec_read(const struct section *section, const struct names *metrics,
                            struct diagnostics *diagnostics);
struct chart_spec figure_spec_read(const struct section *section, const struct outline *file,
                                   struct diagnostics *diagnostics);
struct chart_spec table_spec_read(const struct section *section, const struct names *metrics,
                                  struct diagnostics *diagnostics);
void spec_free(struct chart_spec *spec);

/* Where a key stands that the section has. */
struct place spec_place(const struct chart_spec *spec, const char *key);

/* What `label.VARIANT` calls it, or NULL. */
const char *spec_label(const struct chart_spec *spec, const char *variant);
/* Whether it asks for what only bars can give. */
bool spec_wants_bars(const struct chart_spec *spec);
bool spec_takes_experiment(const struct chart_spec *spec, const char *name);

#endif
