/* What each kind of chart is built from, and the steps that they share. */
#ifndef PERFLAB_CHART_SUBJECT_H
#define PERFLAB_CHART_SUBJECT_H

#include "chart/figure.h"
#include "chart/roles.h"
#include "chart/style.h"

struct subject {
    const struct names *variants; /* of all the results, drawn here or not */
    const struct chart_spec *spec;
    const struct style *style;
    const struct picks *all; /* failed cases too */
    struct picks drawn;      /* starts as those that are ok */
    struct roles roles;
    struct figure *figure;
    struct names left_out; /* "3 skipped" */
};

/* Each fills the figure, or returns a phrase that says why there is nothing to draw. */
const char *build_sweep(struct subject *subject);
const char *build_roofline(struct subject *subject);
const char *build_accuracy(struct subject *subject);
const char *build_tuning(struct subject *subject);

/* Drops the cases that `can_draw` refuses, noting "N cases REASON". False if none is left. */
bool keep_cases(struct subject *subject, bool (*can_draw)(const struct pick *, const void *),
                const void *context, const char *reason);

/* Settles both axes, and notes the points that a range or a log scale leaves out. */
void fit_axes(struct subject *subject);

/* Sentences for the caption. */
void note_conditions(struct subject *subject);
void note_points(
    struct subject *subject); /* which keys differ along a series, where no axis says */
/* "WHAT: the variants whose cases it applies to." */
void note_variants(struct subject *subject, bool (*applies)(const struct record *),
                   const char *what);
void note_intervals(struct subject *subject);
void note_left_out(struct subject *subject);

#endif
