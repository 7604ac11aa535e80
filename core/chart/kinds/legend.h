/* What series are called on the page. */
#ifndef PERFLAB_CHART_KINDS_LEGEND_H
#define PERFLAB_CHART_KINDS_LEGEND_H

#include "chart/kinds/case_series.h"

/* Applies `label.VARIANT`, and moves what every label repeats to the caption. */
void word_series(struct chart_input *input, struct series_set *groups);

/* An entry for each series, or for each variant and each setting where that is shorter. */
void add_series_legend(const struct chart_input *input, const struct series_set *groups,
                       enum mark mark);

/* The two grey entries that tell a series from its twin, which includes transfers. */
void add_transfers_legend(struct figure *figure, enum mark mark);

#endif
