/* What a workload spec's names stand for in a worker's case. */
#ifndef PERFLAB_WORKER_ENGINES_CASE_SCOPE_H
#define PERFLAB_WORKER_ENGINES_CASE_SCOPE_H

#include "spec/binding.h"
#include "worker/problem/problem.h"

/* With the case's parameters. The scope must stay where it is. */
void case_scope_open(struct scope *scope, perflab_case *c, struct diagnostics *diagnostics);
/* Adds the buffers that setup has declared, and all that a variant may name besides. */
void case_scope_add_variant(struct scope *scope, perflab_case *c,
                            const struct variant_spec *variant, int multiprocessors);
/* Fails the case with the scope's diagnostics, if there are any. */
perflab_status case_scope_status(struct scope *scope, perflab_case *c);

#endif
