/* A loaded plugin. Its tables are copied into this release's struct sizes, so that fields the
 * plugin was built too early to know read as zero. */
#ifndef PERFLAB_WORKER_ENGINES_LOADER_H
#define PERFLAB_WORKER_ENGINES_LOADER_H

#include <jansson.h>
#include <perflab/plugin.h>
#include <stdbool.h>

struct loaded_plugin {
    void *handle; /* NULL for a file's own workload */
    const char *path;
    perflab_plugin plugin;
    perflab_param *params;
    size_t param_count;
    perflab_variant *variants;
    size_t variant_count;
    /* From a file's [variant] sections. One hides the plugin's variant of its name. */
    perflab_variant *guests;
    size_t guest_count;
    const perflab_variant *reference; /* the last of them, or NULL */
};

/* NULL, with a sentence in *problem to be freed, if it cannot be used. It is never unloaded,
 * since libraries with thread pools do not survive that. Valid until the next call. */
const struct loaded_plugin *loader_load(const char *path, char **problem);

const perflab_param *loader_param(const struct loaded_plugin *loaded, const char *name);
const perflab_variant *loader_variant(const struct loaded_plugin *loaded, const char *name);
bool loader_is_guest(const struct loaded_plugin *loaded, const perflab_variant *variant);
/* All zero if the variant has none. */
perflab_module loader_module(const struct loaded_plugin *loaded, const perflab_variant *variant);

/* Copies a struct of the plugin's. False if it uses a field that this release does not have. */
bool copy_known(void *to, size_t known_size, const void *from, size_t size);

/* In the form that plugin_info_new reads. */
json_t *loader_describe(const struct loaded_plugin *loaded);

#endif
