/* The files are polled, since inotify misses what another machine writes to a shared folder. */
#include "run/watched_files.h"

#include "plan/spec_files.h"
#include "plan/values.h"
#include "protocol/scratch.h"
#include "run/nearby_files.h"
#include "supervisor/scratch_folder.h"
#include "util/memory.h"
#include "util/scan.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FOLDER_LEVELS = 4, /* that are watched below the experiment file */
    LARGEST_LOG = 1 << 30
};

static struct watched_file *file_at(struct watched_files *files, const char *path)
{
    struct watched_file *file = map_get(&files->by_path, path);
    if (!file) {
        file = *APPEND(files->items, files->count) = allocate_zeroed(1, sizeof *file);
        *file = (struct watched_file){.path = copy_text(path), .stamp = file_stamp(path)};
        map_put(&files->by_path, path, file);
    }
    return file;
}

static void note_change(struct watched_files *files, const struct watched_file *file)
{
    add_once(&files->changed, file->path);
    files->has_used_changed |= file->is_used;
    for (size_t i = 0; i < file->readers.count; i++)
        add_once(&files->stale_readers, file->readers.items[i]);
    /* Python's imports are logged, but not the sources that it compiles or the files that it opens.
     */
    if (file->readers.count ? language_of(file->path) != LANGUAGE_PYTHON : !file->is_used)
        add_once(&files->stale_readers, UNKNOWN_READER);
}

static void scan_folder(struct watched_files *files, size_t place, bool are_changes)
{
    struct strings paths =
        files_below(files->folders.items[place], place ? 0 : FOLDER_LEVELS, &files->suffixes);
    for (size_t i = 0; i < paths.count; i++) {
        const bool is_new = !map_get(&files->by_path, paths.items[i]);
        const struct watched_file *file = file_at(files, paths.items[i]);
        if (is_new && are_changes)
            note_change(files, file);
    }
    strings_free(&paths);
}

/* Only what appears from now on is a change. */
static void watch_beside(struct watched_files *files, const char *path)
{
    char *folder = folder_of(path), *real = realpath(folder, NULL);
    const char *suffix = strrchr(basename(path), '.');
    size_t first = files->folders.count;
    if (first && suffix && strings_find(&files->suffixes, suffix) < 0) {
        strings_add(&files->suffixes, suffix);
        first = 0;
    }
    if (real)
        add_once(&files->folders, real);
    for (size_t i = first; i < files->folders.count; i++)
        scan_folder(files, i, false);
    free(real);
    free(folder);
}

/* True if it is a new reader of the file. If the file was read in another version than is known
 * here, the next poll takes it for changed, whichever version is there by then. */
static bool use_path(struct watched_files *files, const char *path, const struct digest *digest,
                     const char *reader)
{
    struct watched_file *file = file_at(files, path);
    if (digest && !text_equal(digest->hex, file->digest.hex)) {
        /* A library's digest is taken some time after it was loaded. */
        const bool may_be_other = file->is_used || file->stamp != file_stamp(path);
        file->digest = may_be_other ? (struct digest){0} : *digest;
        file->stamp = 0;
    }
    file->is_used = true;
    const size_t known = file->readers.count;
    if (reader)
        add_once(&file->readers, reader);
    return file->readers.count > known;
}

/* A link may be led elsewhere, and its target may be saved. `digest` and `reader` may be NULL. */
static bool use_file(struct watched_files *files, const char *path, const struct digest *digest,
                     const char *reader)
{
    const struct watched_file *known = map_get(&files->by_path, path);
    const bool is_new = !known || !known->is_used;
    const bool has_new_reader = use_path(files, path, digest, reader);
    char *real = realpath(path, NULL);
    if (real && !text_equal(real, path))
        use_path(files, real, digest, reader);
    free(real);
    if (is_new)
        watch_beside(files, path);
    return has_new_reader;
}

/* A script may compile or load the files that it names, and these may include others. */
static void add_files_of_script(struct watched_files *files, const char *script, const char *reader)
{
    struct strings paths = {0};
    strings_add(&paths, script);
    for (size_t i = 0; i < paths.count; i++) {
        if (!language_of(paths.items[i]) && !is_header(paths.items[i]))
            continue;
        struct strings named = files_named_in(paths.items[i], &files->suffixes);
        for (size_t n = 0; n < named.count; n++) {
            add_once(&file_at(files, named.items[n])->readers, reader);
            add_once(&paths, named.items[n]);
        }
        strings_free(&named);
    }
    strings_free(&paths);
}

static void add_files_of_scripts(struct watched_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        const struct watched_file *file = files->items[i];
        if (file->is_used && language_of(file->path) == LANGUAGE_PYTHON)
            for (size_t r = 0; r < file->readers.count; r++)
                add_files_of_script(files, file->path, file->readers.items[r]);
    }
}

