/* From a command's options to a plan that is fit to run. */
#ifndef PERFLAB_SUPERVISOR_PLANNING_H
#define PERFLAB_SUPERVISOR_PLANNING_H

#include "catalog/catalog.h"
#include "cli/command.h"
#include "supervisor/host.h"

/* Takes --only, --set and --quick from `arguments`. Checks the charts, and has the plugins check
 * their input files. Reports every error and returns NULL if there was one. */
struct plan *plan_for_command(const char *file, const struct arguments *arguments,
                              struct catalog *catalog, struct device_choice device);

/* Has the plugins read the files that the plan names. */
void plan_check_inputs(const struct plan *plan, struct diagnostics *diagnostics);

#endif
