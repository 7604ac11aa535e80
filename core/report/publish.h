/* Everything that a finished run shows for itself. */
#ifndef PERFLAB_REPORT_PUBLISH_H
#define PERFLAB_REPORT_PUBLISH_H

#include "chart/charts.h"

#define USUAL_FORMATS "pdf svg png"

/* Prints the table and verdicts; writes results.csv, plots/ and report.html; says where they are.
 * A missing gnuplot is no failure. Complains and returns false if something cannot be written. */
bool publish_folder(const char *folder);

/* Its steps. Each says what it wrote, or complains and returns false. `out` is the folder that the
 * user chose, or NULL for the first results folder. */
bool publish_charts(struct charts *charts, const struct sources *sources, const char *out);
bool publish_report(const struct charts *charts, const struct sources *sources, const char *out);

#endif
