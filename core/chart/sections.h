/* Reads [plot] and [figure] sections. */
#ifndef PERFLAB_CHART_SECTIONS_H
#define PERFLAB_CHART_SECTIONS_H

#include "chart/kinds/kinds.h"

enum {
    MOST_PANELS = 26 /* one for each letter */
};

/* As for a [plot] section that has only a `kind`. It owns nothing. */
struct chart_spec spec_default(const struct chart_kind *kind);
/* `y` may name any of `metrics`, or a known one, without a prefix. Each result is to be freed even
 * if this added to `diagnostics`. */
struct chart_spec plot_spec_read(const struct section *section, const struct strings *metrics,
                                 struct diagnostics *diagnostics);
struct chart_spec figure_spec_read(const struct section *section, const struct outline *file,
                                   struct diagnostics *diagnostics);
void spec_free(struct chart_spec *spec);

#endif
