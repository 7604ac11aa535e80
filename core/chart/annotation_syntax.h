/* What a section adds to a chart by hand: lines, notes and published figures. */
#ifndef PERFLAB_CHART_ANNOTATION_SYNTAX_H
#define PERFLAB_CHART_ANNOTATION_SYNTAX_H

#include "ini/outline.h"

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

enum annotation_form {
    FORM_LINE,  /* VALUE [TEXT] */
    FORM_POINT, /* (X, Y) */
    FORM_NOTE   /* (X, Y) TEXT */
};

/* Reads a list of them. */
void annotations_read(struct annotations *annotations, const struct entry *entry,
                      enum annotation_form form, struct diagnostics *diagnostics);
void annotations_free(struct annotations *annotations);

/* A number or a duration that an axis can hold. */
bool read_coordinate(const char *text, double *value);

#endif
