/* The engines, and which of them runs a variant. */
#ifndef PERFLAB_WORKER_ENGINES_ENGINES_H
#define PERFLAB_WORKER_ENGINES_ENGINES_H

#include "spec/workload_spec.h"
#include "worker/problem/problem.h"

#define LIBRARIES_IN_THE_WAY "another variant's libraries are already loaded"

extern const struct engine plugin_engine;
const struct engine *ini_engine(const struct variant_spec *variant);

/* The row of a [variant] section in a table of variants, with the section as its `data`. */
perflab_variant ini_variant_row(const struct variant_spec *variant);

/* `plugin` with a file's variants, or the file's own workload if that is NULL. Gives NULL if the
 * sections are not sound. */
const struct loaded_plugin *engines_add_sections(const struct loaded_plugin *plugin,
                                                 json_t *message);

/* The variant with its engine and its oracle, and with what a request says of how to run it. */
struct variant_choice variant_choice_of(const struct loaded_plugin *loaded,
                                        const perflab_variant *variant,
                                        const struct case_request *request);

/* Whether a variant is the very code that its workload's answers come from. */
bool is_reference_code(const struct loaded_plugin *loaded, const perflab_variant *variant);

#endif
