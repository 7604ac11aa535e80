/* An entry is the code, so that the usual tools can read it; then a NUL, its notes, and a digest of
 * all that. */
#include "worker/device/code_cache.h"

#include "util/files.h"
#include "util/memory.h"
#include "util/paths.h"
#include "util/strbuf.h"
#include "worker/device/included_files.h"

#include <stdlib.h>
#include <string.h>

#define LARGEST_ENTRY ((size_t)1 << 30)

static char *path_of_entry(const char *key, const char *suffix)
{
    char *folder = path_of_cache("kernels");
    char *path =
        folder ? format_text("%s/%s%s", folder, digest_bytes(key, strlen(key)).hex, suffix) : NULL;
    free(folder);
    return path;
}

char *code_cache_read(const char *key, const char *suffix, size_t *size, struct strings *notes)
{
    char *path = path_of_entry(key, suffix);
    size_t length = 0;
    char *entry = path ? read_file(path, LARGEST_ENTRY, &length) : NULL;
    free(path);
    length = length > sizeof(struct digest) ? length - sizeof(struct digest) : 0;
    char *end = length ? memrchr(entry, '\0', length) : NULL;
    if (!end || !text_equal(digest_bytes(entry, length).hex, entry + length)) {
        free(entry);
        return NULL;
    }
    entry[length] = '\0';
    *notes = strings_split(end + 1, "\n");
    *size = (size_t)(end - entry);
    return entry;
}

void code_cache_write(const char *key, const char *suffix, const char *code, size_t size,
                      const struct strings *notes)
{
    char *path = path_of_entry(key, suffix);
    char *lines = strings_join(notes, "\n");
    const size_t length = size + 1 + strlen(lines);
    char *entry = allocate_zeroed(length + sizeof(struct digest), 1);
    stpcpy((char *)mempcpy(entry, code, size) + 1, lines);
    memcpy(entry + length, digest_bytes(entry, length).hex, sizeof(struct digest));
    if (path)
        replace_file(path, entry, length + sizeof(struct digest));
    free(entry);
    free(lines);
    free(path);
}

/* A compiler's own headers go with its version. `stamp` changes if a file is so much as saved. */
static char *key_of(const struct cached_compiler *compiler, const struct compile_job *job,
                    uint64_t *stamp)
{
    struct strings files = {0};
    if (compiler->has_hidden_options || !included_files(job->source, ".", job->options, &files)) {
        strings_free(&files);
        return NULL;
    }
    struct strbuf key = {0};
    strbuf_format(&key, "%s\n", compiler->identity);
    for (size_t i = 0; i < job->options->count; i++)
        strbuf_format(&key, "%s\n", job->options->items[i]);
    for (size_t i = 0; i < job->names->count; i++)
        strbuf_format(&key, "name %s\n", job->names->items[i]);
    for (size_t i = 0; i < files.count; i++) {
        struct digest digest = {0};
        *stamp += file_stamp(files.items[i]);
        digest_file(files.items[i], &digest);
        strbuf_format(&key, "%s %s\n", files.items[i], digest.hex);
    }
    strbuf_format(&key, "\n%s", job->source);
    strings_free(&files);
    return strbuf_take(&key);
}

enum compile_result compile_through_cache(const struct cached_compiler *compiler,
                                          const struct compile_job *job, struct compiled *compiled)
{
    uint64_t stamp = 0, stamp_now = 0;
    char *key = key_of(compiler, job, &stamp);
    compiled->image =
        key ? code_cache_read(key, compiler->suffix, &compiled->size, &compiled->linked_names)
            : NULL;
    compiled->from_cache = compiled->image != NULL;
    enum compile_result result = COMPILE_OK;
    if (!compiled->from_cache) {
        result = compiler->run(job, key, compiled);
        /* An included file may have been saved meanwhile. */
        char *key_now = key_of(compiler, job, &stamp_now);
        if (compiled->image && key && text_equal(key, key_now) && stamp == stamp_now)
            code_cache_write(key, compiler->suffix, compiled->image, compiled->size,
                             &compiled->linked_names);
        free(key_now);
    }
    for (size_t i = 0; i < compiled->linked_names.count; i++)
        strings_add(&compiled->names, job->names->items[i]);
    free(key);
    return result;
}
