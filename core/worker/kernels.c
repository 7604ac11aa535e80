#include "worker/kernels.h"

#include "util/json.h"

#include <ctype.h>
#include <stdio.h>

enum {
    FIRST_SPECIFIC_CAPABILITY = 90
};

static char *define_of(const struct problem *problem, const char *name)
{
    const json_t *value = json_object_get(problem->tuning, name);
    value = value ? value : json_object_get(problem->params, name);
    char *number = json_dumps(value, JSON_ENCODE_ANY);
    const char *text = json_is_string(value) ? json_string_value(value) : number;
    char *define = format_text("-DPARAM_%s=%s", name, text ? text : "");
    for (char *letter = define; *letter != '='; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    free(number);
    return define;
}

static enum case_status status_when_too_large(const struct problem *problem)
{
    return problem->searching ? STATUS_SKIPPED : STATUS_ERROR;
}

bool kernels_compile(struct problem *problem, const perflab_module *module, int capability,
                     struct compiled *compiled)
{
    struct names options = names_split(module->options, " ");
    struct names defines = names_split(module->defines, ", ");
    for (size_t i = 0; i < defines.count; i++) {
        char *define = define_of(problem, defines.items[i]);
        names_add(&options, define);
        free(define);
    }
    const bool specific =
        (module->flags & PERFLAB_ARCH_SPECIFIC) && capability >= FIRST_SPECIFIC_CAPABILITY;
    char architecture[32];
    snprintf(architecture, sizeof architecture, "sm_%d%s", capability, specific ? "a" : "");
    const enum compile_result result =
        compile_source(module->source, architecture, &options, compiled);
    names_free(&defines);
    names_free(&options);
    return result == COMPILE_OK ||
           problem_stop(problem,
                        result == COMPILE_UNAVAILABLE ? STATUS_SKIPPED
                        : result == COMPILE_TOO_LARGE ? status_when_too_large(problem)
                                                      : STATUS_ERROR,
                        "%s", device_error());
}

bool kernels_load(struct problem *problem)
{
    const perflab_module module = loader_module(problem->loaded, problem->c.variant);
    if (!module.image && !module.source)
        return true;
    if (module.image && !*(const char *)module.image)
        return problem_stop(problem, STATUS_SKIPPED, "the plugin was built without CUDA");
    struct compiled compiled = {0};
    if (module.source && !kernels_compile(problem, &module, problem->c.gpu->capability, &compiled))
        return false;
    problem->c.warm_start |= compiled.from_cache;
    problem->module = problem->device->gpu->load(module.source ? compiled.image : module.image);
    free(compiled.image);
    return problem->module || problem_device_failed(problem);
}

void kernels_unload(struct problem *problem)
{
    if (problem->module)
        problem->device->gpu->unload(problem->module);
    problem->module = NULL;
}

perflab_status kernels_launch(perflab_case *c, const char *kernel, const perflab_grid *grid,
                              const void *arguments)
{
    struct problem *problem = problem_of(c);
    if (!problem->module) {
        problem_stop(problem, STATUS_ERROR, "perflab_launch needs a GPU variant with a module");
        return PERFLAB_FAILED;
    }
    const enum launch_result result =
        problem->device->gpu->launch(problem->module, kernel, grid, arguments);
    if (result == LAUNCH_OK)
        return PERFLAB_OK;
    problem_stop(problem,
                 result == LAUNCH_TOO_LARGE ? status_when_too_large(problem) : STATUS_ERROR, "%s",
                 device_error());
    return PERFLAB_FAILED;
}
