#include "worker/compile/fortran_sources.h"

#include "util/files.h"
#include "util/scan.h"
#include "util/strbuf.h"
#include "worker/compile/compilers.h"
#include "worker/compile/dependencies.h"
#include "worker/device/included_files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct source {
    const char *path, *object;
};

const char *fortran_run(struct build_context *context, const char *source, const char *flags,
                        const char *output)
{
    const struct definitions *macros = &context->variant->macros;
    struct strings words = compiler_words(context, LANGUAGE_FORTRAN);
    /* ifx would keep to line tables, whatever follows. */
    if (!strstr(flags, " -g "))
        add_line_tables(context, LANGUAGE_FORTRAN, &words);
    add_words(&words, macros->count ? "-cpp" : "");
    for (size_t i = 0; i < macros->count; i++)
        strings_format(&words, "-D%s=%s", macros->items[i].name, context->bound->macro_values[i]);
    add_words(&words, flags);
    strings_add(&words, source);
    if (output) {
        strings_add(&words, "-o");
        strings_add(&words, output);
    }
    return build_run(context, &words, context->folder, "does not compile");
}

static bool make_modules(struct build_context *context, struct source source)
{
    return fortran_run(context, source.path, "-fsyntax-only", NULL);
}

/* Preprocessed text without its line markers, blanks and continuation marks. */
static const char *without_layout(struct build_context *context, const char *text)
{
    char *bare = arena_copy(&context->arena, text), *to = bare;
    for (const char *at = text; *at; at++) {
        if (starts_with(at, "\n#"))
            at += strcspn(at + 1, "\n");
        else if (!is_one_of(*at, BLANKS "&\n"))
            *to++ = *at;
    }
    *to = '\0';
    return bare;
}

/* Whether the three marks in the text have the same between them. */
static bool repeats_itself(const char *text, const char *mark)
{
    const char *first = strstr(text, mark);
    const char *second = first ? strstr(first + 1, mark) : NULL;
    const char *third = second ? strstr(second + 1, mark) : NULL;
    return !third ||
           (second - first == third - second && memcmp(first, second, third - second) == 0);
}

/* Not every compiler warns of a redefinition, and none does after an #undef. So each macro is
 * expanded after the source, beside a second macro with the value that it was given. */
static bool leaves_macros_alone(struct build_context *context, const char *source)
{
    const struct definitions *macros = &context->variant->macros;
    struct strbuf text = {0};
    strbuf_format(&text, "#include \"%s\"\n", source);
    for (size_t i = 0; i < macros->count; i++) {
        const char *name = macros->items[i].name;
        const char *mark = arena_format(&context->arena, "      perflab_%zu_=\n", i);
        strbuf_format(&text, "#define perflab_given_%zu %s\n", i, context->bound->macro_values[i]);
        strbuf_format(&text, "#ifdef %s\n%s      %s\n%s      perflab_given_%zu\n%s#endif\n", name,
                      mark, name, mark, i, mark);
    }
    const char *includer = build_write(context, strrchr(source, '.'), strbuf_text(&text));
    strbuf_free(&text);
    const char *expanded = includer ? fortran_run(context, includer, "-E", NULL) : NULL;
    expanded = expanded ? without_layout(context, expanded) : NULL;
    for (size_t i = 0; expanded && i < macros->count; i++)
        if (!repeats_itself(expanded, arena_format(&context->arena, "perflab_%zu_=", i)))
            return refuse_redefinition(context, macros->items[i].name);
    return true;
}

static bool make_object(struct build_context *context, struct source source)
{
    const char *output = fortran_run(context, source.path, "-c", source.object);
    return keeps_macros(context) && output &&
           (!context->variant->macros.count || leaves_macros_alone(context, source.path));
}

/* A source fails until the modules that it uses are made, so it is tried again while others
 * succeed. The sources are left in the order in which they succeeded. */
