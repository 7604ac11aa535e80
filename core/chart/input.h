/* What each kind of chart is built from, and the steps that they share. */
#ifndef PERFLAB_CHART_INPUT_H
#define PERFLAB_CHART_INPUT_H

#include "chart/figure.h"
#include "chart/kinds.h"
#include "chart/roles.h"
#include "chart/style.h"

struct chart_input {
    const struct names *variants; /* of all the results, drawn here or not */
    const struct chart_spec *spec;
    const struct style *style;
    const struct chart_cases *all; /* failed cases too */
    struct chart_cases drawn;      /* starts as those that are ok */
    struct roles roles;
    struct figure *figure;
    struct names left_out; /* "3 skipped" */
};

/* Drops the cases that `can_draw` refuses, noting "N cases REASON". False if none is left. */
bool keep_cases(struct chart_input *input,
                bool (*can_draw)(const struct chart_case *, const void *), const void *context,
                const char *reason);

/* Settles both axes, and notes the points that a range or a log scale leaves out. */
void fit_axes(struct chart_input *input);

/* Sentences for the caption. */
void note_conditions(struct chart_input *input);
void note_points(
    struct chart_input *input); /* which keys differ along a series, where no axis says */
/* "WHAT: the variants whose cases it applies to." */
void note_variants(struct chart_input *input, bool (*applies)(const struct record *),
                   const char *what);
void note_intervals(struct chart_input *input);
void note_left_out(struct chart_input *input);

#endif
