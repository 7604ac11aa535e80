#ifndef PERFLAB_CHART_SUGGEST_H
#define PERFLAB_CHART_SUGGEST_H

#include "chart/cases.h"

/* Whether an experiment's ok cases make a chart of this kind worth drawing unasked. */
bool chart_suits(enum chart_kind kind, const struct chart_cases *ok);

#endif
