/* An object's key comes from the compiler itself, anew for every build, so that nothing here has to
 * know how it finds its files or its options. The key has two parts:
 *
 *   - the commands that the compiler's driver would run, with the contents of the files that they
 *     name. Response files, environment variables and -march=native are all expanded there;
 *   - the preprocessed text.
 *
 * If either cannot be had, or something else may bear on the code, the object is not cached. */
#include "worker/compile/object_cache.h"

#include "util/files.h"
#include "util/memory.h"
#include "util/scan.h"
#include "util/strbuf.h"
#include "worker/compile/compilers.h"
#include "worker/compile/dependencies.h"
#include "worker/device/code_cache.h"
#include "worker/device/system_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define LARGEST_FILE (SIZE_MAX / 2)
#define MARK_SUFFIX ".seen"

struct unit {
    struct build_context *context;
    enum language language;
    const char *source, *object;
    const char *folder;     /* for its preprocessed texts */
    struct strings command; /* the compiler and its flags */
};

/* gcc takes HEADER.gch for HEADER even if that has been edited since, but only for the first header
 * that is included. clang checks its precompiled headers itself. */
static struct strings command_for(struct build_context *context, enum language language,
                                  const char *flags)
{
    struct strings command = compiler_words_after(
        context, language, compiler_is_gnu(context, language) ? "-include/dev/null" : NULL);
    add_line_tables(context, language, &command);
    add_words(&command, flags);
    return command;
}

/* nvcc leaves the preprocessed text of each of its passes in the unit's folder. */
static const char *run(const struct unit *unit, const char *mode, const char *output)
{
    struct strings words = {0};
    for (size_t i = 0; i < unit->command.count; i++)
        strings_add(&words, unit->command.items[i]);
    if (unit->language == LANGUAGE_CUDA) {
        add_words(&words, "--keep --keep-dir");
        strings_add(&words, unit->folder);
    }
    add_words(&words, mode);
    strings_add(&words, unit->source);
    strings_add(&words, "-o");
    strings_add(&words, output);
    return build_run(unit->context, &words, unit->context->variant->folder, "does not compile");
}

/* What -march=native may look at. A cache may be shared by unlike machines. */
static void add_processor(struct strbuf *key)
{
    static const char *const fields[] = {"vendor_id",  "cpu family", "model",   "flags",
                                         "cache size", "Features",   "CPU part"};
    FILE *info = fopen("/proc/cpuinfo", "re");
    char *line = NULL;
    size_t capacity = 0;
    while (info && getline(&line, &capacity, info) > 1)
        for (size_t i = 0; i < COUNT_OF(fields); i++)
            strbuf_add(key, starts_with(line, fields[i]) ? line : "");
    free(line);
    if (info)
        fclose(info);
}

/* These read or write files that neither part of the key shows. */
static bool has_hidden_files(const char *word)
{
    static const char *const options[] = {
        "-fprofile",        "-fauto-profile", "-fbranch-probabilities",
        "-fmemory-profile", "-fmodule",       "-include-pch",
        "-fplugin",         "-fpass-plugin",  "-load",
        "-prof-use",        "-gsplit-dwarf",  "-split-dwarf"};
    for (size_t i = 0; i < COUNT_OF(options); i++)
        if (starts_with(word, options[i]))
            return true;
    return false;
}

/* Adds a line of the driver's list, and collects the files that it names. */
static bool add_command(const struct unit *unit, const char *line, struct strbuf *key,
                        struct strings *files)
{
    struct build_context *context = unit->context;
    struct strings words = split_command(starts_with(line, "#$") ? line + 2 : line);
    bool is_known = true;
    for (size_t i = 0; i < words.count; i++) {
        const char *word = words.items[i];
        if (strstr(word, context->folder))
            continue;
        strbuf_format(key, "%s\n", word);
        is_known &= !has_hidden_files(word);
        add_named_files(context, word, files);
    }
    const char *program = words.count ? program_on_path(context, words.items[0]) : NULL;
    struct digest digest;
    if (program && digest_file(program, &digest)) {
        strbuf_format(key, "%s\n", digest.hex);
        is_known &= !is_script(program) || is_system_file(program);
    }
    strings_free(&words);
    return is_known;
}

/* A wrapper may do anything, unless it is the system's. Any file after the compiler's own name is
 * taken for a script, as in "python3 wrapper.py". */
