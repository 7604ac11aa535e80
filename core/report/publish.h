/* Everything that a finished run shows for itself. */
#ifndef PERFLAB_REPORT_PUBLISH_H
#define PERFLAB_REPORT_PUBLISH_H

#include <stdbool.h>

/* Prints the table and verdicts; writes results.csv, plots/ and report.html; says where they are.
 * A missing gnuplot is no failure. Complains and returns false if something cannot be written. */
bool publish_folder(const char *folder);

#endif
