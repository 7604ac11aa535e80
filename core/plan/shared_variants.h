/* Sections such as [variant *:cpu/NAME], which belong to every workload of a file. */
#ifndef PERFLAB_PLAN_SHARED_VARIANTS_H
#define PERFLAB_PLAN_SHARED_VARIANTS_H

#include "ini/document.h"

/* Puts a section for each workload in the place of each. The workloads are the file's own or, if it
 * has none, the plugins that its experiments name. Where one has that variant already, the shared
 * keys are defaults for it. */
void expand_shared_variants(struct document *document, struct diagnostics *diagnostics);

#endif
