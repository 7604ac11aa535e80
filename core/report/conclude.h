/* How `run`, `merge` and `submit --wait` end. */
#ifndef PERFLAB_REPORT_CONCLUDE_H
#define PERFLAB_REPORT_CONCLUDE_H

#include "util/exit_status.h"

#include <stdbool.h>

/* Prints a folder's table, or with `publish` writes its charts and report as well. Gives the
 * exit status that its records call for. */
enum exit_status conclude(const char *folder, bool publish);

#endif
