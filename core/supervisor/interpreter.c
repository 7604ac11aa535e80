#include "supervisor/interpreter.h"

#include "protocol/scratch.h"
#include "spec/workload_spec.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/paths.h"

#include <stdlib.h>
#include <unistd.h>

enum {
    LONGEST_SOURCE = 1 << 20
};

static bool runs_code(const struct request *request)
{
    return request->one.variant && *request->one.variant && request->kind != REQUEST_DROP &&
           request->kind != REQUEST_DECLARE;
}

static bool mentions_triton(const struct variant_spec *variant)
{
    bool is_found = false;
    for (size_t i = 0; !is_found && i < variant->sources.count; i++) {
        char *text = read_file(variant->sources.items[i], LONGEST_SOURCE, NULL);
        is_found = text && strstr(text, "import triton");
        free(text);
    }
    return is_found;
}

/* PyTorch takes two seconds to import _dynamo, with which it works out shapes. */
static const char *modules_of(const struct variant_spec *variant)
{
    if (variant->model)
        return "torch torch._dynamo";
    return text_equal(variant->arrays, "torch") && mentions_triton(variant) ? "torch triton"
                                                                            : variant->arrays;
}

struct hosting hosting_for(const struct plugin_info *plugin, const struct request *request)
{
    const struct workload_spec *spec = plugin ? plugin->spec : NULL;
    if (!spec || !runs_code(request))
        return (struct hosting){0};
    const struct variant_spec *variant = variant_spec(spec, request->one.variant);
    if (is_python(variant))
        return (struct hosting){variant,
                                .owner = request->kind != REQUEST_COMPILE ? variant : NULL};
    return (struct hosting){.code = is_python(spec->reference)   ? spec->reference
                                    : is_python(spec->host_code) ? spec->host_code
                                                                 : NULL};
}

struct hosting hosting_to_start(const struct plugin_info *plugin, const struct request *request)
{
    struct hosting hosting = hosting_for(plugin, request);
    const bool is_variants =
        hosting.code && hosting.code == variant_spec(plugin->spec, request->one.variant);
    if (is_variants && (hosting.owner || request->one.compiles_ahead))
        hosting.modules = modules_of(hosting.code);
    return hosting;
}

bool hosting_suits(struct hosting hosting, const struct plugin_info *plugin,
                   const struct request *request)
{
    const struct hosting wanted = hosting_for(plugin, request);
    return !runs_code(request) || (hosting.code == wanted.code && hosting.owner == wanted.owner);
}

/* Links are not followed: a virtual environment's interpreter is one. */
static char *find_interpreter(const char *name, const char *folder)
{
    if (!strchr(name, '/'))
        return path_of_program(name);
    char *path = starts_with(name, "~/") && getenv("HOME") ? path_from(getenv("HOME"), name + 2)
                                                           : path_from(folder, name);
    if (is_file(path) && access(path, X_OK) == 0)
        return path;
    free(path);
    return NULL;
}

static const char *name_of_interpreter(struct hosting hosting)
{
    const char *usual = getenv("PERFLAB_PYTHON");
    return hosting.code->python ? hosting.code->python : usual && *usual ? usual : "python3";
}

char *interpreter_of(struct hosting hosting)
{
    return find_interpreter(name_of_interpreter(hosting),
                            hosting.code->python ? hosting.code->folder : ".");
}

void add_interpreter(struct strings *words, struct hosting hosting)
{
    if (!hosting.code)
        return;
    char *path = interpreter_of(hosting);
    if (!path) {
        char *reason = format_text("there is no interpreter %s; name one with the key python, or "
                                   "in PERFLAB_PYTHON",
                                   name_of_interpreter(hosting));
        setenv(NO_PYTHON_VARIABLE, reason, 1);
        free(reason);
        return;
    }
    *APPEND(words->items, words->count) = path;
    *APPEND(words->items, words->count) = path_of_data("python/start_worker.py");
    strings_add(words, hosting.modules ? hosting.modules : "");
}
