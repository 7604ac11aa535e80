/* Where a workload spec's files are. */
#ifndef PERFLAB_PLAN_SPEC_FILES_H
#define PERFLAB_PLAN_SPEC_FILES_H

#include "plan/plan.h"
#include "spec/workload_spec.h"

/* Where one of a live comparison's builds would have its copy of the experiment file: at the same
 * place as in the build that holds the file, or else at its top. The caller frees it. */
char *path_in_build(const struct plan_request *request, const char *build);

/* Makes the folders absolute. In a live comparison, moves them into the builds. */
void settle_folders(struct workload_spec *spec, const struct plan_request *request,
                    struct diagnostics *diagnostics);

/* That the variants' files can be read. In a live comparison, marks those that the build lacks. */
void check_spec_files(struct plugin_info *tables, const struct plan_request *request,
                      struct diagnostics *diagnostics);

/* Adds the files that an experiment's sections name to the plan's inputs. */
void add_spec_inputs(struct plan *plan, const struct experiment *experiment);

/* The paths that a variant's section names; none for NULL. And those of a workload's data, its
 * reference and its own code. The caller frees each list. */
struct strings variant_files(const struct variant_spec *variant);
struct strings workload_files(const struct workload_spec *spec);

#endif
