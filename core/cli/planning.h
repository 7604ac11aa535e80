/* From a command's options to a plan that is fit to run. */
#ifndef PERFLAB_CLI_PLANNING_H
#define PERFLAB_CLI_PLANNING_H

#include "cli/command.h"
#include "supervisor/catalog.h"
#include "supervisor/machine.h"

/* Takes --only, --set and --quick from `arguments`, and ends as plan_if_sound does. `text` stands
 * in for what `file` holds, unless it is NULL. `live` may be NULL too. */
struct plan *plan_for_command(const char *file, const char *text, const struct arguments *arguments,
                              struct catalog *catalog, struct device_choice device,
                              const struct live_folders *live);

/* Checks the charts, and has the plugins read their input files and vet the names that [variant]
 * sections take from them. If there is any error, old or new, it reports them all, frees the plan
 * and returns NULL. */
struct plan *plan_if_sound(struct plan *plan, struct diagnostics *diagnostics);

#endif
