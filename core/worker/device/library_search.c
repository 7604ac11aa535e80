#include "worker/device/library_search.h"

#include "util/files.h"
#include "worker/device/cuda/toolkit.h"

#include <dlfcn.h>
#include <stdlib.h>

static void add_paths(struct strings *paths, struct strings folders, const char *subfolder,
                      const char *file)
{
    for (size_t i = 0; i < folders.count; i++)
        strings_format(paths, "%s/%s%s", folders.items[i], subfolder, file);
    strings_free(&folders);
}

void *open_shared_library(const char *file, int flags)
{
    void *library = dlopen(file, flags | RTLD_NOLOAD);
    if (library)
        return library;
    struct strings paths = {0};
    add_paths(&paths, strings_split(getenv("LD_LIBRARY_PATH"), ":"), "", file);
    add_paths(&paths, toolkit_library_folders(), "", file);
    /* Some toolkits keep CUPTI apart; the libraries are in targets/MACHINE/lib. */
    add_paths(&paths, toolkit_library_folders(), "../../../extras/CUPTI/lib64/", file);
    add_paths(&paths, strings_split(getenv(LIBRARY_PATH_VARIABLE), ":"), "", file);
    const char *broken = NULL;
    for (size_t i = 0; !library && i < paths.count; i++)
        if (is_file(paths.items[i]) && !(library = dlopen(paths.items[i], flags)) && !broken)
            broken = paths.items[i];
    library = library ? library : dlopen(file, flags);
    /* Once more, so that dlerror tells what is wrong with it, and not that it is absent. */
    if (!library && broken)
        library = dlopen(broken, flags);
    strings_free(&paths);
    return library;
}
