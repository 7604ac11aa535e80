#include "worker/device/cuda/lines/user_source.h"

#include "util/files.h"
#include "util/memory.h"
#include "worker/device/compiler.h"
#include "worker/device/system_files.h"

#include <stdlib.h>
#include <string.h>

enum owner {
    OWNER_UNKNOWN, /* the file is absent, as when a plugin was built on another machine */
    OWNER_LIBRARY,
    OWNER_USER
};

struct source_file {
    const char *path;
    enum owner owner;
    const char **lines;
    size_t count;
};

static void set_line(struct user_source *source, struct source_file *file, size_t number,
                     const char *text)
{
    while (file->count <= number)
        *ARENA_APPEND(&source->arena, file->lines, file->count) = "";
    file->lines[number] = text;
}

/* A text may hold several files, each after a #line directive that names it. */
static void take_lines(struct user_source *source, struct source_file *file, const char *text,
                       const char *name, bool follows_directives)
{
    bool is_own = !follows_directives || text_equal(name, UNNAMED_SOURCE);
    size_t number = 1;
    for (const char *at = text; *at; at = strchrnul(at, '\n'), at += *at != '\0') {
        if (follows_directives && starts_with(at, "#line ")) {
            char *rest = NULL;
            number = strtoul(at + strlen("#line "), &rest, 10) % (1 << 20);
            if (starts_with(rest, " \"")) {
                char *named = format_text("%.*s", (int)strcspn(rest + 2, "\"\n"), rest + 2);
                is_own = text_equal(basename(named), name);
                free(named);
            }
        } else if (is_own) {
            set_line(source, file, number++, at);
        }
    }
}

static void read_from_disk(struct user_source *source, struct source_file *file,
                           const struct source_place *place)
{
    char *real = realpath(place->file, NULL);
    if (!real)
        return;
    file->path = arena_adopt(&source->arena, real);
    /* Code is not compiled again when its statements move in the experiment file. */
    const bool is_left_out =
        is_system_file(file->path) || text_equal(strrchr(file->path, '.'), ".ini") ||
        strstr(file->path, "/site-packages/") || strstr(file->path, "/dist-packages/");
    file->owner = is_left_out ? OWNER_LIBRARY : OWNER_USER;
    size_t bytes = 0;
    char *text = is_left_out ? NULL : read_file(file->path, LARGEST_SOURCE, &bytes);
    /* A file of another length has been edited since. */
    if (text && (bytes == place->file_bytes || !place->file_bytes))
        take_lines(source, file, arena_copy(&source->arena, text), "", false);
    free(text);
}

static const struct source_file *file_of(struct user_source *source,
                                         const struct source_place *place)
{
    struct source_file *file = map_get(&source->files, place->file);
    if (file)
        return file;
    file = arena_take(&source->arena, 1, sizeof *file);
    map_put(&source->files, place->file, file);
    file->path = basename(place->file);
    if (source->given)
        take_lines(source, file, source->given, file->path, true);
    if (file->count)
        file->owner = OWNER_USER;
    else
        read_from_disk(source, file, place);
    return file;
}

void find_users_line(struct user_source *source, const struct source_place *place,
                     struct hot_line *line)
{
    for (; place; place = place->caller) {
        const struct source_file *file = file_of(source, place);
        /* Of absent files, only the kernel's own is known not to be a library's. */
        if (place->line <= 0 || file->owner == OWNER_LIBRARY ||
            (file->owner == OWNER_UNKNOWN && place->caller))
            continue;
        line->file = file->path;
        line->line = place->line;
        line->text = (size_t)place->line < file->count
                         ? hot_line_text(file->lines[place->line], &source->arena)
                         : "";
        return;
    }
}

void user_source_free(struct user_source *source)
{
    map_free(&source->files);
    arena_free(&source->arena);
}