static bool make_each(struct build_context *context, struct source *sources, size_t count,
                      bool (*make)(struct build_context *, struct source))
{
    size_t done = 0;
    const char *complaint = NULL;
    for (size_t before = SIZE_MAX; done != before && done < count;) {
        before = done;
        complaint = NULL;
        for (size_t i = done; i < count; i++) {
            const struct source source = sources[i];
            if (make(context, source)) {
                memmove(&sources[done + 1], &sources[done], (i - done) * sizeof source);
                sources[done++] = source;
            } else if (!complaint || strstr(complaint, "module file")) {
                complaint = arena_copy(&context->arena, context->message);
            }
        }
    }
    build_clear_error(context);
    return !complaint || build_fail(context, COMPILE_FAILED, "%s", complaint);
}

/* Of the .mod and .smod files that have been made. */
static uint64_t hash_modules(const struct build_context *context)
{
    struct strings modules = files_matching(context->folder, "*mod");
    uint64_t hash = 0;
    for (size_t i = 0; i < modules.count; i++) {
        struct digest digest = {0};
        digest_file(modules.items[i], &digest);
        hash = hash_bytes(hash, &digest, sizeof digest);
    }
    strings_free(&modules);
    return hash;
}

/* A source that comes before one of its modules may find an old .mod file, beside the sources or
 * along -I. The compiler prefers those in the build's folder, so all the sources are compiled
 * again until the modules there stay the same. Each pass settles at least one more source. */
static bool make_until_settled(struct build_context *context, struct source *sources, size_t count)
{
    make_each(context, sources, count, make_modules);
    for (size_t pass = 1;; pass++) {
        const uint64_t before = hash_modules(context);
        const bool fine = make_each(context, sources, count, make_object);
        if (pass > count || before == hash_modules(context))
            return fine;
    }
}

/* For a source that is not preprocessed. -M needs the preprocessor, which would misread the start
 * of a C comment, so that gets only an INCLUDE line. The name there must fit the fixed form. */
static bool list_through_include(struct build_context *context, const char *source,
                                 const char *flags)
{
    const char *link = build_new_name(context, ".inc");
    const char *text = arena_format(&context->arena, "      include '%s'\n", basename(link));
    const char *includer = build_write(context, strrchr(source, '.'), text);
    if (!includer || symlink(source, link) != 0)
        return false;
    /* The source's own folder is searched before those of the flags. */
    const char *folder =
        arena_format(&context->arena, "-I%.*s/", (int)(strrchr(source, '/') - source), source);
    struct strings words = compiler_words_after(context, LANGUAGE_FORTRAN, folder);
    strings_add(&words, "-cpp");
    add_words(&words, flags);
    strings_add(&words, includer);
    return build_run(context, &words, context->folder, "does not compile");
}

/* gfortran lists includes and modules. For another compiler, the includes are searched for. */
static void note_files_of(struct build_context *context, const char *source)
{
    const char *rules = build_new_name(context, ".d");
    const char *flags =
        arena_format(&context->arena, "-fsyntax-only -w -M -MF %s", basename(rules));
    if ((fortran_run(context, source, flags, NULL) ||
         list_through_include(context, source, flags)) &&
        note_prerequisites(context, rules))
        return;
    struct strings options = own_flags(context), files = {0};
    included_files(arena_format(&context->arena, "include \"%s\"", source), context->folder,
                   &options, &files);
    for (size_t i = 0; i < files.count; i++)
        build_note_read(context, files.items[i]);
    strings_free(&files);
    strings_free(&options);
}

bool fortran_compile_sources(struct build_context *context, const struct strings *paths)
{
    struct source *sources = arena_take(&context->arena, paths->count, sizeof *sources);
    for (size_t i = 0; i < paths->count; i++)
        sources[i] = (struct source){paths->items[i], build_new_name(context, ".o")};
    if (!make_until_settled(context, sources, paths->count))
        return false;
    for (size_t i = 0; i < paths->count; i++) {
        strings_add(&context->objects, sources[i].object);
        note_files_of(context, sources[i].path);
    }
    build_clear_error(context);
    return true;
}
