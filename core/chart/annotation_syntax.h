/* What a section adds to a chart by hand: lines, notes and published figures. */
#ifndef PERFLAB_CHART_ANNOTATION_SYNTAX_H
#define PERFLAB_CHART_ANNOTATION_SYNTAX_H

#include "ini/outline.h"

struct marking {
    char *x_text; /* as typed, since it may name a category; NULL for a line */
    double x;     /* NaN if that is no number */
    double value; /* a point's y, or where a line is */
    char *text;   /* may be "" */
};

struct markings {
    struct marking *items;
    size_t count;
};

struct published {
    char *name;
    struct markings points;
};

enum marking_form {
    FORM_LINE,  /* VALUE [TEXT] */
    FORM_POINT, /* (X, Y) */
    FORM_NOTE   /* (X, Y) TEXT */
};

/* Reads a list of them. */
void markings_read(struct markings *markings, const struct entry *entry, enum marking_form form,
                   struct diagnostics *diagnostics);
void markings_free(struct markings *markings);

/* A number or a duration that an axis can hold. */
bool read_coordinate(const char *text, double *value);

#endif
