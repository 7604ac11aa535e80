#include "worker/compile/build_files.h"

#include "util/memory.h"
#include "util/strbuf.h"
#include "worker/device/system_files.h"

#include <stdlib.h>
#include <string.h>

static int by_real_path(const void *first, const void *second)
{
    const struct build_file *a = first, *b = second;
    return strcmp(a->real_path, b->real_path);
}

static void add_file(struct build *build, const char *path)
{
    struct build_file file = {.stamp = file_stamp(path)};
    if (is_system_file(path) || !digest_file(path, &file.digest) ||
        !(file.real_path = realpath(path, NULL)))
        return;
    file.path = copy_text(path);
    *APPEND(build->files, build->file_count) = file;
}

/* With the paths inside `folder` made relative to it. */
static void add_relative(struct strbuf *to, const char *text, const char *folder)
{
    for (const char *at = NULL; (at = strstr(text, folder)); text = at + strlen(folder))
        strbuf_format(to, "%.*s./", (int)(at - text), text);
    strbuf_format(to, "%s\n", text);
}

static struct digest digest_inputs(const struct build *build, const char *folder)
{
    struct strbuf text = {0};
    add_relative(&text, build->toolchain ? build->toolchain : "", folder);
    for (size_t i = 0; i < build->file_count; i++) {
        /* One file may have been found by several paths. */
        if (i && by_real_path(&build->files[i - 1], &build->files[i]) == 0)
            continue;
        strbuf_add(&text, build->files[i].digest.hex);
        add_relative(&text, build->files[i].real_path, folder);
    }
    const struct digest digest = digest_bytes(strbuf_text(&text), text.length);
    strbuf_free(&text);
    return digest;
}

void build_files_take(struct build *build, struct build_context *context)
{
    const struct variant_spec *variant = context->variant;
    /* In case a compiler has listed nothing. */
    for (size_t i = 0; i < variant->headers.count; i++)
        build_note_read(context, variant->headers.items[i]);
    for (size_t i = 0; i < variant->sources.count; i++)
        build_note_read(context, variant->sources.items[i]);
    for (size_t i = 0; i < context->read_files.names.count; i++)
        add_file(build, context->read_files.names.items[i]);
    if (build->file_count)
        qsort(build->files, build->file_count, sizeof *build->files, by_real_path);
    build->inputs = digest_inputs(build, arena_format(&context->arena, "%s/", variant->folder));
}

void build_files_free(struct build *build)
{
    for (size_t i = 0; i < build->file_count; i++) {
        free(build->files[i].path);
        free(build->files[i].real_path);
    }
    free(build->files);
    build->files = NULL;
    build->file_count = 0;
}
