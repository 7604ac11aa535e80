/* The files are polled, since inotify misses what another machine writes to a shared folder. */
#include "run/watched_files.h"

#include "plan/spec_files.h"
#include "plan/values.h"
#include "protocol/scratch.h"
#include "supervisor/scratch_folder.h"
#include "util/memory.h"
#include "util/scan.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#define LARGEST_TEXT ((size_t)1 << 30)
#define AROUND_FILE_NAMES " \t\r\n\"'<>()[]{},;=`"

static bool is_source(const char *path)
{
    return *basename(path) != '.' && (language_of(path) || is_header(path)) && is_file(path);
}

/* `digest` is of the file as it was read; NULL stands for the file as it is now. */
static struct watched_file *add_file(struct watched_files *files, const char *path,
                                     const struct digest *digest)
{
    struct watched_file *file = map_get(&files->by_path, path);
    if (!file) {
        file = *APPEND(files->items, files->count) = allocate_zeroed(1, sizeof *file);
        file->path = copy_text(path);
        map_put(&files->by_path, path, file);
        if (digest)
            file->digest = *digest;
        else
            digest_file(path, &file->digest);
    } else if (digest && !text_equal(digest->hex, file->digest.hex)) {
        file->digest = (struct digest){0};
        file->stamp = 0;
    }
    return file;
}

/* A script may compile or run the sources that it names, and these may include others. */
static void add_named_sources(struct watched_files *files, const char *path, const char *reader,
                              struct strings *seen)
{
    if (strings_find(seen, path) >= 0)
        return;
    strings_add(seen, path);
    char *text = read_file(path, LARGEST_TEXT, NULL), *folder = folder_of(path);
    struct strings words = strings_split(text, AROUND_FILE_NAMES);
    for (size_t i = 0; i < words.count; i++) {
        char *named = path_from(folder, words.items[i]);
        char *real = is_source(named) ? realpath(named, NULL) : NULL;
        if (real) {
            add_once(&add_file(files, real, NULL)->readers, reader);
            add_named_sources(files, real, reader, seen);
        }
        free(real);
        free(named);
    }
    strings_free(&words);
    free(folder);
    free(text);
}

static void add_sources_of_scripts(struct watched_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        const struct watched_file *file = files->items[i];
        for (size_t r = 0; language_of(file->path) == LANGUAGE_PYTHON && r < file->readers.count;
             r++) {
            struct strings seen = {0};
            add_named_sources(files, file->path, file->readers.items[r], &seen);
            strings_free(&seen);
        }
    }
}

bool watched_open(struct watched_files *files, const char *config_path)
{
    *files = (struct watched_files){0};
    add_file(files, config_path, NULL)->is_named = true;
    if (!*files->items[0]->digest.hex) {
        complain("cannot watch %s: %s", config_path, strerror(errno));
        return false;
    }
    files->log_path = scratch_folder() ? format_text("%s/read-log", scratch_folder()) : NULL;
    if (files->log_path && write_new_file(files->log_path, "", 0) &&
        setenv(READ_LOG_VARIABLE, files->log_path, 1) == 0)
        return true;
    complain("cannot write in %s: %s; set TMPDIR", scratch_parent(), strerror(errno));
    return false;
}

static void free_file(struct watched_file *file)
{
    strings_free(&file->readers);
    free(file->path);
    free(file);
}

void watched_close(struct watched_files *files)
{
    for (size_t i = 0; i < files->count; i++)
        free_file(files->items[i]);
    free((void *)files->items);
    map_free(&files->by_path);
    free(files->log_path);
    strings_free(&files->folders);
    strings_free(&files->changed);
    strings_free(&files->stale_readers);
}

/* Frees the paths. */
static void add_readers(struct watched_files *files, struct strings paths, const char *reader)
{
    for (size_t i = 0; i < paths.count; i++)
        add_once(&add_file(files, paths.items[i], NULL)->readers, reader);
    strings_free(&paths);
}

