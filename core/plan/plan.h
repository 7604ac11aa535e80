/* An experiment file, checked against its plugins and expanded into cases. */
#ifndef PERFLAB_PLAN_PLAN_H
#define PERFLAB_PLAN_PLAN_H

#include "ini/core_keys.h"
#include "protocol/plugin_info.h"

/* Which member holds is told by the parameter's type. */
union value {
    int64_t integer;
    double real;
    const char *text; /* a choice as the plugin spells it, or an absolute path ("" if unset) */
};

/* One tune.KEY list. */
struct tuning_axis {
    size_t param;
    union value *values;
    size_t count;
};

struct experiment {
    const struct plan *plan;
    const char *name;
    const struct plugin_info *plugin;
    struct settings settings;
    size_t *variants; /* places in the plugin's table: CPU first, and otherwise as listed */
    size_t variant_count;
    bool *is_set; /* for each parameter: given in the file, other than by tune.KEY */
    struct tuning_axis *tuning;
    size_t tuning_count;
    struct expression *where; /* NULL if there is none */
    size_t first_case, case_count;
};

enum {
    ALL_THREADS = 0,
    BEST_THREADS = -1
};

struct plan_case {
    const struct experiment *experiment;
    const struct variant_info *variant;
    /* For each parameter. One that the variant does not use, or that is searched, has its default.
     */
    const union value *values;
    int threads; /* as written; 1 for a serial variant; ALL_THREADS for a GPU variant */
    bool hot;
    int transfer_memory; /* an enum transfer_memory; pinned for a CPU variant */
    bool searched;       /* the variant uses some tuning axis, so the case stands for a search */
    size_t problem; /* equal for neighbours that differ only in variant, tunables, threads, cache */
};

struct input_file {
    const struct plugin_info *plugin;
    const char *param; /* NULL for one that a [workload] or [variant] section names */
    char *path;
    struct digest digest;
    uint64_t stamp;
    char *refusal; /* the plugin's, if the file's cases are skipped for it */
    struct place place;
};

struct plan {
    struct outline *outline;
    bool lacks_experiments; /* of the file, through --only or --device */
    struct experiment *experiments;
    size_t experiment_count;
    struct plan_case *cases; /* by experiment, then by problem; the same for the same file */
    size_t case_count;
    struct input_file *inputs; /* each distinct file that the file names */
    size_t input_count;
    struct plan_storage *storage;
};

struct plugin_source {
    void *context;
    const struct strings *names;
    /* NULL if there is no such plugin. */
    const struct plugin_info *(*find)(void *context, const char *name);
};

/* The two builds of a live comparison, as real paths, and which is being planned. */
struct live_folders {
    const char *old, *new;
    bool is_new;
};

struct plan_request {
    const char *path;
    struct plugin_source plugins;
    const struct strings *only; /* --only, or NULL; keeps the experiments that baselines name */
    const struct strings *overrides; /* --set EXPERIMENT.KEY=VALUE, or NULL */
    bool quick;                      /* --quick */
    bool cpu_only, gpu_only;         /* --device */
    const struct live_folders *live; /* or NULL */
};

/* NULL if it added to `diagnostics`. */
struct plan *plan_read(const struct plan_request *request, struct diagnostics *diagnostics);
/* The same from text in memory; request->path still names it and anchors relative paths. */
struct plan *plan_parse(const char *text, size_t size, const struct plan_request *request,
                        struct diagnostics *diagnostics);
void plan_free(struct plan *plan);

/* The file with all of the request applied and its paths made absolute: planning this text gives
 * the same cases, and the same text again. The caller frees it. */
char *plan_config_text(const struct plan *plan);

/* The file that a case's parameter names; NULL if it is no path, or is unset. */
const struct input_file *plan_input(const struct plan *plan, const struct plan_case *one,
                                    size_t param);

/* Whether a case's plugin and input files are still those that were planned with. Complains if
 * not. Ask after measuring, so that a change during the measurement counts too. */
bool plan_files_unchanged(const struct plan *plan, const struct plan_case *one);

/* Whether `where` and `require` let a searched case run with `values`: its own, with the searched
 * ones set. */
bool plan_allows(const struct plan_case *searched, const union value *values);

/* For each case, the shard (from 0) that it falls to: a fixed, balanced division that keeps
 * together the cases that are compared with each other. The caller frees it. */
size_t *plan_shards(const struct plan *plan, size_t shard_count);

/* A value as an experiment file would spell it. The caller frees it. */
char *value_text(const struct param_info *param, union value value);

bool case_reads(const struct plan_case *one, const struct input_file *input);

#endif
