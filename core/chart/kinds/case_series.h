/* Cases sorted into series, each with its label and style. */
#ifndef PERFLAB_CHART_KINDS_CASE_SERIES_H
#define PERFLAB_CHART_KINDS_CASE_SERIES_H

#include "chart/kinds/input.h"

/* The cases that differ only in x. */
struct case_series {
    const char *name;    /* the variant: "cpu/blas, 16 threads" */
    const char *setting; /* all else that tells it from the others: "laptop, f32" */
    const char *label;   /* both */
    const char *prefix;  /* of the name: "sizes: ", or "" */
    const char *manner;  /* in the name: "16 threads", or "" */
    const char *shown_name, *shown_setting, *shown; /* name, setting and label as displayed */
    struct series_style style;
    bool lacks_x;
    bool has_only_transfers; /* as its cases */
    bool suspect;            /* such cases make series of their own, in grey */
    struct cases cases;      /* in the order of x, if that is a number */
};

struct series_set {
    struct case_series *items;
    size_t count;
};

/* `step` is how many variations each series needs: two if it has a twin for transfers. The set
 * lives in the figure's arena. */
struct series_set find_series(struct chart_input *input, int step);
/* Whether one of the first `count`, or another series of a shared legend, has the group's style. */
bool style_is_taken(const struct chart_input *input, const struct series_set *groups, size_t count,
                    const struct case_series *group);

/* MARK_LINE becomes MARK_LEVEL for a series that lacks x. */
enum mark series_mark(const struct case_series *group, enum mark usual);

/* A case's x as a number; NaN if it has none. */
double x_of(const struct selected_case *one, const struct roles *roles);

/* The number of a variant's series style, which is the same in every chart of these results. */
int style_number_of(const struct chart_input *input, const char *variant);

#endif
