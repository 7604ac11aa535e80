/* A plugin in this process, with what an experiment file adds to it. Its tables are copied into
 * this release's struct sizes, so that fields the plugin was built too early to know read as zero.
 */
#ifndef PERFLAB_WORKER_PROBLEM_LOADED_PLUGIN_H
#define PERFLAB_WORKER_PROBLEM_LOADED_PLUGIN_H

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

    /* From the file's sections, if it has any for this workload. */
    struct workload_spec *spec;
    json_t *spec_message;
    perflab_variant *ini_variants; /* each hides the plugin's variant of the same name */
    size_t ini_variant_count;
    const perflab_variant *reference; /* the last of them, or NULL */
};

const perflab_param *loaded_param(const struct loaded_plugin *loaded, const char *name);
const perflab_variant *loaded_variant(const struct loaded_plugin *loaded, const char *name);
/* All zero if the variant has none. */
perflab_module loaded_module(const struct loaded_plugin *loaded, const perflab_variant *variant);

/* Copies a struct of the plugin's. False if it uses a field that this release does not have. */
bool copy_known(void *to, size_t known_size, const void *from, size_t size);

#endif
