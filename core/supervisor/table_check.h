/* Whether a plugin's tables can be planned with. */
#ifndef PERFLAB_SUPERVISOR_TABLE_CHECK_H
#define PERFLAB_SUPERVISOR_TABLE_CHECK_H

#include "protocol/plugin_info.h"

/* The first mistake in a plugin's names and tables, to be freed; NULL if there is none. */
char *table_problem(const struct plugin_info *plugin);

#endif
