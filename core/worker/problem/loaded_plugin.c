#include "worker/problem/loaded_plugin.h"

#include "util/text.h"

bool copy_known(void *to, size_t known_size, const void *from, size_t size)
{
    memset(to, 0, known_size);
    memcpy(to, from, size < known_size ? size : known_size);
    for (size_t at = known_size; at < size; at++)
        if (((const char *)from)[at])
            return false;
    return true;
}

const perflab_param *loaded_param(const struct loaded_plugin *loaded, const char *name)
{
    for (size_t i = 0; i < loaded->param_count; i++)
        if (text_equal(loaded->params[i].name, name))
            return &loaded->params[i];
    return NULL;
}

const perflab_variant *loaded_variant(const struct loaded_plugin *loaded, const char *name)
{
    for (size_t i = 0; i < loaded->ini_variant_count; i++)
        if (text_equal(loaded->ini_variants[i].name, name))
            return &loaded->ini_variants[i];
    for (size_t i = 0; i < loaded->variant_count; i++)
        if (text_equal(loaded->variants[i].name, name))
            return &loaded->variants[i];
    return NULL;
}

perflab_module loaded_module(const struct loaded_plugin *loaded, const perflab_variant *variant)
{
    perflab_module module = {0};
    if (variant->module)
        copy_known(&module, sizeof module, variant->module, loaded->plugin.module_size);
    return module;
}
