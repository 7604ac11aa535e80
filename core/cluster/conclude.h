/* How `merge` and `submit --wait` end. */
#ifndef PERFLAB_CLUSTER_CONCLUDE_H
#define PERFLAB_CLUSTER_CONCLUDE_H

#include "cli/command.h"

/* Prints a folder's table, or with `publish` writes its charts and report as well. Gives the
 * status that the run would have had if it had not been divided. */
enum exit_status conclude(const char *folder, bool publish);

#endif
