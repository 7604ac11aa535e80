/* Plugins that exist only as descriptions, for planning without a worker. */
#ifndef PERFLAB_TESTS_SAMPLE_PLUGINS_H
#define PERFLAB_TESTS_SAMPLE_PLUGINS_H

#include "plan/plan.h"
#include "util/memory.h"

static const char sample_descriptions[] =
    "{'mm': {'params': ["
    "   {'name': 'n', 'type': 'int', 'default': '64', 'min': 1},"
    "   {'name': 'm', 'type': 'int', 'default': 'n', 'min': 1, 'max': 1e15},"
    "   {'name': 'precision', 'type': 'choice', 'default': 'f32', 'choices': 'f32, f64'},"
    "   {'name': 'block', 'type': 'int', 'default': '256', 'min': 32, 'max': 1024,"
    "    'tunable': true},"
    "   {'name': 'shared', 'type': 'int', 'default': '0', 'min': 0, 'max': 1, 'tunable': true}],"
    "  'variants': [{'name': 'gpu/tiled', 'uses': 'block, shared'}, {'name': 'gpu/lib'},"
    "   {'name': 'cpu/naive', 'serial': true}, {'name': 'cpu/blas'}]},"
    " 'one': {'params': ["
    "   {'name': 'n', 'type': 'int', 'default': '64'},"
    "   {'name': 'alpha', 'type': 'real', 'default': '0.5'},"
    "   {'name': 'max_time', 'type': 'int', 'default': '1'},"
    "   {'name': 'file', 'type': 'path'}],"
    "  'variants': [{'name': 'cpu/only'}]},"
    " 'broken': {'problem': 'libgone.so is missing'}}";

static char *sample_names[] = {"mm", "one", "broken"};

static inline const struct plugin_info *find_sample(void *context, const char *name)
{
    static struct plugin_info *plugins[COUNT_OF(sample_names)];
    const long index = strings_find(context, name);
    if (index >= 0 && !plugins[index]) {
        char text[sizeof sample_descriptions];
        memcpy(text, sample_descriptions, sizeof text);
        for (char *quote = text; (quote = strchr(quote, '\''));)
            *quote = '"';
        json_t *all = json_loads(text, 0, NULL);
        plugins[index] = plugin_info_new(name, "/plugins/sample.so", json_object_get(all, name));
        json_decref(all);
    }
    return index < 0 ? NULL : plugins[index];
}

static inline struct plan_request sample_request(void)
{
    static struct strings names = {sample_names, COUNT_OF(sample_names)};
    return (struct plan_request){.path = "test.ini", .plugins = {&names, &names, find_sample}};
}

#endif
