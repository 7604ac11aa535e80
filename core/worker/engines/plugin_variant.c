/* The engine for a plugin's own variants. */
#include "worker/engines/engines.h"

#include "util/json.h"
#include "util/memory.h"
#include "util/scan.h"
#include "worker/device/backends.h"
#include "worker/device/cpu/footprint.h"
#include "worker/engines/loader.h"
#include "worker/engines/variant_library.h"
#include "worker/problem/kernels.h"

#include <ctype.h>

static char *define_of(const struct problem *problem, const char *name)
{
    const json_t *value = json_object_get(problem->instance->choice.tuning, name);
    value = value ? value : json_object_get(problem->params, name);
    char *number = json_dumps(value, JSON_ENCODE_ANY);
    const char *text = json_is_string(value) ? json_string_value(value) : number;
    char *define = format_text("-DPARAM_%s=%s", name, text ? text : "");
    for (char *letter = define; *letter != '='; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    free(number);
    return define;
}

static struct strings listed_names(const perflab_module *module)
{
    struct strings items = strings_split(module->names, ";"), names = {0};
    for (size_t i = 0; i < items.count; i++) {
        const char *name = trim(items.items[i], BLANKS "\n");
        if (*name)
            add_once(&names, name);
    }
    strings_free(&items);
    return names;
}

/* With the problem's values and tuning: for a compute capability, or for the open OpenCL device. */
static bool compile(struct problem *problem, const perflab_variant *variant, int capability)
{
    struct compiled *compiled = &problem->instance->compiled;
    const perflab_module module = loaded_module(problem->loaded, variant);
    const char *prelude = module.prelude ? module.prelude(&problem->c, capability) : NULL;
    if (problem->result.status != STATUS_OK)
        return false;
    char *source =
        prelude ? format_text("#line 1 \"<prelude>\"\n%s\n#line 1 \"" UNNAMED_SOURCE "\"\n%s",
                              prelude, module.source)
                : copy_text(module.source);
    struct strings options = strings_split(module.options, " ");
    struct strings defines = strings_split(module.defines, ", ");
    for (size_t i = 0; i < defines.count; i++) {
        char *define = define_of(problem, defines.items[i]);
        strings_add(&options, define);
        free(define);
    }
    struct strings names = listed_names(&module);
    const struct compile_job job = {.source = source,
                                    .capability = capability,
                                    .is_specific = module.flags & PERFLAB_ARCH_SPECIFIC,
                                    .options = &options,
                                    .names = &names};
    const enum compile_result result = backend_compile(variant->backend, &job, compiled);
    free(source);
    strings_free(&names);
    strings_free(&defines);
    strings_free(&options);
    /* The case's message holds only the first error. */
    if (result == COMPILE_FAILED && compiled->log && !problem->instance->choice.searching) {
        struct strings lines = strings_split(compiled->log, "\n");
        for (size_t i = 0; i < lines.count; i++)
            complain("%s", lines.items[i]);
        strings_free(&lines);
    }
    return result == COMPILE_OK ||
           problem_stop(problem,
                        result == COMPILE_UNAVAILABLE ? STATUS_SKIPPED
                        : result == COMPILE_TOO_LARGE ? status_when_too_large(problem)
                                                      : STATUS_ERROR,
                        "%s", device_error());
}

/* A module is otherwise compiled in prepare, since a program would compile it on its first call. */
static perflab_status open_variant(perflab_case *c, const perflab_variant *variant,
                                   const perflab_gpu *gpu, enum open_depth depth)
{
    struct problem *problem = problem_of(c);
    problem->instance->has_own_threads = variant->flags & PERFLAB_OWN_THREADS;
    if (depth == OPEN_COMPILED && gpu && loaded_module(problem->loaded, variant).source)
        compile(problem, variant, gpu->capability);
    if (depth != OPEN_LOADED || problem->instance == &problem->oracle)
        return PERFLAB_OK;
    if (problem->can_be_moved && process_has_variant_libraries())
        problem_needs_fresh_worker(problem, LIBRARIES_IN_THE_WAY);
    const struct strings *libraries = loader_open_libraries(problem->loaded);
    for (size_t i = 0; i < libraries->count; i++)
        add_once(&problem->instance->libraries, libraries->items[i]);
    return PERFLAB_OK;
}

static bool load_module(struct problem *problem)
{
    const perflab_module module = loaded_module(problem->loaded, problem->c.variant);
    const struct compiled *compiled = &problem->instance->compiled;
    if (!module.image && !module.source)
        return true;
    if (module.image && !*(const char *)module.image)
        return problem_stop(problem, STATUS_SKIPPED, "the plugin was built without CUDA");
    if (module.source && !compile(problem, problem->c.variant, problem->c.gpu->capability))
        return false;
    problem->c.warm_start |= compiled->from_cache;
    return kernels_load(problem, module.source ? compiled->image : module.image);
}

static const perflab_plugin *plugin_of(perflab_case *c)
{
    return &problem_of(c)->loaded->plugin;
}

static perflab_status prepare(perflab_case *c)
{
    if (c->gpu && !load_module(problem_of(c)))
        return PERFLAB_FAILED;
    return plugin_of(c)->prepare ? plugin_of(c)->prepare(c) : PERFLAB_OK;
}

static perflab_status run(perflab_case *c)
{
    return c->gpu ? plugin_of(c)->run_gpu(c) : plugin_of(c)->run_cpu(c);
}

static void add_footprint(perflab_case *c, struct spans *footprint)
{
    footprint_add_file(footprint, problem_of(c)->loaded->path, false);
}

static void release(perflab_case *c)
{
    if (problem_of(c)->instance->is_prepared && plugin_of(c)->release)
        plugin_of(c)->release(c);
}

const struct engine plugin_engine = {.is_in_plugin = true,
                                     .open = open_variant,
                                     .prepare = prepare,
                                     .run = run,
                                     .add_footprint = add_footprint,
                                     .release = release};
