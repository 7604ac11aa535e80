#include "supervisor/catalog.h"

#include "supervisor/table_check.h"
#include "supervisor/worker_process.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/paths.h"

#include <dirent.h>

#define LOADING_TIMEOUT_SECONDS 60.0

struct listing {
    char *path;
    struct strings hidden;
    struct plugin_info *info; /* once it has been asked for */
};

struct catalog {
    struct strings names;
    struct listing *listings; /* for each name */
    size_t count;
};

static int is_plugin_file(const struct dirent *entry)
{
    const size_t length = strlen(entry->d_name);
    return length > 3 && entry->d_name[0] != '.' && text_equal(entry->d_name + length - 3, ".so");
}

static void add_file(struct catalog *catalog, const char *folder, const char *file)
{
    char *name = format_text("%.*s", (int)strlen(file) - 3, file);
    char *path = format_text("%s/%s", folder, file);
    const long earlier = strings_find(&catalog->names, name);
    if (earlier < 0) {
        strings_add(&catalog->names, name);
        APPEND(catalog->listings, catalog->count)->path = copy_text(path);
    } else if (!text_equal(catalog->listings[earlier].path, path) &&
               strings_find(&catalog->listings[earlier].hidden, path) < 0) {
        strings_add(&catalog->listings[earlier].hidden, path);
    }
    free(path);
    free(name);
}

static bool add_folder(struct catalog *catalog, const char *given)
{
    char *folder = realpath(given, NULL);
    struct dirent **entries = NULL;
    const int count = folder ? scandir(folder, &entries, is_plugin_file, alphasort) : -1;
    for (int i = 0; i < count; i++) {
        add_file(catalog, folder, entries[i]->d_name);
        free(entries[i]);
    }
    free(entries);
    free(folder);
    return count >= 0;
}

struct catalog *catalog_open(const struct strings *folders)
{
    struct catalog *catalog = allocate_zeroed(1, sizeof *catalog);
    for (size_t i = 0; folders && i < folders->count; i++) {
        if (!add_folder(catalog, folders->items[i])) {
            complain("%s is not a folder that can be searched for plugins", folders->items[i]);
            catalog_close(catalog);
            return NULL;
        }
    }
    /* An empty part is dropped: it does not mean the current folder, as it would in PATH. */
    struct strings rest = strings_split(getenv("PERFLAB_PLUGIN_PATH"), ":");
    char *installed = path_of_plugins();
    strings_add(&rest, installed);
    for (size_t i = 0; i < rest.count; i++)
        add_folder(catalog, rest.items[i]);
    free(installed);
    strings_free(&rest);
    return catalog;
}

void catalog_close(struct catalog *catalog)
{
    if (!catalog)
        return;
    for (size_t i = 0; i < catalog->count; i++) {
        free(catalog->listings[i].path);
        strings_free(&catalog->listings[i].hidden);
        plugin_info_free(catalog->listings[i].info);
    }
    free(catalog->listings);
    strings_free(&catalog->names);
    free(catalog);
}

static char *find_problem(const struct plugin_info *plugin, const json_t *reply)
{

    if (reply_status(reply) == STATUS_ERROR)
        return copy_text(reply_message(reply));
    if (!reply_is_ok(reply))
        return format_text("it %s while loading: %s",
                           reply_status(reply) == STATUS_TIMEOUT ? "hung" : "crashed",
                           reply_message(reply));
    if (!text_equal(plugin->own_name, plugin->name))
        return format_text("name clash: the file is %s.so, but the plugin calls itself '%s'",
                           plugin->name, plugin->own_name);
    return table_problem(plugin);
}

static struct plugin_info *describe(const char *name, const char *path)
{
    struct worker worker = {0};
    const struct plugin_info file = {.path = (char *)path};
    json_t *reply = worker_ask(&worker, &file, &(struct request){.kind = REQUEST_DESCRIBE},
                               LOADING_TIMEOUT_SECONDS);
    worker_kill(&worker);
    struct plugin_info *plugin = plugin_info_new(name, path, reply_plugin(reply));
    char *problem = find_problem(plugin, reply);
    if (problem) {
        json_t *broken = json_pack("{so}", "problem", json_clean_string(problem));
        plugin_info_free(plugin);
        plugin = plugin_info_new(name, path, broken);
        json_decref(broken);
    }
    plugin->stamp = file_stamp(path);
    digest_file(path, &plugin->digest);
    free(problem);
    json_decref(reply);
    return plugin;
}

static const struct plugin_info *find(void *context, const char *name)
{
    struct catalog *catalog = context;
    const long index = strings_find(&catalog->names, name);
    if (index < 0)
        return NULL;
    struct listing *listing = &catalog->listings[index];
    if (!listing->info) {
        listing->info = describe(name, listing->path);
        for (size_t i = 0; i < listing->hidden.count; i++)
            complain("name clash: two plugins are called %s; %s is used, and hides %s", name,
                     listing->path, listing->hidden.items[i]);
    }
    return listing->info;
}

struct plugin_source catalog_source(struct catalog *catalog)
{
    return (struct plugin_source){catalog, &catalog->names, find};
}

const struct plugin_info *catalog_demand(struct catalog *catalog, const char *name)
{
    const struct plugin_info *plugin = find(catalog, name);
    const char *nearest = strings_nearest(&catalog->names, name);
    if (plugin && !*plugin->problem)
        return plugin;
    if (plugin)
        complain("%s is unusable: %s", plugin->path, plugin->problem);
    else if (nearest)
        complain("there is no plugin '%s'; did you mean '%s'?", name, nearest);
    else
        complain("there is no plugin '%s'; see perflab list, and --plugin-dir", name);
    return NULL;
}