void watched_add_plan(struct watched_files *files, const struct plan *plan)
{
    for (size_t i = 0; i < plan->input_count; i++)
        add_file(files, plan->inputs[i].path, &plan->inputs[i].digest)->is_named = true;
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct experiment *experiment = &plan->experiments[i];
        const struct plugin_info *plugin = experiment->plugin;
        if (*plugin->path)
            add_file(files, plugin->path, &plugin->digest)->is_named = true;
        if (plugin->spec)
            add_readers(files, workload_files(plugin->spec), EVERY_READER);
        for (size_t v = 0; v < experiment->variant_count; v++) {
            const struct variant_info *variant = &plugin->variants[experiment->variants[v]];
            add_readers(files, variant_files(variant->spec), variant->name);
        }
    }
    add_sources_of_scripts(files);
}

static void take_log(struct watched_files *files)
{
    size_t size = 0;
    char *log = read_file(files->log_path, LARGEST_TEXT, &size);
    for (char *entry = log, *next = NULL; log && entry < log + size; entry = next) {
        next = entry + strlen(entry) + 1;
        const char *reader = strsep(&entry, "\t"), *hex = strsep(&entry, "\t");
        struct digest digest = {0};
        if (entry && snprintf(digest.hex, sizeof digest.hex, "%s", hex) > 0)
            add_once(&add_file(files, entry, &digest)->readers, reader);
    }
    /* Without the log, nothing says which variants an edit concerns. */
    if (!log || truncate(files->log_path, 0) != 0)
        add_once(&files->stale_readers, EVERY_READER);
    free(log);
}

static void drop_neighbours(struct watched_files *files)
{
    struct watched_file **kept = NULL;
    size_t count = 0;
    for (size_t i = 0; i < files->count; i++) {
        struct watched_file *file = files->items[i];
        if (file->is_named || file->readers.count) {
            *APPEND(kept, count) = file;
        } else {
            map_put(&files->by_path, file->path, NULL);
            free_file(file);
        }
    }
    free((void *)files->items);
    files->items = kept;
    files->count = count;
}

static void add_neighbours(struct watched_files *files, bool are_news)
{
    for (size_t i = 0; i < files->folders.count; i++) {
        struct strings paths = files_matching(files->folders.items[i], "*");
        for (size_t p = 0; p < paths.count; p++) {
            if (map_get(&files->by_path, paths.items[p]) || !is_source(paths.items[p]))
                continue;
            add_file(files, paths.items[p], NULL);
            if (are_news)
                add_once(&files->changed, paths.items[p]);
        }
        strings_free(&paths);
    }
}

void watched_end_run(struct watched_files *files, bool has_failed)
{
    take_log(files);
    add_sources_of_scripts(files);
    strings_free(&files->folders);
    if (!has_failed)
        drop_neighbours(files);
    for (size_t i = 0; has_failed && i < files->count; i++) {
        char *folder = folder_of(files->items[i]->path), *real = realpath(folder, NULL);
        if (real)
            add_once(&files->folders, real);
        free(real);
        free(folder);
    }
    add_neighbours(files, false);
}

bool watched_poll(struct watched_files *files)
{
    bool is_written = false;
    for (size_t i = 0; i < files->count; i++) {
        struct watched_file *file = files->items[i];
        const uint64_t stamp = file_stamp(file->path);
        if (stamp && stamp == file->stamp)
            continue;
        struct digest digest = {0};
        digest_file(file->path, &digest);
        is_written |= stamp != file->stamp;
        file->stamp = stamp;
        if (text_equal(digest.hex, file->digest.hex))
            continue;
        file->digest = digest;
        add_once(&files->changed, file->path);
        for (size_t r = 0; r < file->readers.count; r++)
            add_once(&files->stale_readers, file->readers.items[r]);
    }
    add_neighbours(files, true);
    return is_written;
}
