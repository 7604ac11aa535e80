/* A section's lines, notes and published figures, and names for points, put on its figure. */
#ifndef PERFLAB_CHART_KINDS_ANNOTATIONS_H
#define PERFLAB_CHART_KINDS_ANNOTATIONS_H

#include "chart/kinds/case_series.h"

/* Widens the axes to hold them. */
void include_annotations(struct chart_input *input);
/* Once the axes are settled. Gives how many have no place on them. */
size_t add_annotations(struct chart_input *input);

/* A label and a look, as a measured series has, for each `data.NAME`. */
struct series_set published_series(struct chart_input *input, const struct series_set *measured);
/* As series of points, where x is a number or the categories have their places. */
void add_published(struct chart_input *input, const struct series_set *measured, enum mark mark);

bool annotation_is_at(const struct annotation *annotation, const char *category, double number);

/* Names a case's point by `keys`, if the section or else `by_default` wants that. */
void name_point(struct chart_input *input, const struct selected_case *one, const struct keys *keys,
                struct point point, bool by_default);

#endif
