/* A style is gnuplot code that is pasted into each script: paper.gp first, then any others, which
 * need only say what differs. */
#ifndef PERFLAB_CHART_LAYOUT_STYLE_H
#define PERFLAB_CHART_LAYOUT_STYLE_H

#include "util/text.h"

/* In inches. */
#define SHORTEST_SIDE 1.5
#define LONGEST_SIDE 40.0

enum {
    SERIES_STYLE_COUNT = 12
};

struct style {
    char *code;
    /* What the layout needs to know of it. */
    double width, height, least_frame; /* inches */
    double font_size;                  /* points */
    double font_width;                 /* against Helvetica */
    double marker_size;                /* points */
    double bar_patterns;               /* 1 if upright bars differ by hatching, not by colour */
    struct style_pin *pins;
    size_t pin_count;
};

/* Each of `layers` is a shipped style's name or a file. Complains and returns false if one cannot
 * be used. The style is to be freed in any case. */
bool style_load(struct style *style, const struct strings *layers);
void style_free(struct style *style);

/* The series style (from 1) that a "# look N: VARIANT..." line gives a variant, or 0. */
int style_pinned_number(const struct style *style, const char *variant);

struct strings shipped_styles(void);
/* The layers that the user asks for: those of `option`, or if that is NULL of PERFLAB_STYLE. */
struct strings chosen_styles(const char *option);

static inline bool style_allows_side(double inches)
{
    return inches >= SHORTEST_SIDE && inches <= LONGEST_SIDE;
}

#endif
