#include "worker/compile/fortran_sources.h"

#include "util/files.h"
#include "util/memory.h"
#include "worker/compile/compilers.h"
#include "worker/compile/dependencies.h"
#include "worker/device/included_files.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct source {
    const char *path, *object;
};

const char *fortran_run(struct workshop *workshop, const char *source, const char *flags,
                        const char *output)
{
    const struct definitions *macros = &workshop->variant->macros;
    struct names words = compiler_words(workshop, LANGUAGE_FORTRAN);
    add_words(&words, macros->count ? "-cpp" : "");
    for (size_t i = 0; i < macros->count; i++)
        *APPEND(words.items, words.count) =
            format_text("-D%s=%s", macros->items[i].name, workshop->bound->macro_values[i]);
    add_words(&words, flags);
    names_add(&words, source);
    if (output) {
        names_add(&words, "-o");
        names_add(&words, output);
    }
    return workshop_run(workshop, &words, workshop->folder, "does not compile");
}

static bool make_modules(struct workshop *workshop, struct source source)
{
    return fortran_run(workshop, source.path, "-fsyntax-only", NULL);
}

static bool make_object(struct workshop *workshop, struct source source)
{
    const struct definitions *macros = &workshop->variant->macros;
    const char *output = fortran_run(workshop, source.path, "-c", source.object);
    if (!keeps_macros(workshop) || !output)
        return false;
    const char *defined = macros->count ? fortran_run(workshop, source.path, "-E -dM", NULL) : NULL;
    for (size_t i = 0; defined && i < macros->count; i++) {
        const char *start = arena_format(&workshop->arena, "#define %s ", macros->items[i].name);
        const char *line = strstr(defined, start);
        if (line &&
            !starts_with(line + strlen(start),
                         arena_format(&workshop->arena, "%s\n", workshop->bound->macro_values[i])))
            return refuse_redefinition(workshop, macros->items[i].name);
    }
    return true;
}

/* A source fails until the modules that it uses are made, so it is tried again while others
 * succeed. The sources are left in the order in which they succeeded. */
static bool make_each(struct workshop *workshop, struct source *sources, size_t count,
                      bool (*make)(struct workshop *, struct source))
{
    size_t done = 0;
    const char *complaint = NULL;
    for (size_t before = SIZE_MAX; done != before && done < count;) {
        before = done;
        complaint = NULL;
        for (size_t i = done; i < count; i++) {
            const struct source source = sources[i];
            if (make(workshop, source)) {
                memmove(&sources[done + 1], &sources[done], (i - done) * sizeof source);
                sources[done++] = source;
            } else if (!complaint || strstr(complaint, "open module file")) {
                complaint = arena_copy(&workshop->arena, workshop->message);
            }
        }
    }
    workshop_forgive(workshop);
    return !complaint || workshop_fail(workshop, COMPILE_FAILED, "%s", complaint);
}

/* Of the .mod and .smod files that have been made. */
static uint64_t hash_modules(const struct workshop *workshop)
{
    struct names modules = files_matching(workshop->folder, "*mod");
    uint64_t hash = 0;
    for (size_t i = 0; i < modules.count; i++) {
        struct digest digest = {0};
        digest_file(modules.items[i], &digest);
        hash = hash_bytes(hash, &digest, sizeof digest);
    }
    names_free(&modules);
    return hash;
}

/* A source that comes before one of its modules may find an old .mod file, beside the sources or
 * along -I. The compiler prefers those in the workshop's folder, so all the sources are compiled
 * again until the modules there stay the same. Each pass settles at least one more source. */
static bool make_until_settled(struct workshop *workshop, struct source *sources, size_t count)
{
    make_each(workshop, sources, count, make_modules);
    for (size_t pass = 1;; pass++) {
        const uint64_t before = hash_modules(workshop);
        const bool fine = make_each(workshop, sources, count, make_object);
        if (pass > count || before == hash_modules(workshop))
            return fine;
    }
}

/* For a source that is not preprocessed. -M needs the preprocessor, which would misread the start
 * of a C comment, so that gets only an INCLUDE line. The name there must fit the fixed form. */
static bool list_through_include(struct workshop *workshop, const char *source, const char *flags)
{
    const char *link = workshop_name(workshop, ".inc");
    const char *text = arena_format(&workshop->arena, "      include '%s'\n", basename(link));
    const char *includer = workshop_write(workshop, strrchr(source, '.'), text);
    if (!includer || symlink(source, link) != 0)
        return false;
    /* The source's own folder is searched before those of the flags. */
    const char *folder =
        arena_format(&workshop->arena, "-I%.*s/", (int)(strrchr(source, '/') - source), source);
    struct names words = compiler_words_after(workshop, LANGUAGE_FORTRAN, folder);
    names_add(&words, "-cpp");
    add_words(&words, flags);
    names_add(&words, includer);
    return workshop_run(workshop, &words, workshop->folder, "does not compile");
}

/* gfortran lists includes and modules. For another compiler, the includes are searched for. */
static void note_files_of(struct workshop *workshop, const char *source)
{
    const char *rules = workshop_name(workshop, ".d");
    const char *flags =
        arena_format(&workshop->arena, "-fsyntax-only -w -M -MF %s", basename(rules));
    if ((fortran_run(workshop, source, flags, NULL) ||
         list_through_include(workshop, source, flags)) &&
        note_prerequisites(workshop, rules))
        return;
    struct names options = own_flags(workshop), files = {0};
    included_files(arena_format(&workshop->arena, "include \"%s\"", source), workshop->folder,
                   &options, &files);
    for (size_t i = 0; i < files.count; i++)
        workshop_note_read(workshop, files.items[i]);
    names_free(&files);
    names_free(&options);
}

bool fortran_compile_sources(struct workshop *workshop, const struct names *paths)
{
    struct source *sources = arena_take(&workshop->arena, paths->count, sizeof *sources);
    for (size_t i = 0; i < paths->count; i++)
        sources[i] = (struct source){paths->items[i], workshop_name(workshop, ".o")};
    if (!make_until_settled(workshop, sources, paths->count))
        return false;
    for (size_t i = 0; i < paths->count; i++) {
        names_add(&workshop->objects, sources[i].object);
        note_files_of(workshop, sources[i].path);
    }
    workshop_forgive(workshop);
    return true;
}
