#include "worker/device/cpu/cgroup_limits.h"

#include "util/files.h"
#include "util/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static struct strings read_parts(const char *folder, const char *file, const char *separators)
{
    char *path = format_text("%s/%s", folder, file);
    char *text = read_file(path, 1 << 20, NULL);
    const struct strings parts = strings_split(text, separators);
    free(text);
    free(path);
    return parts;
}

/* The word `offset` places after `label`, or after the file's start. NaN unless positive. */
static double read_number(const char *folder, const char *file, const char *label, size_t offset)
{
    struct strings words = read_parts(folder, file, " \t\n");
    const long start = label ? strings_find(&words, label) : 0;
    const bool present = start >= 0 && (size_t)start + offset < words.count;
    const double number = present ? strtod(words.items[(size_t)start + offset], NULL) : 0;
    strings_free(&words);
    return number > 0 ? number : NAN;
}

/* Each reads the files of control groups version 2 and version 1; only one set exists. */
static double processors_in(const char *group)
{
    return fmin(read_number(group, "cpu.max", NULL, 0) / read_number(group, "cpu.max", NULL, 1),
                read_number(group, "cpu.cfs_quota_us", NULL, 0) /
                    read_number(group, "cpu.cfs_period_us", NULL, 0));
}

static double free_bytes_in(const char *group)
{
    const double limit = fmin(read_number(group, "memory.max", NULL, 0),
                              read_number(group, "memory.limit_in_bytes", NULL, 0));
    const double used = fmax(read_number(group, "memory.stat", "anon", 1),
                             read_number(group, "memory.stat", "total_rss", 1));
    return limit - fmax(used, 0);
}

/* A limit on any ancestor of any of the process's groups binds it. */
static double tightest(const char *root, double (*limit_in)(const char *group))
{
    double least = INFINITY;
    struct strings lines = read_parts(root, "proc/self/cgroup", "\n");
    for (size_t i = 0; i < lines.count; i++) {
        char *controllers = strchr(lines.items[i], ':');
        char *path = controllers ? strchr(controllers + 1, ':') : NULL;
        if (!path)
            continue;
        *path++ = '\0';
        for (char *cut = path + strlen(path); cut; cut = strrchr(path, '/')) {
            *cut = '\0';
            char *group = format_text("%s/sys/fs/cgroup/%s%s", root, controllers + 1, path);
            least = fmin(least, limit_in(group));
            free(group);
        }
    }
    strings_free(&lines);
    return least;
}

double allowed_processors(const char *root)
{
    return tightest(root, processors_in);
}

double allowed_free_bytes(const char *root)
{
    const double available = 1024 * read_number(root, "proc/meminfo", "MemAvailable:", 1);
    return fmax(0, fmin(available, tightest(root, free_bytes_in)));
}