bool watched_open(struct watched_files *files, const char *config_path)
{
    *files = (struct watched_files){0};
    struct digest digest;
    if (!digest_file(config_path, &digest)) {
        complain("cannot watch %s: %s", config_path, strerror(errno));
        return false;
    }
    files->log_path = scratch_folder() ? format_text("%s/read-log", scratch_folder()) : NULL;
    if (!files->log_path || !write_new_file(files->log_path, "", 0)) {
        complain("cannot write in %s: %s; set TMPDIR", scratch_parent(), strerror(errno));
        return false;
    }
    setenv(READ_LOG_VARIABLE, files->log_path, 1);
    use_file(files, config_path, &digest, NULL);
    return true;
}

void watched_close(struct watched_files *files)
{
    for (size_t i = 0; i < files->count; i++) {
        strings_free(&files->items[i]->readers);
        free(files->items[i]->path);
        free(files->items[i]);
    }
    free((void *)files->items);
    map_free(&files->by_path);
    map_free(&files->builds);
    arena_free(&files->arena);
    free(files->log_path);
    strings_free(&files->folders);
    strings_free(&files->suffixes);
    strings_free(&files->changed);
    strings_free(&files->stale_readers);
}

/* Frees the paths. */
static void use_files(struct watched_files *files, struct strings paths,
                      const struct workload_spec *spec, const char *variant)
{
    char *reader = format_text(READER_FORMAT, spec->name, variant);
    for (size_t i = 0; i < paths.count; i++)
        use_file(files, paths.items[i], NULL, reader);
    free(reader);
    strings_free(&paths);
}

void watched_add_plan(struct watched_files *files, const struct plan *plan)
{
    for (size_t i = 0; i < plan->input_count; i++)
        use_file(files, plan->inputs[i].path, &plan->inputs[i].digest, NULL);
    for (size_t i = 0; i < plan->experiment_count; i++) {
        const struct experiment *experiment = &plan->experiments[i];
        const struct plugin_info *plugin = experiment->plugin;
        if (*plugin->path)
            use_file(files, plugin->path, &plugin->digest, NULL);
        if (!plugin->spec)
            continue;
        use_files(files, workload_files(plugin->spec), plugin->spec, "");
        for (size_t v = 0; v < experiment->variant_count; v++) {
            const struct variant_info *variant = &plugin->variants[experiment->variants[v]];
            use_files(files, variant_files(variant->spec), plugin->spec, variant->name);
        }
    }
    add_files_of_scripts(files);
}

/* True if the reader's build has other inputs than it had before, such as another compiler. */
static bool note_build(struct watched_files *files, const char *build, const char *inputs,
                       const char *reader)
{
    char *key = format_text("%s\t%s", reader, build);
    const char *before = map_get(&files->builds, key);
    const bool has_changed = before && !text_equal(before, inputs);
    if (!before || has_changed)
        map_put(&files->builds, key, arena_copy(&files->arena, inputs));
    free(key);
    return has_changed;
}

void watched_add_logged(struct watched_files *files, bool are_changes)
{
    size_t size = 0;
    char *log = read_file(files->log_path, LARGEST_LOG, &size);
    for (char *entry = log, *next = NULL; log && entry < log + size; entry = next) {
        next = entry + strlen(entry) + 1;
        const char *reader = strsep(&entry, "\t"), *hex = strsep(&entry, "\t");
        struct digest digest = {0};
        snprintf(digest.hex, sizeof digest.hex, "%s", entry ? hex : "");
        const bool is_news = entry && (starts_with(entry, LOGGED_BUILD)
                                           ? note_build(files, entry, digest.hex, reader)
                                           : use_file(files, entry, &digest, reader));
        if (is_news && are_changes)
            add_once(&files->stale_readers, reader);
    }
    /* Without the log, nothing says which variants an edit concerns. */
    if (!log || truncate(files->log_path, 0) != 0)
        add_once(&files->stale_readers, EVERY_READER);
    free(log);
    add_files_of_scripts(files);
}

bool watched_poll(struct watched_files *files, bool with_nearby)
{
    bool is_written = false;
    for (size_t i = 0; i < files->count; i++) {
        struct watched_file *file = files->items[i];
        const uint64_t stamp = file->is_used || with_nearby ? file_stamp(file->path) : file->stamp;
        if (stamp == file->stamp && (stamp || !*file->digest.hex))
            continue;
        struct digest digest = {0};
        digest_file(file->path, &digest);
        if (!*digest.hex || !text_equal(digest.hex, file->digest.hex))
            note_change(files, file);
        is_written = true;
        file->stamp = stamp;
        file->digest = digest;
    }
    for (size_t i = 0; with_nearby && i < files->folders.count; i++)
        scan_folder(files, i, true);
    return is_written;
}
