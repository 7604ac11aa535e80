#include "worker/engines/shared_libraries.h"

#include "protocol/scratch.h"
#include "util/json.h"
#include "util/memory.h"
#include "util/scan.h"
#include "worker/compile/build.h"
#include "worker/compile/read_log.h"
#include "worker/device/system_files.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/stat.h>

/* LLVM's and Intel's OpenMP are not among them: each compiler has its own copy, and a process that
 * starts two of those aborts. */
static bool is_runtime(const char *path)
{
    static const char *const runtimes[] = {
        "ld-",       "ld64.",      "linux-vdso.",  "libc.",        "libm.",
        "libmvec.",  "libdl.",     "librt.",       "libpthread.",  "libutil.",
        "libgcc_s.", "libstdc++.", "libgfortran.", "libquadmath.", "libatomic.",
        "libgomp.",  "libcudart.", "libcuda.",     "libasan.",     "libubsan."};
    const char *slash = strrchr(path, '/');
    for (size_t i = 0; i < COUNT_OF(runtimes); i++)
        if (starts_with(slash ? slash + 1 : path, runtimes[i]))
            return true;
    return false;
}

/* A large one of the system's is known by its size and its beginning, which holds the linker's
 * build ID. */
struct digest library_digest(const char *path)
{
    enum {
        LARGEST_WHOLE = 64 << 20,
        BEGINNING = 1 << 20
    };
    static json_t *known;
    known = known ? known : json_object();
    char *key = format_text("%" PRIx64 " %s", file_stamp(path), path);
    struct digest digest = {0};
    struct stat status;
    FILE *file = NULL;
    if (json_object_get(known, key)) {
        snprintf(digest.hex, sizeof digest.hex, "%s", get_text(known, key));
    } else if (stat(path, &status) != 0 || status.st_size <= LARGEST_WHOLE ||
               !is_system_file(path)) {
        digest_file(path, &digest);
    } else if ((file = fopen(path, "re"))) {
        char *data = allocate_zeroed(BEGINNING + sizeof status.st_size, 1);
        memcpy(data + fread(data, 1, BEGINNING, file), &status.st_size, sizeof status.st_size);
        digest = digest_bytes(data, BEGINNING + sizeof status.st_size);
        free(data);
        fclose(file);
    }
    put_text(known, key, digest.hex);
    free(key);
    return digest;
}

bool is_same_library(const char *path, const char *other)
{
    return text_equal(path, other) ||
           text_equal(library_digest(path).hex, library_digest(other).hex);
}

json_t *code_hashes(void)
{
    static json_t *hashes;
    if (!hashes)
        hashes = json_object();
    return hashes;
}

void library_note(const char *workload, const char *variant, const char *path)
{
    if (path[0] != '/')
        return;
    put_text(code_hashes(), path, library_digest(path).hex);
    read_log_add(workload, variant, path, library_digest(path));
    if (!is_system_file(path))
        put_text(build_sources(), path, library_digest(path).hex);
}

static char *output_of(const char *const *words)
{
    struct strings command = {0};
    while (*words)
        strings_add(&command, *words++);
    const struct program result = command_run(&command, ".", "/tmp");
    strings_free(&command);
    return result.output;
}

/* NULL for an archive, or a library without one. The caller frees it. */
static char *soname_of(const char *path)
{
    static const char label[] = "Library soname: [";
    char *dynamic = output_of((const char *[]){"readelf", "-d", path, NULL});
    const char *found = strstr(dynamic, label);
    const char *name = found ? found + strlen(label) : NULL;
    char *soname = name ? format_text("%.*s", (int)strcspn(name, "]\n"), name) : NULL;
    free(dynamic);
    return soname;
}

/* The loader itself is asked, as ldd does. A line is "SONAME => PATH (ADDRESS)", or "PATH
 * (ADDRESS)" for a library without a soname. */
