/* Each compiler is named once, and each flag as few times as is true: for all compilers, for one,
 * or for some of its variants. */
#include "present/methods_software.h"

#include "present/methods_toolchain.h"
#include "query/captions.h"
#include "util/scan.h"

#include <fnmatch.h>
#include <string.h>

enum {
    MOST_NAMED_VARIANTS = 3,
    MOST_FLAG_SETS = 6 /* of one compiler */
};

/* One variant under one compiler, on all its workloads. */
struct build {
    const char *variant;
    struct toolchain toolchain; /* with the flags that it has on every workload */
    bool has_other_flags;
};

struct software {
    struct build *builds;
    size_t build_count;
    struct strings compilers, libraries;
    struct arena arena;
};

/* Drops the flags that `other` lacks, and tells whether the two differed. */
static bool keep_common(struct strings *flags, const struct strings *other)
{
    const size_t before = flags->count;
    flags->count = 0;
    for (size_t i = 0; i < before; i++)
        if (strings_find(other, flags->items[i]) >= 0)
            flags->items[flags->count++] = flags->items[i];
    return flags->count < before || flags->count < other->count;
}

static void add_build(struct software *software, const char *variant, struct toolchain toolchain)
{
    add_once(&software->compilers, toolchain.compiler);
    for (size_t i = 0; i < software->build_count; i++) {
        struct build *build = &software->builds[i];
        if (text_equal(build->variant, variant) &&
            text_equal(build->toolchain.compiler, toolchain.compiler)) {
            build->has_other_flags |= keep_common(&build->toolchain.flags, &toolchain.flags);
            return;
        }
    }
    *ARENA_APPEND(&software->arena, software->builds, software->build_count) =
        (struct build){variant, toolchain, false};
}

/* A variant from an INI file has an entry of its own. One from a plugin has the plugin's. */
static void note_variant(struct software *software, const struct record *record)
{
    struct arena *arena = &software->arena;
    const struct fields *known = &record->host->libraries;
    const char *name = arena_format(arena, "%s:%s", record->plugin, record->variant);
    const struct field *python = fields_find(known, arena_format(arena, "%s environment", name));
    const struct field *own = fields_find(known, arena_format(arena, "%s compiler", name));
    if (python) {
        struct strings packages = split_list(without_paths(python->text, arena), false);
        for (size_t i = 0; i < packages.count; i++)
            add_once(&software->libraries, packages.items[i]);
        strings_free(&packages);
    } else if (!own && !record->gpu) {
        own = fields_find(known, arena_format(arena, "%s compiler", record->plugin));
    }
    const struct toolchains all = toolchains_read(own ? own->text : "", arena);
    for (size_t i = 0; i < all.count; i++)
        add_build(software, record->variant, all.items[i]);
}

static void note_libraries(struct software *software, const struct record *record)
{
    const struct host *host = record->host;
    struct arena *arena = &software->arena;
    if (record->gpu && *host->gpu.runtime)
        add_once(&software->libraries, arena_format(arena,
                                                    host->gpu.backend == PERFLAB_CUDA
                                                        ? "CUDA %s with a driver for CUDA %s"
                                                        : "%s with driver %s",
                                                    host->gpu.runtime, host->gpu.driver));
    for (size_t i = 0; i < host->libraries.count; i++) {
        const struct field *library = &host->libraries.items[i];
        if (fnmatch("*compiler", library->name, 0) == 0 ||
            fnmatch("* environment", library->name, 0) == 0)
            continue;
        /* What follows a comma would read as another library. */
        const char *version = without_paths(library->text, arena), *comma = strstr(version, ", ");
        const char *name = without_paths(library->name, arena);
        add_once(&software->libraries,
                 comma ? arena_format(arena, "%s %.*s (%s)", name, (int)(comma - version), version,
                                      comma + 2)
                       : arena_format(arena, "%s %s", name, version));
    }
}

/* The flags of every build of the compiler, or of every build if it is NULL. */
static struct strings common_flags(struct software *software, const char *compiler)
{
    struct strings common = {0};
    bool is_first = true;
    for (size_t i = 0; i < software->build_count; i++) {
        const struct toolchain *own = &software->builds[i].toolchain;
        if (compiler && !text_equal(own->compiler, compiler))
            continue;
        for (size_t k = 0; is_first && k < own->flags.count; k++)
            *ARENA_APPEND(&software->arena, common.items, common.count) = own->flags.items[k];
        keep_common(&common, &own->flags);
        is_first = false;
    }
    return common;
}

