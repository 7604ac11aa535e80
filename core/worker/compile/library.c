/* A shared library from a variant's sources. Objects may come from the cache, but the link is
 * always made anew, so that it takes the libraries that are there now. */
#include "worker/compile/build.h"

#include "worker/compile/compilers.h"
#include "worker/compile/dependencies.h"
#include "worker/compile/float_mode.h"
#include "worker/compile/glue.h"
#include "worker/compile/linker.h"
#include "worker/compile/object_cache.h"

#include <stdlib.h>

static bool compile_unit(struct build_context *context, enum language language, char *text)
{
    const char *object = text ? compile_object(context, language, text, "") : NULL;
    free(text);
    if (object)
        strings_add(&context->objects, object);
    return object;
}

static bool compile_first_unit(struct build_context *context)
{
    const enum language language = context->variant->language;
    while (
        !compile_unit(context, language, (language == LANGUAGE_C ? c_unit : cpp_unit)(context))) {
        const bool may_clash = (context->causes & CAUSE_SYSTEM_HEADER) ||
                               context->standard_headers == HEADERS_BEFORE_SOURCE;
        if (!has_statements(context->variant) || !may_clash ||
            context->standard_headers == HEADERS_LEFT_OUT)
            return false;
        build_clear_error(context);
        memset(context->signatures, 0, context->variant->step_count * sizeof *context->signatures);
        context->standard_headers++;
    }
    return true;
}

static const char *compile_and_link(struct build_context *context)
{
    const struct variant_spec *variant = context->variant;
    bool fine = !uses_language(variant, LANGUAGE_FORTRAN) || fortran_compile(context);
    for (size_t i = variant->language != LANGUAGE_FORTRAN; fine && i < variant->sources.count;
         i++) {
        const enum language language = language_of(variant->sources.items[i]);
        struct strbuf unit = {0};
        if (language == LANGUAGE_FORTRAN)
            continue;
        unit_add_source(&unit, context, i);
        fine = compile_unit(context, language, strbuf_take(&unit));
    }
    if (fine && variant->language != LANGUAGE_FORTRAN)
        fine = compile_first_unit(context);
    return fine ? link_objects(context) : NULL;
}

/* Relocatable device code is slower, so it is made only for sources that need it. */
static const char *make_library(struct build_context *context)
{
    const char *library = compile_and_link(context);
    if (library || !(context->causes & CAUSE_NEEDS_RELOCATABLE_CODE))
        return library;
    build_clear_error(context);
    strings_free(&context->objects);
    memset(context->signatures, 0, context->variant->step_count * sizeof *context->signatures);
    context->is_relocatable = true;
    return compile_and_link(context);
}

/* nvcc takes further flags from its environment. */
static void add_nvcc_variable(struct strbuf *text, enum language language, const char *variable,
                              const char *option)
{
    const char *value = getenv(variable);
    if (language == LANGUAGE_CUDA && value && *value)
        strbuf_format(text, " %s%s", option, value);
}

static char *describe_toolchain(struct build_context *context)
{
    struct strbuf text = {0};
    for (enum language language = LANGUAGE_C; language <= LANGUAGE_FORTRAN; language++) {
        if (!uses_language(context->variant, language))
            continue;
        const char *identity = compiler_identity(context, language);
        if (!identity) {
            strbuf_free(&text);
            return NULL;
        }
        struct strings program = compiler_program(context, language);
        struct strings words = compiler_words(context, language);
        strbuf_separate(&text, "; ");
        strbuf_format(&text, "%s;", identity);
        add_nvcc_variable(&text, language, "NVCC_PREPEND_FLAGS", "");
        for (size_t i = program.count; i < words.count; i++)
            strbuf_format(&text, " %s", words.items[i]);
        add_nvcc_variable(&text, language, "NVCC_APPEND_FLAGS", "");
        add_nvcc_variable(&text, language, "NVCC_CCBIN", "-ccbin ");
        strings_free(&words);
        strings_free(&program);
    }
    for (size_t i = 0; i < context->variant->libraries.count; i++)
        strbuf_format(&text, "%s%s", i ? " " : "; with ", context->variant->libraries.items[i]);
    return strbuf_take(&text);
}

/* An installed compiler is known by its version. One of the user's own may change without that. */
static void note_own_compilers(struct build_context *context)
{
    const char *folder = arena_format(&context->arena, "%s/", context->variant->folder);
    for (enum language language = LANGUAGE_C; language <= LANGUAGE_FORTRAN; language++) {
        const char *path =
            uses_language(context->variant, language) ? compiler_path(context, language) : NULL;
        if (path && (!is_elf_file(path) || starts_with(path, folder)))
            build_note_read(context, path);
    }
}

static struct strings files_in_flags(struct build_context *context)
{
    const struct variant_spec *variant = context->variant;
    struct strings flags = own_flags(context), files = {0};
    for (size_t i = 1; i < variant->compiler.count; i++)
        add_named_files(context, variant->compiler.items[i], &files);
    for (size_t i = 0; i < flags.count; i++)
        add_named_files(context, flags.items[i], &files);
    /* The linker's trace has the libraries themselves. */
    for (size_t i = 0; i < variant->libraries.count; i++)
        if (*variant->libraries.items[i] == '-')
            add_named_files(context, variant->libraries.items[i], &files);
    strings_free(&flags);
    return files;
}

/* A flag may name a file to be read, such as a linker script, or one to be written, such as a map.
 * Those that the build leaves alone are of the first kind. */
static const char *make_and_note_library(struct build_context *context)
{
    struct strings files = files_in_flags(context);
    uint64_t *stamps = arena_take(&context->arena, files.count + 1, sizeof *stamps);
    for (size_t i = 0; i < files.count; i++)
        stamps[i] = file_stamp(files.items[i]);
    const char *library = make_library(context);
    for (size_t i = 0; i < files.count; i++)
        if (stamps[i] == file_stamp(files.items[i]))
            build_note_read(context, files.items[i]);
    note_own_compilers(context);
    strings_free(&files);
    return library;
}

bool build_library(struct build_context *context, struct build *build)
{
    build->is_library = true;
    if (!build_make_folder(context) || !(build->toolchain = describe_toolchain(context)))
        return false;
    /* First, so that a report that the flags ask for ends up being of the variant. */
    find_float_mode(context->bound, build);
    const char *library = make_and_note_library(context);
    if (!library)
        return false;
    return (build->code = read_file(library, SIZE_MAX / 2, &build->size)) ||
           build_fail(context, COMPILE_FAILED, "the compiler produced no library");
}
