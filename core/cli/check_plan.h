/* The experiments that `check` makes up for a plugin. */
#ifndef PERFLAB_CLI_CHECK_PLAN_H
#define PERFLAB_CLI_CHECK_PLAN_H

#include "plan/plan.h"

/* The cases of `perflab check`. The request's overrides are KEY=VALUE, and its path is unused.
 * Reports every error and returns NULL if there was one. */
struct plan *plan_for_check(const struct plugin_info *plugin, const struct plan_request *request);

#endif
