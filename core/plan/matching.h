/* Which cases a baseline sets against each other. */
#ifndef PERFLAB_PLAN_MATCHING_H
#define PERFLAB_PLAN_MATCHING_H

#include "plan/plan.h"

/* The parameters that shape an experiment's problems and that all of its cases have. */
struct strings common_keys(const struct plan *plan, const struct experiment *experiment);

/* Keeps the keys that `other` has too. */
void keep_shared_keys(struct strings *keys, const struct strings *other);

/* Drops the keys that a baseline binds, and those whose defaults name one that it binds. */
void drop_bound_keys(struct strings *keys, const struct baseline *baseline,
                     const struct plugin_info *plugin);

/* For each of an experiment's cases, a hash of its values of `keys`. The caller frees them. */
uint64_t *signatures_of(const struct plan *plan, const struct experiment *experiment,
                        const struct strings *keys);

#endif
