/* Where a recipe's files are. */
#ifndef PERFLAB_PLAN_RECIPE_FILES_H
#define PERFLAB_PLAN_RECIPE_FILES_H

#include "plan/plan.h"
#include "recipe/recipe.h"

/* Where one of a live comparison's builds would have its copy of the experiment file: at the same
 * place as in the build that holds the file, or else at its top. The caller frees it. */
char *path_in_build(const struct plan_request *request, const char *build);

/* Makes the folders absolute. In a live comparison, moves them into the builds. */
void settle_folders(struct recipe *recipe, const struct plan_request *request,
                    struct diagnostics *diagnostics);

/* That the variants' files can be read. In a live comparison, marks those that the build lacks. */
void check_recipe_files(struct plugin_info *tables, const struct plan_request *request,
                        struct diagnostics *diagnostics);

/* Adds the files that an experiment's sections name to the plan's inputs. */
void add_recipe_inputs(struct plan *plan, const struct experiment *experiment);

#endif
