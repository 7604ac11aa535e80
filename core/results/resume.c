#include "results/resume.h"

#include "util/json.h"

enum {
    LARGEST_CONFIG = 1 << 26
};

static bool same_field(const json_t *a, const json_t *b, const char *key)
{
    const json_t *of_a = json_object_get(a, key);
    const json_t *of_b = json_object_get(b, key);
    return of_a == of_b || json_equal(of_a, of_b);
}

static void name_config_change(const struct folder *folder, const struct folder_request *request)
{
    char *path = format_text("%s/config.ini", folder->path);
    char *stored = read_file(path, LARGEST_CONFIG, NULL);
    struct names was = names_split(stored, "\n");
    struct names is = names_split(request->config_text, "\n");
    size_t line = 0;
    while (line < was.count && line < is.count && text_equal(was.items[line], is.items[line]))
        line++;
    complain("cannot resume: the config has changed: %s, with these options, has '%s' where %s "
             "has '%s'",
             request->config_path, line < is.count ? is.items[line] : "", path,
             line < was.count ? was.items[line] : "");
    names_free(&is);
    names_free(&was);
    free(stored);
    free(path);
}

static bool same_files(const json_t *first_host, json_t *host)
{
    bool same = true;
    const char *name = NULL;
    const json_t *now = NULL;
    json_object_foreach (json_object_get(host, "plugins"), name, now) {
        if (same_field(json_object_get(json_object_get(first_host, "plugins"), name), now, "hash"))
            continue;
        complain("cannot resume: the plugin %s has changed (%s)", name, get_text(now, "path"));
        same = false;
    }
    json_object_foreach (json_object_get(host, "inputs"), name, now) {
        if (json_equal(json_object_get(json_object_get(first_host, "inputs"), name), now))
            continue;
        complain("cannot resume: the input file %s has changed", name);
        same = false;
    }
    return same;
}

static bool is_same_run(const struct folder *folder, const struct folder_request *request,
                        const json_t *stored)
{
    const json_t *first_host = json_array_get(json_object_get(stored, "hosts"), 0);
    const json_t *shard = json_object_get(stored, "shard");
    if (!first_host || !same_field(stored, folder->run, "format")) {
        complain("cannot resume: %s/run.json is damaged, or from a newer perflab", folder->path);
    } else if (!same_field(stored, folder->run, "config_hash")) {
        name_config_change(folder, request);
    } else if (!same_files(first_host, request->host)) {
        return false;
    } else if (same_field(stored, folder->run, "shard")) {
        return true;
    } else if (shard) {
        complain("cannot resume: %s holds --shard %lld/%lld", folder->path,
                 get_integer(shard, "index"), get_integer(shard, "count"));
    } else {
        complain("cannot resume: %s holds a whole run, not a shard", folder->path);
    }
    return false;
}

bool resume_run(struct folder *folder, const struct folder_request *request)
{
    char *path = format_text("%s/run.json", folder->path);
    json_t *stored = json_load_file(path, 0, NULL);
    const bool same = is_same_run(folder, request, stored);
    free(path);
    json_decref(folder->run);
    folder->run = stored;
    return same;
}
