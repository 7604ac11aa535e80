/* Speed-up, throughput and time: one measure of each case, as lines or as bars. */
#ifndef PERFLAB_CHART_KINDS_SWEEP_H
#define PERFLAB_CHART_KINDS_SWEEP_H

#include "chart/kinds/case_series.h"

struct sweep_chart {
    struct chart_input *input;
    struct measure measure;
    bool transfers;      /* each GPU series has a twin that includes them */
    bool has_one_series; /* so the caption names it, and the rows do not */
    struct series_set groups;
};

/* For a chart whose x is no number. */
void add_rows(const struct sweep_chart *sweep);
void add_columns(const struct sweep_chart *sweep);

void add_unity_line(struct figure *figure);

#endif
