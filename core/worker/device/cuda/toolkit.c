#include "worker/device/cuda/toolkit.h"

#include "util/files.h"
#include "util/layout.h"
#include "util/scan.h"

#include <stdlib.h>

#ifdef HAVE_CUDA
#include <cuda_runtime_api.h>
#else
#define CUDART_VERSION 0
#endif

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

static bool has_builds_nvrtc(const char *folder)
{
    char *path = format_text("%s/libnvrtc.so.%d", folder, CUDART_VERSION / 1000);
    const bool found = is_file(path);
    free(path);
    return found;
}

static void add_include_folders(struct strings *folders, const char *libraries)
{
    for (int i = 0; i < 2; i++) {
        char *folder = format_text("%s/../include%s", libraries, i ? "/cccl" : "");
        if (is_folder(folder))
            add_once(folders, folder);
        free(folder);
    }
}

/* Those that go with NVRTC come before those of a toolkit of another major version. */
struct strings toolkit_include_folders(void)
{
    struct strings libraries = toolkit_library_folders(), folders = {0};
    for (size_t i = 0; i < libraries.count; i++)
        if (has_builds_nvrtc(libraries.items[i]))
            add_include_folders(&folders, libraries.items[i]);
    for (size_t i = 0; i < libraries.count; i++)
        add_include_folders(&folders, libraries.items[i]);
    strings_free(&libraries);
    return folders;
}
