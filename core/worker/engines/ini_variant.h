/* An INI variant: a variant from a [variant] section, from its sources to its calls. */
#ifndef PERFLAB_WORKER_ENGINES_INI_VARIANT_H
#define PERFLAB_WORKER_ENGINES_INI_VARIANT_H

#include "worker/engines/variant_library.h"
#include "worker/engines/workbench.h"

struct guest;

enum guest_stage {
    GUEST_NAMED,    /* its names all stand for something */
    GUEST_COMPILED, /* and its calls fit their callees */
    GUEST_LOADED
};

/* Its row in a table of variants, with the recipe's variant as `data`. */
perflab_variant guest_row(const struct recipe_variant *variant);

/* Does what a user's program would have done before it started. `gpu` is NULL for a cpu/ variant.
 * The INI variant is to be freed whatever the status. */
perflab_status guest_open(const struct workbench *bench, perflab_case *c,
                          const struct recipe_variant *variant, const perflab_gpu *gpu,
                          enum guest_stage stage, struct guest **opened);
/* Whether it failed since a call does not fit its callee. */
bool guest_has_mistaken_call(const struct guest *guest);
const struct variant_library *variant_library(const struct guest *guest);
void guest_free(struct guest *guest);

/* As a plugin's, with the INI variant in c->prepared. */
perflab_status guest_prepare(perflab_case *c);
perflab_status guest_run(perflab_case *c);

#endif
