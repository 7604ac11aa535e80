#include "plan/spec_files.h"

#include "ini/encoding.h"
#include "plan/values.h"
#include "util/memory.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

static void add_path(struct strings *paths, const char *folder, const char *name)
{
    *APPEND(paths->items, paths->count) = path_from(folder, name);
}

static struct strings source_paths(const struct variant_spec *variant, const char *folder)
{
    struct strings paths = {0};
    for (size_t i = 0; i < variant->sources.count; i++)
        add_path(&paths, folder, variant->sources.items[i]);
    for (size_t i = 0; i < variant->headers.count; i++)
        if (!is_on_include_path(variant->headers.items[i]))
            add_path(&paths, folder, variant->headers.items[i]);
    return paths;
}

static struct strings library_paths(const struct variant_spec *variant, const char *folder)
{
    struct strings paths = {0};
    for (size_t i = 0; i < variant->libraries.count; i++)
        if (is_library_path(variant->libraries.items[i]))
            add_path(&paths, folder, variant->libraries.items[i]);
    return paths;
}

/* Of a command, the words that name files there. An absolute one is likelier the interpreter. */
static struct strings data_paths(const struct workload_spec *spec, const char *folder)
{
    struct strings paths =
        spec->host_code ? source_paths(spec->host_code, folder) : (struct strings){0};
    if (spec->problem)
        add_path(&paths, folder, spec->problem->value);
    for (size_t i = 0; i < spec->buffers.count; i++) {
        const struct buffer_spec *buffer = &spec->buffers.items[i];
        if (buffer->file)
            add_path(&paths, folder, buffer->file);
        if (buffer->expect)
            add_path(&paths, folder, buffer->expect->value);
    }
    for (size_t i = 0; i < spec->command.count; i++) {
        const char *word = spec->command.items[i];
        char *path = path_from(folder, word);
        if (is_file(path) && (i > 0 || *word != '/'))
            strings_add(&paths, path);
        free(path);
    }
    return paths;
}

/* Frees the paths. */
static bool all_exist(struct strings paths)
{
    bool all = paths.count > 0;
    for (size_t i = 0; i < paths.count; i++)
        all &= is_file(paths.items[i]);
    strings_free(&paths);
    return all;
}

/* `folder` as seen from `base`, without links if it exists. */
static const char *resolved(struct arena *arena, const char *base, const char *folder)
{
    char *path = path_from(base, folder);
    char *real = realpath(path, NULL);
    const char *kept = arena_copy(arena, real ? real : path);
    free(real);
    free(path);
    return kept;
}

/* The rest of `path`, if it lies in `folder`; else NULL. */
static const char *within(const char *path, const char *folder)
{
    const char *rest = starts_with(path, folder) ? path + strlen(folder) : NULL;
    return rest && (!*rest || *rest == '/') ? rest + (*rest == '/') : NULL;
}

/* The rest of `path` in the innermost of the two builds that holds it; else NULL. */
static const char *within_builds(const char *path, const struct live_folders *live)
{
    const char *in_old = within(path, live->old), *in_new = within(path, live->new);
    return in_new && (!in_old || in_new > in_old) ? in_new : in_old;
}

char *path_in_build(const struct plan_request *request, const char *build)
{
    struct arena arena = {0};
    const char *folder = resolved(&arena, arena_adopt(&arena, folder_of(request->path)), ".");
    const char *rest = within_builds(folder, request->live);
    char *path = format_text("%s/%s%s%s", build, rest ? rest : "", rest && *rest ? "/" : "",
                             basename(request->path));
    arena_free(&arena);
    return path;
}

/* A section's folder, and the places that answer to it in the two builds. */
struct whereabouts {
    const char *own, *in_old, *in_this;
    bool is_in_new;
};

static struct whereabouts locate(struct arena *arena, const struct plan_request *request,
                                 const char *typed)
{
    const char *base = arena_adopt(arena, folder_of(request->path));
    struct whereabouts where = {.own = resolved(arena, base, typed)};
    const struct live_folders *live = request->live;
    if (!live)
        return where;
    const char *rest = within_builds(where.own, live);
    where.is_in_new = rest && rest != within(where.own, live->old);
    rest = rest ? rest : typed;
    where.in_old = resolved(arena, live->old, rest);
    where.in_this = resolved(arena, live->is_new ? live->new : live->old, rest);
    return where;
}

/* What says which answer is right must not come from the build that is being judged. */
static const char *trusted_folder(struct whereabouts where, bool old_has_files, bool own_has_files,
                                  struct place place, struct diagnostics *diagnostics)
{
    if (!where.in_old)
        return where.own;
    if (where.is_in_new && !old_has_files && own_has_files)
        diagnose(diagnostics, place, NULL,
                 "the reference and the data are never taken from NEW, and %s lacks them",
                 where.in_old);
    return old_has_files || where.is_in_new ? where.in_old : where.own;
}

