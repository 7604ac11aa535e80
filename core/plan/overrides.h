/* A key's value comes from [run], then from its experiment, and --set changes either. */
#ifndef PERFLAB_PLAN_OVERRIDES_H
#define PERFLAB_PLAN_OVERRIDES_H

#include "ini/document.h"
#include "plan/plan.h"

/* Adds --set EXPERIMENT.KEY=VALUE to the end of its section, with no line number. */
void add_override(struct document *document, const char *override, struct diagnostics *diagnostics);

/* Whether `key` means something in an experiment with this plugin. */
bool plugin_takes(const struct plugin_info *plugin, const char *key);

/* Leaves in `section` the one entry that holds for each key, its core keys spelt with hyphens.
 * `plugin` is NULL if it is not known. */
void flatten(const struct document *document, struct section *section,
             const struct plugin_info *plugin, struct diagnostics *diagnostics);

#endif
