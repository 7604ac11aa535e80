#include "worker/device/system_files.h"

#include "util/scan.h"
#include "worker/device/cuda/toolkit.h"

#include <stdlib.h>
#include <string.h>

/* Each ends in a slash. */
static const struct strings *system_folders(void)
{
    static struct strings folders;
    if (folders.count)
        return &folders;
    folders = strings_split(
        "/usr/include/ /usr/lib/ /usr/lib64/ /usr/libexec/ /usr/bin/ /lib/ /lib64/ /bin/", " ");
    struct strings toolkit = toolkit_include_folders();
    for (size_t i = 0; i < toolkit.count; i++) {
        char *real = realpath(toolkit.items[i], NULL);
        /* Its libraries lie beside its headers. */
        if (real && !text_equal(real, "/usr/include")) {
            strrchr(real, '/')[1] = '\0';
            add_once(&folders, real);
        }
        free(real);
    }
    strings_free(&toolkit);
    return &folders;
}

bool is_system_file(const char *path)
{
    const struct strings *folders = system_folders();
    char *real = realpath(path, NULL);
    bool is_system = false;
    for (size_t i = 0; real && i < folders->count; i++)
        is_system |= starts_with(real, folders->items[i]);
    free(real);
    return is_system;
}
