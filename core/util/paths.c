#include "util/paths.h"

#include "util/files.h"
#include "util/layout.h"
#include "util/memory.h"
#include "util/text.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

static const char *own_path = "/proc/self/exe";

void set_path_of_self(const char *path)
{
    own_path = path;
}

char *path_of_self(void)
{
    char *self = realpath(own_path, NULL);
    return self ? self : copy_text("./perflab");
}

/* Only in a build tree does the worker lie beside the command. */
static char *beside_self(const char *in_build_tree, const char *installed, const char *name)
{
    char *self = path_of_self();
    const char *folder = dirname(self);
    char *worker = format_text("%s/perflab-worker", folder);
    char *path = format_text("%s/%s%s%s", folder, is_file(worker) ? in_build_tree : installed,
                             *name ? "/" : "", name);
    char *resolved = realpath(path, NULL);
    free(worker);
    free(self);
    if (!resolved)
        return path;
    free(path);
    return resolved;
}

char *path_of_worker(void)
{
    return beside_self(".", BIN_TO_LIBEXEC, "perflab-worker");
}

char *path_of_plugins(void)
{
    return beside_self("plugins/.libs", BIN_TO_PLUGINS, "");
}

char *path_of_headers(void)
{
    return beside_self("share/core/include", BIN_TO_INCLUDE, "");
}

char *path_of_data(const char *relative)
{
    return beside_self("share", BIN_TO_DATA, relative);
}

char *path_of_cache(const char *folder)
{
    const char *chosen = getenv("PERFLAB_CACHE");
    const char *xdg = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    char *path = NULL;
    if (chosen && *chosen)
        path = text_equal(chosen, "off") ? NULL : format_text("%s/%s", chosen, folder);
    else if (xdg && *xdg)
        path = format_text("%s/perflab/%s", xdg, folder);
    else if (home && *home)
        path = format_text("%s/.cache/perflab/%s", home, folder);
    if (path && !make_folders(path)) {
        free(path);
        return NULL;
    }
    return path;
}

char *path_of_program(const char *name)
{
    struct strings folders = strings_split(getenv("PATH"), ":");
    char *found = NULL;
    for (size_t i = 0; i < folders.count && !found; i++) {
        char *path = format_text("%s/%s", folders.items[i], name);
        if (is_file(path) && access(path, X_OK) == 0)
            found = path;
        else
            free(path);
    }
    strings_free(&folders);
    return found;
}

bool is_on_path(const char *name)
{
    char *path = path_of_program(name);
    const bool found = path != NULL;
    free(path);
    return found;
}
