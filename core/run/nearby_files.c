#include "run/nearby_files.h"

#include "plan/values.h"
#include "results/folder_files.h"
#include "spec/workload_spec.h"
#include "supervisor/scratch_folder.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/scan.h"

#include <fts.h>
#include <stdlib.h>
#include <string.h>

#define AROUND_FILE_NAMES " \t\r\n\"'<>()[]{},;=`"

enum {
    MOST_ENTRIES = 20000,
    LARGEST_TEXT = 1 << 24
};

bool may_be_used(const char *path, const struct strings *suffixes)
{
    static char *usual[] = {".so", ".a", ".mod", ".inc", ".npy"};
    const char *name = basename(path), *suffix = strrchr(name, '.');
    return suffix && *name != '.' &&
           (language_of(name) || is_header(name) || strings_find(suffixes, suffix) >= 0 ||
            strings_find(&(struct strings){usual, COUNT_OF(usual)}, suffix) >= 0) &&
           is_file(path);
}

static bool holds(const char *folder, const char *name)
{
    char *path = format_text("%s/%s", folder, name);
    const bool is_there = is_file(path);
    free(path);
    return is_there;
}

static bool is_passed_over(const FTSENT *folder)
{
    return *folder->fts_name == '.' || text_equal(folder->fts_path, scratch_folder()) ||
           holds(folder->fts_path, RUN_FILE) || holds(folder->fts_path, "pyvenv.cfg");
}

struct strings files_below(const char *folder, int depth, const struct strings *suffixes)
{
    struct strings paths = {0};
    FTS *tree =
        fts_open((char *[]){(char *)folder, NULL}, FTS_PHYSICAL | FTS_NOCHDIR | FTS_NOSTAT, NULL);
    FTSENT *entry = NULL;
    for (int count = 0; tree && count < MOST_ENTRIES && (entry = fts_read(tree)); count++) {
        if (entry->fts_info != FTS_D && may_be_used(entry->fts_path, suffixes))
            strings_add(&paths, entry->fts_path);
        if (entry->fts_info == FTS_D && entry->fts_level > 0 &&
            (entry->fts_level > depth || is_passed_over(entry)))
            fts_set(tree, entry, FTS_SKIP);
    }
    if (tree)
        fts_close(tree);
    return paths;
}

struct strings files_named_in(const char *path, const struct strings *suffixes)
{
    char *text = read_file(path, LARGEST_TEXT, NULL), *folder = folder_of(path);
    struct strings words = strings_split(text, AROUND_FILE_NAMES), paths = {0};
    for (size_t i = 0; i < words.count; i++) {
        char *named = path_from(folder, words.items[i]);
        char *real = may_be_used(named, suffixes) ? realpath(named, NULL) : NULL;
        if (real)
            add_once(&paths, real);
        free(real);
        free(named);
    }
    strings_free(&words);
    free(folder);
    free(text);
    return paths;
}
