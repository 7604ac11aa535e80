/* A plugin's descriptor as plain data, for stages that never load the plugin. */
#ifndef PERFLAB_PROTOCOL_PLUGIN_INFO_H
#define PERFLAB_PROTOCOL_PLUGIN_INFO_H

#include "protocol/backends.h"
#include "util/files.h"
#include "util/text.h"

#include <jansson.h>
#include <perflab/plugin.h>

#define TUNABLE_KEY_PREFIX "tunable."

/* No string here is NULL: what a plugin leaves out is "". */
struct param_info {
    char *name;           /* in lower case */
    const char *spelling; /* as an INI file declares it, or NULL; the spec owns it */
    char *key; /* in a request. A file's tunable may have a plugin's parameter's name, but not its
                  key */
    perflab_param_type type;
    char *default_value;
    char *help;
    double min, max; /* infinite where there is no limit */
    struct strings choices;
    bool tunable, has_best, automatic;
    char *check_values;
};

struct variant_info {
    char *name;
    char *help;
    bool gpu;
    perflab_backend backend;
    bool serial;
    bool compiled; /* when it is run */
    char *unavailable;
    bool *uses; /* for each parameter */

    /* For one from a [variant] section. */
    const struct variant_spec *spec; /* NULL for a plugin's */
    char **defaults;                 /* for each parameter; NULL unless it declares that one */
    bool names_plugins_data;         /* which only a worker can check */
    bool is_absent;                  /* from its side of a live comparison */
};

struct plugin_info {
    char *name;
    char *path; /* "" for a file's own workload */
    struct digest digest;
    uint64_t stamp;
    char *problem;  /* why it cannot be used; if not "", the rest below is empty */
    char *own_name; /* what it calls itself; `name` is that of its file */
    char *summary;
    char *item_name;
    struct param_info *params;
    size_t param_count;
    struct variant_info *variants;
    size_t variant_count;
    const struct workload_spec *spec; /* what a file says of it, or NULL */
    json_t *spec_message;             /* the same, for a worker */
};

/* From a worker's description:
 *   {"name", "summary", "item_name", "problem",
 *    "params": [{"name", "type": "int|real|choice|path", "default", "help", "min", "max",
 *                "choices": "a, b", "tunable", "has_best", "automatic", "check_values"}],
 *    "variants": [{"name", "help", "uses": "a, b", "serial", "compiled", "unavailable",
 *                  "backend"}]}
 * Any field may be absent. */
struct plugin_info *plugin_info_new(const char *name, const char *path, const json_t *description);
void plugin_info_free(struct plugin_info *plugin);

/* Positions in the tables, or -1. */
long plugin_info_param(const struct plugin_info *plugin, const char *name);
long plugin_info_variant(const struct plugin_info *plugin, const char *name);

/* The name that messages use, in the user's letter case. */
static inline const char *param_label(const struct param_info *param)
{
    return param->spelling ? param->spelling : param->name;
}

const char *param_type_name(perflab_param_type type);

bool is_workload_name(const char *name);
bool is_variant_name(const char *name);
/* In any letter case: the core's keys without a hyphen, and the words of `where`. */
bool is_reserved_word(const char *name);

#endif
