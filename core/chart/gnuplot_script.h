/* A laid-out figure as gnuplot code. */
#ifndef PERFLAB_CHART_GNUPLOT_SCRIPT_H
#define PERFLAB_CHART_GNUPLOT_SCRIPT_H

#include "chart/page.h"

/* A gnuplot script that carries its style and data, and writes STEM.pdf and so on into the current
 * folder. `formats` is its default, such as "pdf svg png". The caller frees it. */
char *script_text(const struct figure *figure, const struct page *page, const struct style *style,
                  const char *stem, const char *formats);

#endif
