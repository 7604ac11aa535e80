/* The lines that a device's ceilings draw on a chart. */
#ifndef PERFLAB_CHART_KINDS_ROOF_LINES_H
#define PERFLAB_CHART_KINDS_ROOF_LINES_H

#include "chart/kinds/input.h"

/* Settles a roofline's axes so that they hold the ridges too, and adds the roofs as guides. */
void fit_under_roofs(struct chart_input *input);

/* For a chart of bandwidth: those of main memory, and of caches as on a roofline. */
void find_memory_roofs(struct chart_input *input);

#endif
