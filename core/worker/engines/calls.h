/* A variant's `call` keys, from their signatures to their calls. */
#ifndef PERFLAB_WORKER_ENGINES_CALLS_H
#define PERFLAB_WORKER_ENGINES_CALLS_H

#include "worker/engines/ini_code.h"

struct action;

/* Gives an action for each step in `*actions`, to be freed, and checks that they fit their callees.
 */
perflab_status calls_open(const struct ini_code *code, perflab_case *c, const struct build *build,
                          struct action **actions);
/* For a build that is no library: makes it the instance's module. */
void calls_take_module(struct ini_code *code, perflab_case *c, const struct build *build,
                       struct action *actions);
/* Once the buffers have their addresses. */
perflab_status calls_prepare(const struct ini_code *code, perflab_case *c, struct action *actions);
perflab_status calls_run(const struct ini_code *code, perflab_case *c, struct action *actions);

#endif
