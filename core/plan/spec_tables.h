/* A workload spec as a plugin's tables, so that the rest of the planner need not tell the two
 * apart. */
#ifndef PERFLAB_PLAN_SPEC_TABLES_H
#define PERFLAB_PLAN_SPEC_TABLES_H

#include "protocol/plugin_info.h"
#include "spec/workload_spec.h"

/* `plugin` is the one that the workload spec adds to, or NULL. The tables point into the workload
 * spec. */
struct plugin_info *spec_tables(const struct workload_spec *spec, const struct plugin_info *plugin,
                                struct diagnostics *diagnostics);

#endif
