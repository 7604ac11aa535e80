/* Loads a plugin's shared object, and checks and describes its tables. */
#ifndef PERFLAB_WORKER_ENGINES_LOADER_H
#define PERFLAB_WORKER_ENGINES_LOADER_H

#include "util/text.h"
#include "worker/problem/loaded_plugin.h"

/* NULL, with a sentence in *problem to be freed, if it cannot be used. It is never unloaded,
 * since libraries with thread pools do not survive that. Valid until the next call. */
const struct loaded_plugin *loader_load(const char *path, char **problem);

/* Loads its optional libraries, once. Gives their paths, and those of the ones that it links. */
const struct strings *loader_open_libraries(const struct loaded_plugin *loaded);

/* In the form that plugin_info_new reads. */
json_t *loader_describe(const struct loaded_plugin *loaded);

#endif