static const char *flags_besides(const struct strings *flags, const struct strings *said,
                                 struct arena *arena)
{
    const char *text = "";
    for (size_t i = 0; i < flags->count; i++)
        if (strings_find(said, flags->items[i]) < 0)
            text = arena_format(arena, "%s%s%s", text, *text ? " " : "", flags->items[i]);
    return text;
}

/* "cpu/a and cpu/b", for the builds of the compiler that add exactly these flags to `said`. */
static const char *variants_with(struct software *software, const char *compiler,
                                 const struct strings *said, const char *flags)
{
    struct strings names = {0};
    for (const struct build *build = software->builds;
         build < software->builds + software->build_count; build++)
        if (text_equal(build->toolchain.compiler, compiler) &&
            text_equal(flags_besides(&build->toolchain.flags, said, &software->arena), flags))
            strings_add(&names, build->variant);
    const char *text = names.count > MOST_NAMED_VARIANTS
                           ? arena_format(&software->arena, "%zu variants", names.count)
                           : prose_list(&software->arena, &names, MOST_NAMED_VARIANTS);
    strings_free(&names);
    return text;
}

/* "GCC 12.2.0 with -fopenmp (cpu/a: -O1; cpu/b: -O3)" */
static const char *describe_compiler(struct software *software, const char *compiler,
                                     const struct strings *said)
{
    struct arena *arena = &software->arena;
    const struct strings common = common_flags(software, compiler);
    struct strings sets = {0}, parts = {0};
    for (size_t i = 0; i < software->build_count; i++)
        if (text_equal(software->builds[i].toolchain.compiler, compiler))
            add_once(&sets, flags_besides(&software->builds[i].toolchain.flags, &common, arena));
    for (size_t i = 0; sets.count <= MOST_FLAG_SETS && i < sets.count; i++)
        if (*sets.items[i] || software->compilers.count > 1)
            strings_format(&parts, "%s%s%s",
                           variants_with(software, compiler, &common, sets.items[i]),
                           *sets.items[i] ? ": " : "", sets.items[i]);
    if (sets.count > MOST_FLAG_SETS)
        strings_format(&parts, "with %zu sets of further flags", sets.count);
    const char *own = flags_besides(&common, said, arena);
    const char *text = arena_format(arena, "%s%s%s", compiler, *own ? " with " : "", own);
    if (parts.count)
        text = arena_format(arena, "%s (%s)", text, arena_adopt(arena, strings_join(&parts, "; ")));
    strings_free(&sets);
    strings_free(&parts);
    return text;
}

static void add_compilers(struct strbuf *text, struct software *software)
{
    const size_t count = software->compilers.count;
    if (!count)
        return;
    const struct strings none = {0}, common = count > 1 ? common_flags(software, NULL) : none;
    struct strings parts = {0};
    for (size_t i = 0; i < count; i++)
        strings_add(&parts, describe_compiler(software, software->compilers.items[i], &common));
    strbuf_format(text, " Code was compiled by %s", prose_list(&software->arena, &parts, count));
    if (common.count)
        strbuf_format(text, ", %s with %s", count == 2 ? "both" : "all",
                      flags_besides(&common, &none, &software->arena));
    bool has_other_flags = false;
    for (size_t i = 0; i < software->build_count; i++)
        has_other_flags |= software->builds[i].has_other_flags;
    strbuf_add(text, has_other_flags ? "; further flags differ between workloads." : ".");
    strings_free(&parts);
}

void add_software(struct strbuf *text, const struct study *study)
{
    struct software software = {0};
    struct map seen = {0};
    for (size_t i = 0; i < study->outcome_count; i++) {
        const struct record *record = study->outcomes[i].record;
        const char *device =
            arena_format(&software.arena, "%p %d", (const void *)record->host, record->gpu);
        const char *variant =
            arena_format(&software.arena, "%s\n%s\n%s", device, record->plugin, record->variant);
        if (record->status != STATUS_OK || map_get(&seen, variant))
            continue;
        note_variant(&software, record);
        if (!map_get(&seen, device))
            note_libraries(&software, record);
        map_put(&seen, variant, record);
        map_put(&seen, device, record);
    }
    add_compilers(text, &software);
    struct strings rest = {0};
    for (size_t i = 0; i < software.libraries.count; i++)
        if (strings_find(&software.compilers, software.libraries.items[i]) < 0)
            strings_add(&rest, software.libraries.items[i]);
    if (rest.count)
        strbuf_format(text, " The runs used %s.", prose_list(&software.arena, &rest, rest.count));
    strings_free(&rest);
    strings_free(&software.compilers);
    strings_free(&software.libraries);
    map_free(&seen);
    arena_free(&software.arena);
}
