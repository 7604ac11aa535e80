/* What each kind of chart is built from, and the steps that they share. */
#ifndef PERFLAB_CHART_KINDS_INPUT_H
#define PERFLAB_CHART_KINDS_INPUT_H

#include "chart/kinds/kinds.h"
#include "chart/layout/figure.h"
#include "chart/layout/style.h"
#include "query/roles.h"

/* A line across the measured axis, other than the section's own. */
struct level {
    double value;
    const char *text;
};

/* Where a category stands on its axis. */
struct category_place {
    const char *name;
    double number; /* NaN unless it is one */
    double at;
};

struct chart_input {
    const struct sources *sources;
    /* The legend that a panel shares, whose looks it must agree with; otherwise NULL. */
    const struct figure *shared;
    const struct names *variants; /* of all the results, drawn here or not */
    const struct chart_spec *spec;
    const struct style *style;
    const struct chart_cases *all; /* failed cases too */
    struct chart_cases drawn;      /* starts as those that are ok */
    struct roles roles;
    struct figure *figure;
    struct names left_out; /* "3 skipped" */
    const char *repeated;  /* what every label would have said; NULL or "" for nothing */
    bool drops_device;     /* every label would have begun with the same one */
    const char *renamed;   /* what the labels that replace others do not say; likewise */
    struct level *roofs;
    size_t roof_count;
    struct category_place *places;
    size_t place_count;
};

void chart_input_free(struct chart_input *input);

/* Drops the cases that `can_draw` refuses, noting "N cases REASON". False if none is left. */
bool keep_cases(struct chart_input *input,
                bool (*can_draw)(const struct chart_case *, const void *), const void *context,
                const char *reason);

/* Settles both axes, adds what the section marks on them, and notes the points that a range or a
 * log scale leaves out. */
void fit_axes(struct chart_input *input);

const char *variant_label(const struct chart_input *input, const struct record *record);

/* Sentences for the caption. */
void note_conditions(struct chart_input *input);
/* Which keys differ along a series, where no axis says. */
void note_points(struct chart_input *input);
/* "WHAT: the variants whose cases it applies to." */
void note_variants(struct chart_input *input, bool (*applies)(const struct record *),
                   const char *what);
/* What to call the device of the drawn cases that are not the CPU's; NULL if there are none. */
const char *drawn_gpu_noun(const struct chart_input *input);

void note_intervals(struct chart_input *input);
void note_left_out(struct chart_input *input);

#endif
