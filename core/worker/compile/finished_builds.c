/* A file holds the struct as it lies in memory, and then whatever its pointers stand for. Only the
 * program that wrote it reads it, and it gets its name only when it is whole. */
#include "worker/compile/finished_builds.h"

#include "protocol/scratch.h"
#include "util/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char *path_of(struct digest description)
{
    return shared_scratch_file(BUILDS_FOLDER, description.hex);
}

static void put_bytes(FILE *file, const void *data, size_t size)
{
    if (size)
        fwrite(data, size, 1, file);
}

static void put_string(FILE *file, const char *text)
{
    put_bytes(file, text, strlen(text) + 1);
}

static void put_build(FILE *file, const struct build *build, size_t step_count)
{
    put_bytes(file, build, sizeof *build);
    put_bytes(file, build->code, build->size);
    put_bytes(file, build->signatures, step_count * sizeof *build->signatures);
    put_bytes(file, build->files, build->file_count * sizeof *build->files);
    put_string(file, build->toolchain);
    for (size_t i = 0; i < build->linked_names.count; i++)
        put_string(file, build->linked_names.items[i]);
    for (size_t i = 0; i < build->file_count; i++) {
        put_string(file, build->files[i].path);
        put_string(file, build->files[i].real_path);
    }
}

void finished_build_write(const struct build *build, size_t step_count)
{
    char *path = path_of(build->description);
    char *draft = path ? format_text("%s.%d", path, (int)getpid()) : NULL;
    FILE *file = draft ? fopen(draft, "we") : NULL;
    if (file) {
        put_build(file, build, step_count);
        const bool is_written = !ferror(file);
        if (fclose(file) != 0 || !is_written || rename(draft, path) != 0)
            unlink(draft);
    }
    free(draft);
    free(path);
}

/* With a NUL after them, as code from a compiler has. */
static void *take_bytes(FILE *file, size_t size, bool *is_whole)
{
    void *data = allocate_zeroed(size + 1, 1);
    *is_whole &= fread(data, 1, size, file) == size;
    return data;
}

static char *take_string(FILE *file, bool *is_whole)
{
    char *text = NULL;
    size_t capacity = 0;
    *is_whole &= getdelim(&text, &capacity, '\0', file) > 0;
    return text;
}

static bool take_build(FILE *file, size_t step_count, struct build *build)
{
    struct build stored;
    if (fread(&stored, sizeof stored, 1, file) != 1)
        return false;
    bool is_whole = true;
    *build = stored;
    build->code = take_bytes(file, build->size, &is_whole);
    build->signatures = take_bytes(file, step_count * sizeof *build->signatures, &is_whole);
    build->files = take_bytes(file, build->file_count * sizeof *build->files, &is_whole);
    build->toolchain = take_string(file, &is_whole);
    build->linked_names = (struct strings){0};
    for (size_t i = 0; i < stored.linked_names.count; i++)
        *APPEND(build->linked_names.items, build->linked_names.count) =
            take_string(file, &is_whole);
    for (size_t i = 0; i < build->file_count; i++) {
        build->files[i].path = take_string(file, &is_whole);
        build->files[i].real_path = take_string(file, &is_whole);
    }
    return is_whole;
}

bool finished_build_read(struct digest description, size_t step_count, struct build *build)
{
    char *path = path_of(description);
    FILE *file = path ? fopen(path, "re") : NULL;
    free(path);
    if (!file)
        return false;
    const bool is_whole = take_build(file, step_count, build);
    fclose(file);
    return is_whole;
}
