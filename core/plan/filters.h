/* --only and --device, as edits to the document, so that config.ini repeats what was run. */
#ifndef PERFLAB_PLAN_FILTERS_H
#define PERFLAB_PLAN_FILTERS_H

#include "ini/document.h"
#include "plan/plan.h"

/* Keeps the experiments named, and those that their baselines name. */
void select_experiments(struct document *document, const struct strings *only,
                        struct diagnostics *diagnostics);

/* Keeps one device's variants. `plan` was made from the document, and is stale afterwards. */
void select_device(struct document *document, const struct plan *plan, bool gpu);

#endif
