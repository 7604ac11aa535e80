/* The kinds of chart. Each is a row in kinds.c, and a file here that builds its figure. */
#ifndef PERFLAB_CHART_KINDS_KINDS_H
#define PERFLAB_CHART_KINDS_KINDS_H

#include "chart/kinds/spec.h"
#include "query/selection.h"

/* How far apart two things must be for a default chart to show their difference. */
#define WORTH_SHOWING 4.0

enum chart_trait {
    /* Each point is a speed-up, and a GPU series has a second one that includes transfers. */
    CHART_AGAINST_BASELINE = 1 << 0,
    CHART_HAS_BARS = 1 << 1, /* it has bars where x is not a number */
    CHART_LOG_AXES = 1 << 2,
    CHART_ERROR_ON_X = 1 << 3,  /* x is the error, so lower precision needs no note */
    CHART_ONE_SEARCH = 1 << 4,  /* it shows the trials of one case */
    CHART_OVER_FOLDERS = 1 << 5 /* x is the results folder */
};

struct chart_input;

struct chart_kind {
    const char *name; /* as `kind` spells it; NULL ends the table */
    const char *title;
    /* Fills the figure, or returns a phrase that says why there is nothing to draw. */
    const char *(*build)(struct chart_input *input);
    /* Whether an experiment's ok cases make it worth drawing by default; NULL for never. */
    bool (*suits)(const struct cases *ok);
    const char *keys;          /* the keys of a [plot] section that it takes */
    enum measure_kind measure; /* unless `y` names one; MEASURE_AUTO is the natural rate */
    unsigned traits;
};

/* Default charts, for a file with no [plot] or [figure] section, are drawn in this order. */
extern const struct chart_kind chart_kinds[];

static inline bool has_trait(const struct chart_spec *spec, unsigned any_of)
{
    return spec->kind->traits & any_of;
}

bool kind_takes(const struct chart_kind *kind, const char *key);
/* "speedup, throughput or time": those that have all of `traits`. The caller frees it. */
char *kinds_text(unsigned traits);

const char *build_roofline(struct chart_input *input);
const char *build_sweep(struct chart_input *input);
const char *build_accuracy(struct chart_input *input);
const char *build_tuning(struct chart_input *input);
const char *build_history(struct chart_input *input);
bool suits_roofline(const struct cases *ok);
bool suits_speedup(const struct cases *ok);
bool suits_throughput(const struct cases *ok);
bool suits_time(const struct cases *ok);
bool suits_accuracy(const struct cases *ok);
bool suits_tuning(const struct cases *ok);

#endif
