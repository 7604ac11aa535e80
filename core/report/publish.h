/* The output of a finished run: its table, charts and report. */
#ifndef PERFLAB_REPORT_PUBLISH_H
#define PERFLAB_REPORT_PUBLISH_H

#include "chart/charts.h"
#include "present/present.h"
#include "table/tables.h"
#include "util/exit_status.h"

#define USUAL_FORMATS "pdf svg png"

/* How `run`, `merge` and `submit --wait` end: prints the table and verdicts and, `with_files`,
 * writes results.csv, plots/ and report.html. It fails if a case did, if one is suspect and it is
 * `strict`, or if something cannot be written. A missing gnuplot is no failure. */
enum exit_status publish_folder(const char *folder, enum study_portion portion, bool with_files,
                                bool strict);

/* Its steps. Each says what it wrote, or complains and returns false. `out` is the folder that the
 * user chose, or NULL for the first results folder. */
bool publish_charts(struct charts *charts, const struct sources *sources, const char *out);
/* NAME.tex and NAME.md, beside the charts. */
bool publish_tables(const struct tables *tables, const struct sources *sources, const char *out);
bool publish_report(const struct charts *charts, const struct tables *tables,
                    const struct sources *sources, const char *out);

#endif
