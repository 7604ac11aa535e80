/* An axis: its range, and ticks that fit its length. */
#ifndef PERFLAB_CHART_LAYOUT_AXIS_H
#define PERFLAB_CHART_LAYOUT_AXIS_H

#include "query/units.h"

#include <stddef.h>

enum scale {
    SCALE_AUTO,
    SCALE_LINEAR,
    SCALE_LOG,
    SCALE_CATEGORIES
};

struct axis_request {
    const char *label; /* NULL: the chart's own */
    double min, max;   /* NaN: fitted to the data */
    enum scale scale;
};

/* A row or column, at the place given by its index. */
struct axis_name {
    const char *text;
    bool heading;
};

struct axis {
    const char *label;
    const char *label_in_thousands; /* as TFLOP/s are to GFLOP/s; may be NULL */
    bool in_thousands;              /* the ticks are divided by 1000; the values are not */
    bool is_mute;                   /* no label or tick text: the panel to its left has them */
    enum unit unit;
    bool log;
    bool from_zero; /* if linear */
    double min, max;
    bool max_is_fixed;
    double zero_at; /* on a log axis, a place that stands for zero; 0 if there is none */
    struct axis_name *names;
    size_t name_count;

    /* What axis_include has seen. */
    size_t seen;
    double least, most, least_positive;
    bool fractions, not_binary;
    bool doublings[2]; /* whether even and odd powers of two were among them */
};

void axis_include(struct axis *axis, double value);
/* The ratio of the largest value to the smallest positive one. */
double axis_spread(const struct axis *axis);
/* Settles label, scale and range; `axis->log` is the scale unless the request has one. */
void axis_fit(struct axis *axis, const struct axis_request *request);
/* Makes the scale logarithmic if the values are positive and their spread exceeds the limit. */
void axis_choose_scale(struct axis *axis, double widest_linear);
/* Whether the value is within the range that axis_fit settled. */
bool axis_holds(const struct axis *axis, double value);
/* Returns its index. The range grows to hold it. */
double axis_add_name(struct axis *axis, const char *text, bool heading);

/* From 0 at the axis's start to 1 at its end, and back. */
double axis_share(const struct axis *axis, double value);
double axis_value(const struct axis *axis, double share);

struct tick {
    double value;
    char text[48]; /* empty for a minor tick */
    bool is_power; /* the text is an exponent of ten */
};

struct ticks {
    struct tick *items;
    size_t count;
};

/* `length` is in units of the font size. */
struct ticks axis_ticks(const struct axis *axis, double length, bool horizontal);
/* As a tick there would read. */
struct tick axis_value_text(const struct axis *axis, double value);
double tick_width(const struct tick *tick);

#endif
