/* The kinds of chart. Each is a row in kinds.c, and a file named kind_* that builds its figure. */
#ifndef PERFLAB_CHART_KINDS_KINDS_H
#define PERFLAB_CHART_KINDS_KINDS_H

#include "query/keys.h"

/* How far apart two things must be for a chart of their difference to be drawn unasked. */
#define WORTH_SHOWING 4.0

enum chart_trait {
    CHART_AGAINST_BASELINE =
        1 << 0,              /* each point is a ratio to another case, with a twin for transfers */
    CHART_HAS_BARS = 1 << 1, /* where x is no number */
    CHART_LOG_AXES = 1 << 2,
    CHART_ERROR_ON_X = 1 << 3,   /* so it shows precision by itself, and never has bars */
    CHART_ONE_SEARCH = 1 << 4,   /* it shows the trials of one case */
    CHART_OVER_FOLDERS = 1 << 5, /* they run along x */
    CHART_IS_NO_PLOT = 1 << 6 /* a [figure] or [table], which takes only the keys that it lists */
};

struct chart_input;

struct chart_kind {
    const char *name; /* as `kind` spells it; NULL ends the table */
    const char *title;
    /* Fills the figure, or returns a phrase that says why there is nothing to draw. */
    const char *(*build)(struct chart_input *input);
    /* Whether an experiment's ok cases make it worth drawing unasked; NULL for never. */
    bool (*suits)(const struct chart_cases *ok);
    const char *keys;          /* those that it takes, besides the keys of every [plot] section */
    enum measure_kind measure; /* MEASURE_AUTO leaves it to `y` */
    unsigned traits;
};

/* In the order in which they are drawn unasked. */
extern const struct chart_kind chart_kinds[];

static inline bool has_trait(const struct chart_spec *spec, unsigned any_of)
{
    return spec->kind->traits & any_of;
}

static inline bool is_against_baseline(const struct chart_spec *spec)
{
    return has_trait(spec, CHART_AGAINST_BASELINE) || spec->baseline_text ||
           spec->y.kind == MEASURE_SPEEDUP;
}

bool kind_takes(const struct chart_kind *kind, const char *key);
/* "speedup, throughput or time": those that have all of `traits`. The caller frees it. */
char *kinds_text(unsigned traits);

const char *build_roofline(struct chart_input *input);
const char *build_sweep(struct chart_input *input);
const char *build_accuracy(struct chart_input *input);
const char *build_tuning(struct chart_input *input);
const char *build_history(struct chart_input *input);
bool suits_roofline(const struct chart_cases *ok);
bool suits_speedup(const struct chart_cases *ok);
bool suits_throughput(const struct chart_cases *ok);
bool suits_time(const struct chart_cases *ok);
bool suits_accuracy(const struct chart_cases *ok);
bool suits_tuning(const struct chart_cases *ok);

#endif
