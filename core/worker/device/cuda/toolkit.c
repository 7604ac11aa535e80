#include "worker/device/cuda/toolkit.h"

#include "util/files.h"
#include "util/layout.h"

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
    /* NVIDIA's wheels are laid out as a toolkit is. */
    struct strings listed = strings_split(getenv(LIBRARY_PATH_VARIABLE), ":");
    for (size_t i = 0; i < listed.count; i++) {
        char *header = format_text("%s/../include/cuda_runtime_api.h", listed.items[i]);
        if (is_file(header))
            strings_add(&folders, listed.items[i]);
        free(header);
    }
    strings_free(&listed);
    return folders;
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
