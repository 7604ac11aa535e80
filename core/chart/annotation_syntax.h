/* Reads the lines, notes and published figures that a section adds to a chart. */
#ifndef PERFLAB_CHART_ANNOTATION_SYNTAX_H
#define PERFLAB_CHART_ANNOTATION_SYNTAX_H

#include "chart/kinds/spec.h"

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