static void check_folder(const char *folder, struct place place, struct diagnostics *diagnostics)
{
    if (!is_plain_text(folder) || strpbrk(folder, "\t\"\\"))
        diagnose(diagnostics, place, "folder",
                 "%.500s has a quote, a backslash or a control character in it, or is not UTF-8",
                 folder);
}

void settle_folders(struct workload_spec *spec, const struct plan_request *request,
                    struct diagnostics *diagnostics)
{
    struct arena *arena = &spec->arena;
    struct whereabouts where = locate(arena, request, spec->folder);
    spec->folder = trusted_folder(where, where.in_old && all_exist(data_paths(spec, where.in_old)),
                                  all_exist(data_paths(spec, where.own)), spec->place, diagnostics);
    check_folder(spec->folder, spec->place, diagnostics);
    if (spec->host_code)
        spec->host_code->folder = spec->folder;
    struct variant_spec *reference = spec->reference;
    if (reference) {
        where = locate(arena, request, reference->folder);
        reference->folder = trusted_folder(
            where, where.in_old && all_exist(source_paths(reference, where.in_old)),
            all_exist(source_paths(reference, where.own)), reference->place, diagnostics);
    }
    for (size_t i = 0; i < spec->variant_count; i++) {
        struct variant_spec *variant = &spec->variants[i];
        where = locate(arena, request, variant->folder);
        variant->folder = where.in_this ? where.in_this : where.own;
        check_folder(variant->folder, variant->place, diagnostics);
    }
}

/* Frees the paths. */
static void check_readable(struct strings paths, const struct entry *entry,
                           struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < paths.count; i++) {
        const char *path = paths.items[i];
        const char *why = access(path, R_OK) != 0   ? strerror(errno)
                          : !is_file(path)          ? "it is not an ordinary file"
                          : strpbrk(path, "\t\"\\") ? "an #include cannot name it"
                                                    : NULL;
        if (why)
            diagnose(diagnostics, entry->place, entry->key, "cannot use %.500s: %s", path, why);
    }
    strings_free(&paths);
}

static void check_variant_files(const struct variant_spec *variant, struct diagnostics *diagnostics)
{
    check_readable(source_paths(variant, variant->folder), variant->file_entry, diagnostics);
    check_readable(library_paths(variant, variant->folder), variant->libraries_entry, diagnostics);
}

static bool is_in_build(const struct variant_spec *variant, const struct live_folders *live)
{
    struct strings paths = source_paths(variant, variant->folder);
    const char *build = live->is_new ? live->new : live->old;
    const bool is_within = paths.count ? within(paths.items[0], build) && is_file(paths.items[0])
                                       : within(variant->folder, build) != NULL;
    strings_free(&paths);
    return is_within;
}

void check_spec_files(struct plugin_info *tables, const struct plan_request *request,
                      struct diagnostics *diagnostics)
{
    for (size_t i = 0; i < tables->variant_count; i++) {
        struct variant_info *variant = &tables->variants[i];
        variant->is_absent |=
            variant->spec && request->live && !is_in_build(variant->spec, request->live);
        if (variant->spec && !variant->is_absent)
            check_variant_files(variant->spec, diagnostics);
    }
    if (tables->spec->problem)
        check_readable(data_paths(tables->spec, tables->spec->folder), tables->spec->problem,
                       diagnostics);
    if (tables->spec->reference)
        check_variant_files(tables->spec->reference, diagnostics);
    if (tables->spec->host_code)
        check_variant_files(tables->spec->host_code, diagnostics);
}

/* Frees `more`. */
static void add_all(struct strings *paths, struct strings more)
{
    for (size_t i = 0; i < more.count; i++)
        strings_add(paths, more.items[i]);
    strings_free(&more);
}

struct strings variant_files(const struct variant_spec *variant)
{
    struct strings paths = {0};
    if (variant) {
        paths = source_paths(variant, variant->folder);
        add_all(&paths, library_paths(variant, variant->folder));
    }
    return paths;
}

struct strings workload_files(const struct workload_spec *spec)
{
    struct strings paths = data_paths(spec, spec->folder);
    add_all(&paths, variant_files(spec->reference));
    add_all(&paths, variant_files(spec->host_code));
    return paths;
}

void add_spec_inputs(struct plan *plan, const struct experiment *experiment)
{
    const struct plugin_info *tables = experiment->plugin;
    if (!tables->spec)
        return;
    struct strings paths = workload_files(tables->spec);
    for (size_t i = 0; i < experiment->variant_count; i++)
        add_all(&paths, variant_files(tables->variants[experiment->variants[i]].spec));
    const struct value_reader reader = {
        .plan = plan, .plugin = tables, .place = tables->spec->place};
    for (size_t i = 0; i < paths.count; i++)
        if (is_file(paths.items[i]))
            add_input(&reader, NULL, paths.items[i]);
    strings_free(&paths);
}
