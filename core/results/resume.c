#include "results/resume.h"

#include "results/folder_files.h"

static void name_config_change(const struct folder *folder, const struct folder_request *request)
{
    char *path = format_text("%s/" CONFIG_FILE, folder->path);
    char *stored = folder_read(folder->path, CONFIG_FILE, NULL);
    struct strings was = strings_split(stored, "\n");
    struct strings is = strings_split(request->config_text, "\n");
    size_t line = 0;
    while (line < was.count && line < is.count && text_equal(was.items[line], is.items[line]))
        line++;
    complain("cannot resume: the config has changed: %s, with these options, has '%s' where %s "
             "has '%s'",
             request->config_path, line < is.count ? is.items[line] : "", path,
             line < was.count ? was.items[line] : "");
    strings_free(&is);
    strings_free(&was);
    free(stored);
    free(path);
}

static bool same_files(const struct host *first, const struct host *now)
{
    bool same = true;
    for (size_t i = 0; i < now->plugins.count; i++) {
        const struct field *plugin = &now->plugins.items[i];
        if (text_equal(hash_among(&first->plugins, plugin->name), plugin->hash))
            continue;
        complain("cannot resume: the workload %s has changed (%s)", plugin->name, plugin->text);
        same = false;
    }
    for (size_t i = 0; i < now->inputs.count; i++) {
        const struct field *input = &now->inputs.items[i];
        if (text_equal(hash_among(&first->inputs, input->name), input->hash))
            continue;
        complain("cannot resume: the input file %s has changed", input->name);
        same = false;
    }
    return same;
}

/* The files that compilers read are known only to the hosts that ran them. */
static bool same_sources(const struct run_file *stored, const struct host *now)
{
    const char *changed = NULL;
    for (size_t i = 0; !changed && i < stored->host_count; i++)
        changed = host_changed_input(stored->hosts[i], now);
    if (changed)
        complain("cannot resume: the source file %s has changed", changed);
    return !changed;
}

static bool same_code(const struct run_file *stored, const struct host *now)
{
    const char *changed = NULL;
    for (size_t i = 0; !changed && i < stored->host_count; i++)
        changed = host_changed_code(stored->hosts[i], json_object_get(now->json, "code"));
    if (changed)
        complain("cannot resume: %s has changed%s", changed,
                 starts_with(changed, "the build") ? ", in its compiler, a source or a library"
                                                   : "");
    return !changed;
}

static bool is_same_run(const struct folder *folder, const struct folder_request *request,
                        const struct run_file *stored)
{
    const struct shard_place was = stored->shard, is = request->shard;
    if (stored->host_count == 0) {
        complain("cannot resume: %s/" RUN_FILE " is damaged, or from a newer perflab",
                 folder->path);
    } else if (!text_equal(stored->config_hash, folder->run.config_hash)) {
        name_config_change(folder, request);
    } else if (!same_files(stored->hosts[0], request->host) ||
               !same_sources(stored, request->host) || !same_code(stored, request->host)) {
        return false;
    } else if (was.index == is.index && was.count == is.count && was.total == is.total) {
        return true;
    } else if (stored->is_shard) {
        complain("cannot resume: %s holds --shard %lld/%lld", folder->path, was.index, was.count);
    } else {
        complain("cannot resume: %s holds a whole run, not a shard", folder->path);
    }
    return false;
}

bool resume_run(struct folder *folder, const struct folder_request *request)
{
    struct run_file stored;
    run_file_read(&stored, folder->path);
    const bool same = is_same_run(folder, request, &stored);
    run_file_free(&folder->run);
    folder->run = stored;
    return same;
}
