/* Single values: reading them for a parameter, and finding them in a case. */
#ifndef PERFLAB_PLAN_VALUES_H
#define PERFLAB_PLAN_VALUES_H

#include "ini/expression.h"
#include "plan/plan.h"

/* A slot is anything that sweeps: a plugin's parameters, then `threads`, `cache` and
 * `transfer-memory`. */
static inline size_t threads_slot(const struct plugin_info *plugin)
{
    return plugin->param_count;
}

static inline size_t cache_slot(const struct plugin_info *plugin)
{
    return plugin->param_count + 1;
}

static inline size_t transfer_slot(const struct plugin_info *plugin)
{
    return plugin->param_count + 2;
}

static inline size_t slot_count(const struct plugin_info *plugin)
{
    return plugin->param_count + 3;
}

const struct param_info *slot_info(const struct plugin_info *plugin, size_t slot);
/* -1 if there is none. TRANSFER_NAME is the core's too, unless a parameter has that name. */
long slot_named(const struct plugin_info *plugin, const char *name);
/* In slot order. The caller frees them. */
struct strings slot_names(const struct plugin_info *plugin);
/* A serial variant has `threads`, although always 1. */
bool variant_has(const struct plugin_info *plugin, const struct variant_info *variant, size_t slot);
/* Whether a slot changes the problem, and not only how it is run. */
bool is_problem_slot(const struct plugin_info *plugin, size_t slot);
bool is_searched_slot(const struct experiment *experiment, size_t slot);
bool is_threads(const struct param_info *param);
bool is_numeric(const struct param_info *param);

union value case_value(const struct plan_case *one, size_t slot);
/* "all", "best" or a count. The caller frees it. */
char *case_threads_text(const struct plan_case *one);
/* As conditions and baselines compare it: a number, or else text with NaN for its number. */
struct operand value_operand(const struct param_info *param, union value value);
/* Equal for cases whose values in `slots` are equal, also between plugins. */
uint64_t case_signature(const struct plan_case *one, const size_t *slots, size_t count);

/* What reading values needs, and where its errors point. */
struct value_reader {
    struct plan *plan; /* gains the input files */
    const struct plugin_info *plugin;
    const char *folder; /* absolute; anchors relative paths */
    struct place place;
    const char *key;
    struct diagnostics *diagnostics;
};

/* Adds a diagnostic, and gives false. */
#define REFUSE(reader, ...)                                                                        \
    (diagnose((reader)->diagnostics, (reader)->place, (reader)->key, __VA_ARGS__), false)

/* `text` has no quotes. Each returns false if it added a diagnostic. */
bool read_value(const struct value_reader *reader, const struct param_info *param, const char *text,
                union value *value);
bool check_limits(const struct value_reader *reader, const struct param_info *param,
                  union value value);

/* Gives the plan's own copy of the path. */
const char *add_input(const struct value_reader *reader, const char *param, const char *path);

/* The absolute path of the folder that holds `path`. The caller frees it. */
char *folder_of(const char *path);

#endif
