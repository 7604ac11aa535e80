#include "worker/device/compiler.h"

#include <stdlib.h>

const char *compiled_name(const struct compiled *compiled, const char *name)
{
    const long index = strings_find(&compiled->names, name);
    return index < 0 ? name : compiled->linked_names.items[index];
}

void compiled_free(struct compiled *compiled)
{
    free(compiled->image);
    free(compiled->log);
    strings_free(&compiled->names);
    strings_free(&compiled->linked_names);
    *compiled = (struct compiled){0};
}

struct module *compile_and_load(const struct gpu_extension *gpu, compile_function *compile,
                                const char *source, const char *defines)
{
    struct strings options = strings_split(defines, " ");
    const struct compile_job job = {
        .source = source, .options = &options, .names = &(struct strings){0}};
    struct compiled compiled = {0};
    struct module *module =
        compile(&job, &compiled) == COMPILE_OK ? gpu->load(compiled.image) : NULL;
    compiled_free(&compiled);
    strings_free(&options);
    return module;
}
