#include "results/folder_files.h"

#include "util/files.h"
#include "util/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

enum {
    LARGEST_FILE = 256 << 20
};

const struct folder_file folder_files[] = {
    {RUN_FILE, false},  {CASES_FILE, false}, {CONFIG_FILE, false}, {WINNERS_FILE, false},
    {TABLE_FILE, true}, {REPORT_FILE, true}, {PLOTS_FOLDER, true}, {0},
};

char *folder_read(const char *folder, const char *name, size_t *size)
{
    char *path = format_text("%s/%s", folder, name);
    errno = EINVAL;
    char *text = is_file(path) ? read_file(path, LARGEST_FILE, size) : NULL;
    free(path);
    return text;
}

bool folder_write(const char *folder, const char *name, const char *text)
{
    char *path = format_text("%s/%s", folder, name);
    const bool written = replace_file(path, text, strlen(text));
    if (!written)
        complain("cannot write %s: %s", path, strerror(errno));
    free(path);
    return written;
}
