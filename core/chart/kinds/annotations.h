/* A section's lines, notes and published figures, and names for points, put on its figure. */
#ifndef PERFLAB_CHART_KINDS_ANNOTATIONS_H
#define PERFLAB_CHART_KINDS_ANNOTATIONS_H

#include "chart/kinds/case_series.h"

/* Widens the axes to hold the annotations and the roofs. */
void include_annotations(struct chart_input *input);
/* Adds them once the axes are settled. Gives how many fall outside the axes. */
size_t add_annotations(struct chart_input *input);

/* A label and a style, as a measured series has, for each `data.NAME`. */
struct series_set published_series(struct chart_input *input, const struct series_set *measured);
/* Adds each `data.NAME` as a series. Either x is a number, or add_place has been called for the
 * categories. */
void add_published(struct chart_input *input, const struct series_set *measured, enum mark mark);

bool annotation_is_at(const struct annotation *annotation, const char *category, double number);

/* Names a case's point by `keys`, if the section or else `by_default` wants that. */
void name_point(struct chart_input *input, const struct selected_case *one, const struct keys *keys,
                struct point point, bool by_default);

#endif
