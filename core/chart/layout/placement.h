/* Finds room on the page for the labels of lines and points. */
#ifndef PERFLAB_CHART_LAYOUT_PLACEMENT_H
#define PERFLAB_CHART_LAYOUT_PLACEMENT_H

#include "chart/layout/page.h"

/* The labels that have moved to the caption. It is kept from one attempt at a page to the next. */
struct overflow {
    bool *guides;
    bool lacks_names;
    struct strings *caption;
    bool has_no_caption; /* so a line's label stays in the frame, wherever it must go */
};

/* Puts each guide's label and each callout beside its place, clear of data, lines and other labels.
 * What finds no room goes to the caption. */
void place_labels(struct page *page, const struct figure *figure, const struct style *style,
                  struct overflow *overflow);

#endif
