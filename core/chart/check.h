#ifndef PERFLAB_CHART_CHECK_H
#define PERFLAB_CHART_CHECK_H

#include "chart/cases.h"

/* Finds the mistakes in a section of `file` that is to draw stored results. Those may be a part of
 * what the file describes, so its own experiments count as known, and variants are not checked. */
void check_against_results(const struct chart_spec *spec, const struct sources *sources,
                           const struct outline *file, struct diagnostics *diagnostics);

#endif