json_t *libraries_expected(const char *file, const struct strings *named)
{
    Dl_info loader = {0};
    dladdr((void *)getauxval(AT_BASE), &loader); // NOLINT(performance-no-int-to-ptr)
    char *listing = output_of((const char *[]){"env", "LD_TRACE_LOADED_OBJECTS=1",
                                               "LD_PRELOAD=", loader.dli_fname, file, NULL});
    struct strings lines = strings_split(listing, "\n");
    json_t *all = json_object(), *expected = json_object();
    for (size_t i = 0; i < lines.count; i++) {
        char *line = lines.items[i] + strspn(lines.items[i], BLANKS);
        char *address = strrchr(line, '('), *arrow = strstr(line, " => ");
        if (address && starts_with(address, "(0x"))
            address[-1] = '\0';
        else if (!arrow)
            continue;
        if (arrow)
            *arrow = '\0';
        const char *path = arrow ? arrow + strlen(" => ") : line;
        put_text(all, line, path);
        if (!is_runtime(line) && strchr(path, '/'))
            put_text(expected, line, path);
    }
    for (size_t i = 0; i < named->count; i++) {
        char *soname = soname_of(named->items[i]);
        if (soname && json_object_get(all, soname))
            put_text(expected, soname, named->items[i]);
        free(soname);
    }
    json_decref(all);
    strings_free(&lines);
    free(listing);
    return expected;
}

static struct link_map *map_of(void *handle)
{
    struct link_map *map = NULL;
    return handle && dlinfo(handle, RTLD_DI_LINKMAP, &map) == 0 ? map : NULL;
}

const char *library_loaded_in(Lmid_t space, const char *soname)
{
    const struct link_map *map = map_of(dlmopen(space, soname, RTLD_LAZY | RTLD_NOLOAD));
    return map ? map->l_name : NULL;
}

void libraries_used_by(void *handle, struct strings *paths)
{
    const struct link_map *map = map_of(handle);
    Lmid_t space = LM_ID_BASE;
    if (!map || dlinfo(handle, RTLD_DI_LMID, &space) != 0)
        return;
    uintptr_t strings = 0;
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == DT_STRTAB)
            strings = entry->d_un.d_ptr + (entry->d_un.d_ptr < map->l_addr ? map->l_addr : 0);
    for (const ElfW(Dyn) *entry = map->l_ld; entry->d_tag != DT_NULL; entry++) {
        const char *soname =
            (const char *)(strings + entry->d_un.d_val); // NOLINT(performance-no-int-to-ptr)
        if (entry->d_tag == DT_NEEDED && !is_runtime(soname))
            library_with_its_needs(dlmopen(space, soname, RTLD_LAZY | RTLD_NOLOAD), paths);
    }
}

void library_with_its_needs(void *handle, struct strings *paths)
{
    const struct link_map *map = map_of(handle);
    if (map && strings_find(paths, map->l_name) < 0) {
        strings_add(paths, map->l_name);
        libraries_used_by(handle, paths);
    }
}

struct walk {
    size_t seen, skipped;
    struct strings *paths;
};

static bool is_variants_own_code(const char *path)
{
    const char *scratch = getenv(SCRATCH_VARIABLE);
    return scratch && starts_with(path, scratch);
}

static int visit(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size;
    struct walk *walk = context;
    const char *path = file->dlpi_name;
    if (walk->seen++ >= walk->skipped && !is_runtime(path) && !is_variants_own_code(path) &&
        is_file(path) && strings_find(walk->paths, path) < 0)
        strings_add(walk->paths, path);
    return 0;
}

size_t libraries_loaded_count(void)
{
    struct walk walk = {.skipped = SIZE_MAX};
    dl_iterate_phdr(visit, &walk);
    return walk.seen;
}

void libraries_loaded_after(size_t count, struct strings *paths)
{
    dl_iterate_phdr(visit, &(struct walk){.skipped = count, .paths = paths});
}
