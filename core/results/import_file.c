/* From another tool's file, as it lies on the disk, to JSON. */
#include "results/importer.h"

#include "ini/encoding.h"
#include "util/files.h"
#include "util/memory.h"
#include "util/program.h"

#include <errno.h>
#include <string.h>
#include <sys/resource.h>

enum {
    LARGEST_FILE = 1 << 30
};

#define TOO_LARGE "it is larger than the limit of 1 GiB"

/* The program that has compressed these bytes; or NULL. */
static const char *compressor_of(const char *bytes)
{
    static const char *const marks[][2] = {{"\x1f\x8b", "gzip"},
                                           {"BZh", "bzip2"},
                                           {"\xfd"
                                            "7zXZ",
                                            "xz"},
                                           {"\x28\xb5\x2f\xfd", "zstd"}};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (starts_with(bytes, marks[i][0]))
            return marks[i][1];
    return NULL;
}

static char *decompress(const struct importer *importer, const char *compressor, size_t *size)
{
    struct strings words = {0};
    strings_add(&words, compressor);
    strings_add(&words, "-dc");
    strings_add(&words, "--");
    strings_add(&words, importer->request->file);
    struct program program =
        program_start(&words, (struct program_options){.errors = ERRORS_SHOWN});
    strings_free(&words);
    if (!program.start_error)
        prlimit(program.pid, RLIMIT_FSIZE, &(struct rlimit){LARGEST_FILE, LARGEST_FILE}, NULL);
    const bool fine = program_finish(&program);
    *size = strlen(program.output);
    if (fine)
        return program.output;
    if (program.start_error)
        importer_refuse(importer, "it is compressed, and %s cannot be run: %s", compressor,
                        strerror(program.start_error));
    else if (*size >= LARGEST_FILE)
        importer_refuse(importer, "uncompressed, " TOO_LARGE);
    else
        importer_refuse(importer, "%s cannot decompress it", compressor);
    free(program.output);
    return NULL;
}

static char *read_text(const struct importer *importer)
{
    const char *path = importer->request->file;
    size_t size = 0;
    char *bytes = read_file(path, LARGEST_FILE, &size);
    if (!bytes || starts_with(bytes, "PK\3\4")) {
        importer_refuse(importer, "%s",
                        bytes            ? "it is a compressed archive; unzip it first"
                        : errno == EFBIG ? TOO_LARGE
                                         : strerror(errno));
        free(bytes);
        return NULL;
    }
    const char *compressor = compressor_of(bytes);
    if (compressor) {
        free(bytes);
        bytes = decompress(importer, compressor, &size);
    }
    struct diagnostics diagnostics = {0};
    char *text = bytes ? decode_file(bytes, size, path, &diagnostics) : NULL;
    diagnostics_report(&diagnostics);
    free(bytes);
    return text;
}

/* These tools write NaN and infinities, which JSON lacks. Each becomes an empty text. */
static void blank_non_numbers(char *text)
{
    static const char *const words[] = {"NaN", "nan", "Infinity", "inf"};
    for (bool is_quoted = false; *text; text++) {
        is_quoted ^= *text == '"';
        if (is_quoted) {
            text += *text == '\\' && text[1];
            continue;
        }
        const size_t sign = *text == '-';
        for (size_t i = 0; i < COUNT_OF(words); i++) {
            if (text[sign] == *words[i] && starts_with(text + sign, words[i])) {
                memset(text, ' ', sign + strlen(words[i]));
                *text++ = '"';
                *text = '"';
                break;
            }
        }
    }
}

json_t *importer_read_file(const struct importer *importer)
{
    char *text = read_text(importer);
    if (!text)
        return NULL;
    blank_non_numbers(text);
    json_error_t error;
    json_t *root = json_loads(text, 0, &error);
    free(text);
    if (!root)
        complain("%s:%d: this is not JSON: %s", importer->request->file, error.line, error.text);
    return root;
}
