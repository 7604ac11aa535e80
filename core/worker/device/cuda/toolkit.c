#include "worker/device/cuda/toolkit.h"

#include "util/files.h"
#include "util/layout.h"

#include <dlfcn.h>
#include <stdlib.h>

/* The tree may have been built on another machine, with its toolkit somewhere else. */
struct strings toolkit_library_folders(void)
{
    struct strings folders = {0};
    if (getenv("CUDA_HOME")) {
        strings_format(&folders, "%s/lib64", getenv("CUDA_HOME"));
    }
    strings_add(&folders, CUDA_LIBDIR);
    strings_add(&folders, "/usr/local/cuda/lib64");
    return folders;
}

void *toolkit_open(const char *file)
{
    void *library = dlopen(file, RTLD_NOW);
    struct strings folders = toolkit_library_folders();
    /* Some toolkits keep CUPTI apart; the libraries are in targets/MACHINE/lib. */
    for (size_t i = 0; !library && i < 2 * folders.count; i++) {
        char *path = format_text("%s/%s%s", folders.items[i / 2],
                                 i % 2 ? "../../../extras/CUPTI/lib64/" : "", file);
        library = dlopen(path, RTLD_NOW);
        free(path);
    }
    strings_free(&folders);
    return library;
}

struct strings toolkit_include_folders(void)
{
    struct strings libraries = toolkit_library_folders(), folders = {0};
    for (size_t i = 0; i < 2 * libraries.count; i++) {
        char *folder = format_text("%s/../include%s", libraries.items[i / 2], i % 2 ? "/cccl" : "");
        if (is_folder(folder))
            strings_add(&folders, folder);
        free(folder);
    }
    strings_free(&libraries);
    return folders;
}
