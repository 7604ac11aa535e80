#include "worker/engines/loader.h"

#include "protocol/plugin_info.h"
#include "util/json.h"
#include "util/memory.h"
#include "worker/device/library_search.h"
#include "worker/engines/shared_libraries.h"

#include <dlfcn.h>

#define END_OF(type, field) (offsetof(type, field) + sizeof(((type *)NULL)->field))

enum {
    MOST_ROWS = 256
};

/* Rows of both tables begin with their name. */
static size_t count_rows(const void *table, size_t row_size)
{
    size_t count = 0;
    while (table && count <= MOST_ROWS &&
           *(const char *const *)((const char *)table + count * row_size))
        count++;
    return count;
}

static void *copy_table(const void *table, size_t count, size_t row_size, size_t known_size,
                        bool *understood)
{
    char *rows = allocate_zeroed(count, known_size);
    for (size_t i = 0; i < count; i++)
        *understood &= copy_known(rows + i * known_size, known_size,
                                  (const char *)table + i * row_size, row_size);
    return rows;
}

static char *explain_load_failure(const char *cause)
{
    const char *symbol = strstr(cause, "undefined symbol: ");
    const char *absent = strstr(cause, ": cannot open shared object file");
    if (symbol)
        return format_text("it needs a library that it was not linked with (%s)", symbol);
    if (absent)
        return format_text("it needs the library %.*s, which was not found: install it or set "
                           "LD_LIBRARY_PATH",
                           (int)(absent - cause), cause);
    return format_text("it cannot be loaded: %s", cause);
}

static char *check_header(const perflab_plugin *found)
{
    if (!found)
        return copy_text("it does not export the symbol perflab_plugin_descriptor, which "
                         "PERFLAB_PLUGIN defines");
    if (found->abi_version > PERFLAB_ABI_VERSION)
        return format_text("it was built for plugin ABI %u, and this perflab has ABI %d: upgrade "
                           "perflab or rebuild the plugin",
                           found->abi_version, PERFLAB_ABI_VERSION);
    if (found->abi_version == 0 || found->size < END_OF(perflab_plugin, check_file) ||
        found->param_size < END_OF(perflab_param, check_values) ||
        found->variant_size < END_OF(perflab_variant, data) ||
        found->module_size < END_OF(perflab_module, flags))
        return copy_text("its descriptor does not begin with PERFLAB_PLUGIN_HEADER");
    return NULL;
}

static char *copy_tables(struct loaded_plugin *loaded, const perflab_plugin *found)
{
    bool understood = copy_known(&loaded->plugin, sizeof loaded->plugin, found, found->size);
    loaded->param_count = count_rows(found->params, found->param_size);
    loaded->variant_count = count_rows(found->variants, found->variant_size);
    if (loaded->param_count > MOST_ROWS || loaded->variant_count > MOST_ROWS)
        return format_text("bad table: over %d rows; end it with a row whose name is NULL",
                           MOST_ROWS);
    loaded->params = copy_table(found->params, loaded->param_count, found->param_size,
                                sizeof(perflab_param), &understood);
    loaded->variants = copy_table(found->variants, loaded->variant_count, found->variant_size,
                                  sizeof(perflab_variant), &understood);
    for (size_t i = 0; i < loaded->variant_count; i++) {
        perflab_module module;
        understood &= loaded->variants[i].backend < (perflab_backend)BACKEND_COUNT;
        if (loaded->variants[i].module)
            understood &=
                copy_known(&module, sizeof module, loaded->variants[i].module, found->module_size);
    }
    return understood ? NULL : copy_text("it uses features of a newer perflab: upgrade perflab");
}

static char *check_variant(const struct loaded_plugin *loaded, const perflab_variant *variant)
{
    const bool gpu = starts_with(variant->name, "gpu/");
    if (!variant->unavailable && !(gpu ? loaded->plugin.run_gpu : loaded->plugin.run_cpu))
        return format_text("bad table: it has the variant %s but no %s", variant->name,
                           gpu ? "run_gpu" : "run_cpu");
    const perflab_module module = loaded_module(loaded, variant);
    if (variant->module && !module.image == !module.source)
        return format_text("bad table: the module of %s needs either an image or a source",
                           variant->name);
    if (backend_info(variant->backend)->compiles_in_driver && (!gpu || module.image))
        return format_text("bad table: %s is for %s, so %s", variant->name,
                           backend_info(variant->backend)->name,
                           gpu ? "its module needs a source" : "its name must start with gpu/");
    char *problem = NULL;
    char *both = format_text("%s,%s", variant->uses ? variant->uses : "",
                             module.defines ? module.defines : "");
    struct strings named = strings_split(both, ", ");
    for (size_t i = 0; !problem && i < named.count; i++)
        if (!loaded_param(loaded, named.items[i]))
            problem = format_text("bad table: %s uses '%s', which is not a parameter",
                                  variant->name, named.items[i]);
    strings_free(&named);
    free(both);
    return problem;
}

