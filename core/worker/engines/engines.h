/* Where a file's own workloads and variants meet the worker's problems. */
#ifndef PERFLAB_WORKER_ENGINES_ENGINES_H
#define PERFLAB_WORKER_ENGINES_ENGINES_H

#include "worker/engines/ini_variant.h"
#include "worker/engines/workload.h"
#include "worker/problem/problem.h"

/* `plugin` with a recipe's variants, or the recipe's own workload if that is NULL. Gives NULL if
 * the recipe is not sound. */
const struct loaded_plugin *guests_adopt(const struct loaded_plugin *plugin, json_t *recipe);

/* NULL if the problem is a plugin's. */
struct workload *guests_workload(const struct problem *problem);

/* Takes an INI variant that far, in the problem's case. The problem keeps it until its release. */
bool guests_open(struct problem *problem, const perflab_variant *variant, const perflab_gpu *gpu,
                 enum guest_stage stage);

/* Loads the variant if it is an INI variant. Either kind may need a fresh worker for its libraries.
 */
bool guests_load(struct problem *problem, const perflab_variant *variant);

/* The plugin's variant whose verify judges an INI variant; NULL if it is no INI variant of a
 * plugin's. */
const perflab_variant *guests_judge(const struct loaded_plugin *loaded,
                                    const perflab_variant *variant);
/* Whether a variant is the very code that its workload's answers come from. */
bool guests_is_reference(const struct loaded_plugin *loaded, const perflab_variant *variant);

#endif
