/* Finds room on the page for the labels of roofs and other lines. */
#ifndef PERFLAB_CHART_PLACEMENT_H
#define PERFLAB_CHART_PLACEMENT_H

#include "chart/page.h"

/* Puts each guide's label beside it, clear of data, lines and other labels. One that finds no room
 * is added to `caption` and marked in `captioned`; those already marked are passed over. */
void place_guide_labels(struct page *page, const struct figure *figure, const struct style *style,
                        bool *captioned, struct names *caption);

#endif