static char *check_functions(const struct loaded_plugin *loaded)
{
    if (!loaded->plugin.setup || !loaded->plugin.verify)
        return format_text("bad table: it has no %s", loaded->plugin.setup ? "verify" : "setup");
    char *problem = NULL;
    for (size_t i = 0; !problem && i < loaded->variant_count; i++)
        problem = check_variant(loaded, &loaded->variants[i]);
    return problem;
}

static struct plugin_libraries {
    struct strings paths;
    bool are_open;
} libraries;

const struct strings *loader_open_libraries(const struct loaded_plugin *loaded)
{
    if (libraries.are_open || !loaded->handle)
        return &libraries.paths;
    libraries.are_open = true;
    libraries_used_by(loaded->handle, &libraries.paths);
    struct strings files = strings_split(loaded->plugin.optional_libraries, ", ");
    for (size_t i = 0; i < files.count; i++)
        library_with_its_needs(open_shared_library(files.items[i], RTLD_NOW), &libraries.paths);
    strings_free(&files);
    return &libraries.paths;
}

const struct loaded_plugin *loader_load(const char *path, char **problem)
{
    void *handle = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        *problem = explain_load_failure(dlerror());
        return NULL;
    }
    static struct loaded_plugin loaded;
    free(loaded.params);
    free(loaded.variants);
    strings_free(&libraries.paths);
    libraries.are_open = false;
    loaded = (struct loaded_plugin){.handle = handle, .path = path};
    const perflab_plugin *found = dlsym(handle, "perflab_plugin_descriptor");
    if ((*problem = check_header(found)) || (*problem = copy_tables(&loaded, found)) ||
        (*problem = check_functions(&loaded)))
        return NULL;
    return &loaded;
}

static json_t *describe_param(const perflab_param *param)
{
    json_t *row = json_object();
    put_text(row, "name", param->name);
    put_text(row, "type", param_type_name(param->type));
    put_text(row, "default", param->default_value);
    put_text(row, "help", param->help);
    if (param->min != 0 || param->max != 0)
        put_number(row, "min", param->min);
    if (param->max != 0 || param->min < 0)
        put_number(row, "max", param->max);
    put_text(row, "choices", param->choices);
    put_flag(row, "tunable", param->flags & PERFLAB_TUNABLE);
    put_flag(row, "has_best", param->flags & PERFLAB_HAS_BEST);
    put_flag(row, "automatic", param->flags & PERFLAB_AUTOMATIC);
    put_text(row, "check_values", param->check_values);
    return row;
}

static json_t *describe_variant(const struct loaded_plugin *loaded, const perflab_variant *variant)
{
    json_t *row = json_object();
    put_text(row, "name", variant->name);
    put_text(row, "help", variant->help);
    put_text(row, "uses", variant->uses);
    put_flag(row, "serial", variant->flags & PERFLAB_SERIAL);
    put_flag(row, "compiled", loaded_module(loaded, variant).source);
    put_text(row, "backend", backend_info(variant->backend)->name);
    put_text(row, "unavailable", variant->unavailable);
    return row;
}

json_t *loader_describe(const struct loaded_plugin *loaded)
{
    json_t *params = json_array();
    for (size_t i = 0; i < loaded->param_count; i++)
        json_array_append_new(params, describe_param(&loaded->params[i]));
    json_t *variants = json_array();
    for (size_t i = 0; i < loaded->variant_count; i++)
        json_array_append_new(variants, describe_variant(loaded, &loaded->variants[i]));
    json_t *description = json_pack("{so so}", "params", params, "variants", variants);
    put_text(description, "name", loaded->plugin.name);
    put_text(description, "summary", loaded->plugin.summary);
    put_text(description, "item_name", loaded->plugin.item_name);
    return description;
}
