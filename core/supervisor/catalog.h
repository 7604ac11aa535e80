/* The plugins on the search path. Each is described, on first use, by a short-lived worker. */
#ifndef PERFLAB_SUPERVISOR_CATALOG_H
#define PERFLAB_SUPERVISOR_CATALOG_H

#include "plan/plan.h"

struct catalog;

/* Searches `folders`, then PERFLAB_PLUGIN_PATH, then the installed folder. Complains and returns
 * NULL if one of `folders` is not there. */
struct catalog *catalog_open(const struct strings *folders);
void catalog_close(struct catalog *catalog);

/* Valid while the catalog is open, as are the descriptions that it gives. */
struct plugin_source catalog_source(struct catalog *catalog);

/* A usable plugin, or NULL after a complaint. */
const struct plugin_info *catalog_demand(struct catalog *catalog, const char *name);

#endif
