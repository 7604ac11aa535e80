/* What a [plot] section asks for. */
#ifndef PERFLAB_CHART_SPEC_H
#define PERFLAB_CHART_SPEC_H

#include "ini/expression.h"

enum chart_kind {
    CHART_SPEEDUP,
    CHART_ROOFLINE,
    CHART_THROUGHPUT,
    CHART_TIME,
    CHART_TUNING,
    CHART_ACCURACY
};

/* The first seven are the values of `y`. */
enum measure {
    MEASURE_AUTO,
    MEASURE_FLOPS,
    MEASURE_BYTES,
    MEASURE_ITEMS,
    MEASURE_ROOF,
    MEASURE_ENERGY,
    MEASURE_TIME,
    MEASURE_SPEEDUP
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
    enum chart_kind kind;
    const char *title, *caption; /* NULL: the chart's own; "": none */
    struct names experiments, variants;
    struct expression *where;
    char *x;
    bool x_is_derived; /* written as derived.NAME: no plan knows such names */
    enum measure y;
    struct names series, split, roofs, styles;
    enum answer transfers;
    struct axis_request x_axis, y_axis;
    double width, height; /* in inches; 0: the style's */
};

struct chart_spec spec_default(enum chart_kind kind);
/* The result is to be freed even if this added to `diagnostics`. */
struct chart_spec spec_read(const struct section *section, struct diagnostics *diagnostics);
void spec_free(struct chart_spec *spec);

/* The names that a section may use. Variants and keys go unchecked if their list is empty. */
struct vocabulary {
    struct names experiments, variants, keys;
};

void vocabulary_add_experiments(struct vocabulary *known, const struct outline *outline);
/* Adds the keys that every case has. */
void vocabulary_add_core_keys(struct vocabulary *vocabulary);
void spec_check_names(const struct chart_spec *spec, const struct vocabulary *known,
                      struct diagnostics *diagnostics);
void vocabulary_free(struct vocabulary *vocabulary);

bool spec_takes_experiment(const struct chart_spec *spec, const char *name);
const char *chart_kind_name(enum chart_kind kind);

#endif