static bool is_wrapped(const struct unit *unit)
{
    struct build_context *context = unit->context;
    struct strings words = compiler_program(context, unit->language);
    const char *program = compiler_path(context, unit->language);
    bool is_wrapped = !program || (!is_elf_file(program) && !is_system_file(program));
    for (size_t i = 1; i < words.count; i++) {
        const char *path = build_path(context, words.items[i]);
        is_wrapped |= is_file(path) && !is_elf_file(path);
    }
    strings_free(&words);
    return is_wrapped;
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* The first part of the key, or NULL. `files` gets those that the commands name. */
static const char *describe_commands(const struct unit *unit, struct strings *files)
{
    struct build_context *context = unit->context;
    const bool is_cuda = unit->language == LANGUAGE_CUDA;
    const char *list =
        is_wrapped(unit) ? NULL : run(unit, is_cuda ? "--dryrun -c" : "-### -c", unit->object);
    if (!list || !strstr(list, basename(unit->source)))
        return NULL;
    struct strbuf key = {0};
    strbuf_format(&key, "%s\n", compiler_identity(context, unit->language));
    /* nvcc does not expand its host compiler's flags. */
    if (!is_cuda || strstr(list, "native"))
        add_processor(&key);
    struct strings lines = strings_split(list, "\n");
    /* With --threads, nvcc lists its commands in any order. */
    qsort((void *)lines.items, lines.count, sizeof *lines.items, by_text);
    bool is_known = true;
    for (size_t i = 0; i < lines.count; i++)
        is_known &= add_command(unit, lines.items[i], &key, files);
    strings_free(&lines);
    for (size_t i = 0; i < files->count; i++) {
        struct digest digest = {0};
        if (is_system_file(files->items[i]))
            continue;
        is_known &= !is_script(files->items[i]) && digest_file(files->items[i], &digest);
        strbuf_format(&key, "%s\n", digest.hex);
    }
    const char *text = arena_adopt(&context->arena, strbuf_take(&key));
    return is_known ? text : NULL;
}

/* The file in a line marker, such as # 1 "a.h" 1, to be freed; or NULL for another line. `flags`
 * gets what follows the name. */
static char *marked_file(const char *line, const char **flags)
{
    if (!starts_with(line, "# ") || !is_one_of(line[2], DIGITS) || !strchr(line, '"'))
        return NULL;
    char *file = copy_text(line), *to = file;
    const char *at = strchr(line, '"') + 1;
    while (*at && *at != '"') {
        if (*at == '\\' && strspn(at + 1, DIGITS) >= 3) {
            *to++ = (char)(64 * (at[1] - '0') + 8 * (at[2] - '0') + at[3] - '0');
            at += 4;
        } else {
            at += *at == '\\' && at[1];
            *to++ = *at++;
        }
    }
    *to = '\0';
    *flags = *at ? at + 1 : at;
    return file;
}

/* Notes the files that a preprocessed text includes, and adds it to `hashes`. Markers of the unit
 * and of the experiment file are left out, since those move; but statements on a CPU are diagnosed
 * by their lines in that file. False if the text does not show all that is compiled. */
static bool read_text(const struct unit *unit, char *text, uint64_t hashes[2])
{
    struct build_context *context = unit->context;
    const bool has_assembler_files = note_assembler_files(context, text, &unit->command);
    const bool needs_lines = has_statements(context->variant) && !context->variant->is_gpu;
    bool has_markers = false;
    for (const char *line = NULL; (line = strsep(&text, "\n"));) {
        const char *flags = NULL;
        char *file = marked_file(line, &flags);
        if (file && starts_with(flags, " 1"))
            build_note_read(context, file);
        has_markers |= text_equal(file, unit->source);
        const bool moves = text_equal(file, unit->source) ||
                           (!needs_lines && text_equal(file, context->variant->place.file));
        for (size_t i = 0; i < 2 && !moves; i++)
            hashes[i] = hash_bytes(hashes[i], line, strlen(line) + 1);
        free(file);
    }
    return has_markers && !has_assembler_files;
}

/* The second part of the key, or NULL. */
static const char *describe_texts(const struct unit *unit)
{
    struct strings paths = files_matching(unit->folder, "*.ii");
    uint64_t hashes[2] = {1, 2};
    bool is_known = paths.count > 0;
    for (size_t i = 0; i < paths.count; i++) {
        size_t size = 0;
        char *text = read_file(paths.items[i], LARGEST_FILE, &size);
        const bool has_nul = text && strlen(text) < size;
        is_known &= text && read_text(unit, text, hashes) && !has_nul;
        free(text);
    }
    strings_free(&paths);
    return is_known ? arena_format(&unit->context->arena, "%llx %llx",
                                   (unsigned long long)hashes[0], (unsigned long long)hashes[1])
                    : NULL;
}

/* nvcc -E would give only the device's pass. With -M it preprocesses for all of them. */
static bool preprocess(const struct unit *unit)
{
    const bool is_cuda = unit->language == LANGUAGE_CUDA;
    return run(
        unit, is_cuda ? "-M" : "-E",
        arena_format(&unit->context->arena, "%s/unit.%s", unit->folder, is_cuda ? "d" : "ii"));
}

static uint64_t stamp_of_all(const struct strings *files)
{
    uint64_t stamp = 0;
    for (size_t i = 0; i < files->count; i++)
        stamp += file_stamp(files->items[i]);
    return stamp;
}

/* An entry with a note is of a failure, and the note is its message. */
static bool take_from_cache(const struct unit *unit, const char *key)
{
    struct strings notes = {0};
    size_t size = 0;
    char *code = code_cache_read(key, ".o", &size, &notes);
    const bool is_taken = notes.count || (code && write_new_file(unit->object, code, size));
    if (notes.count)
        build_fail(unit->context, COMPILE_FAILED, "%s", notes.items[0]);
    free(code);
    strings_free(&notes);
    return is_taken;
}

static void put_in_cache(const struct unit *unit, const char *key, const char *failure)
{
    size_t size = 0;
    char *code = failure ? copy_text("") : read_file(unit->object, LARGEST_FILE, &size);
    if (code)
        code_cache_write(key, ".o", code, size,
                         &(struct strings){(char **)&failure, failure != NULL});
    free(code);
}

/* Preprocessing for nvcc takes a sixth as long as compiling, and cannot lead to a hit if these
 * sources have never been compiled so. An empty entry under this key says that they have. */
static const char *key_of_mark(const struct unit *unit, const char *commands)
{
    struct build_context *context = unit->context;
    const struct variant_spec *variant = context->variant;
    struct strbuf key = {0};
    strbuf_add(&key, commands);
    for (size_t i = 0; i < variant->macros.count; i++)
        strbuf_format(&key, "%s\n", context->bound->macro_values[i]);
    for (size_t i = 0; i < variant->sources.count; i++) {
        struct digest digest = {0};
        digest_file(build_path(context, variant->sources.items[i]), &digest);
        strbuf_add(&key, digest.hex);
    }
    return arena_adopt(&context->arena, strbuf_take(&key));
}

static bool is_marked(const char *mark)
{
    struct strings notes = {0};
    char *entry = code_cache_read(mark, MARK_SUFFIX, &(size_t){0}, &notes);
    const bool is_there = entry;
    free(entry);
    strings_free(&notes);
    return is_there;
}

static bool compile_unit(const struct unit *unit, struct strings *named)
{
    struct build_context *context = unit->context;
    const bool is_cuda = unit->language == LANGUAGE_CUDA;
    const char *commands = describe_commands(unit, named);
    const char *mark = is_cuda && commands ? key_of_mark(unit, commands) : NULL;
    const char *texts = NULL;
    if (!is_cuda || (mark && is_marked(mark))) {
        const bool is_preprocessed = preprocess(unit);
        if (!keeps_macros(context))
            return false;
        texts = is_preprocessed ? describe_texts(unit) : NULL;
    }
    build_clear_error(context);
    if (commands && texts && take_from_cache(unit, arena_pair(&context->arena, commands, texts)))
        return context->result == COMPILE_OK;

    /* The texts that nvcc leaves are those that it has compiled, whatever is saved meanwhile. */
    const struct strings *included = is_cuda ? &(struct strings){0} : &context->read_files.names;
    const uint64_t stamp = stamp_of_all(included) + stamp_of_all(named);
    const bool is_compiled = run(unit, "-c", unit->object);
    texts = is_cuda ? describe_texts(unit) : texts;
    /* One failure is kept, since it leads to a second compilation that succeeds. */
    if (!keeps_macros(context) ||
        (!is_compiled && !(context->causes & CAUSE_NEEDS_RELOCATABLE_CODE)))
        return false;
    const char *failure = is_compiled ? NULL : arena_copy(&context->arena, context->message);
    /* Meanwhile a file may have been saved or have appeared; or a flag may ask for a report, which
     * a hit would not write. */
    if (commands && texts &&
        (is_cuda || (preprocess(unit) && text_equal(texts, describe_texts(unit)))) &&
        text_equal(commands, describe_commands(unit, named)) &&
        stamp == stamp_of_all(included) + stamp_of_all(named)) {
        put_in_cache(unit, arena_pair(&context->arena, commands, texts), failure);
        if (mark)
            code_cache_write(mark, MARK_SUFFIX, "", 0, &(struct strings){0});
    }
    build_clear_error(context);
    return !failure || build_fail(context, COMPILE_FAILED, "%s", failure);
}

const char *compile_object(struct build_context *context, enum language language, const char *text,
                           const char *flags)
{
    static const char *const suffixes[] = {
        [LANGUAGE_C] = ".c", [LANGUAGE_CPP] = ".cpp", [LANGUAGE_CUDA] = ".cu"};
    struct unit unit = {.context = context, .language = language};
    if (!(unit.source = build_write(context, suffixes[language], text)))
        return NULL;
    unit.object = arena_format(&context->arena, "%s.o", unit.source);
    unit.folder = build_new_name(context, "");
    if (mkdir(unit.folder, 0700) != 0) {
        build_fail(context, COMPILE_FAILED, "cannot make %s: %s", unit.folder, strerror(errno));
        return NULL;
    }
    unit.command = command_for(context, language, flags);
    struct strings named = {0};
    const bool fine = compile_unit(&unit, &named);
    strings_free(&named);
    strings_free(&unit.command);
    remove_folder(unit.folder);
    return fine ? unit.object : NULL;
}
