/* An INI variant must run with the libraries that a program linked in the same way would get. Three
 * things stand in the way, and each has its remedy here:
 *   - A process loads one library for each soname. So INI variants with different libraries get
 * different workers. If the plugin or the worker itself has the soname, the INI variant gets a
 * link-map namespace of its own.
 *   - The worker's symbols come first, so libm's expf would hide a library's.
 *     RTLD_DEEPBIND puts the INI variant's libraries first. One that replaces malloc gets a
 * namespace too, and so a libc that uses it.
 *   - The loader looks for a library by its soname, not by the file that was named. So that file is
 *     loaded first. */
#include "worker/engines/variant_library.h"

#include "util/json.h"
#include "worker/compile/command.h"
#include "worker/device/cpu/cpu_state.h"
#include "worker/device/cpu/footprint.h"
#include "worker/device/cpu/threads.h"
#include "worker/engines/shared_libraries.h"

#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* AddressSanitizer refuses the flag. */
#ifdef __SANITIZE_ADDRESS__
#undef RTLD_DEEPBIND
#define RTLD_DEEPBIND 0
#endif

enum {
    MANY_LIBRARIES = 1000
};

static unsigned loaded;
static bool keeps_files;

/* The libraries that an INI variant last brought into this process. */
static struct {
    json_t *needs; /* NULL if none has */
    Lmid_t space;
    unsigned denormal_mode; /* that their start-up code set */
} brought;

/* Gives the path, to be freed, in a new folder. */
static char *write_code(const struct library_source *source, char **folder, char **problem)
{
    char *path = (*folder = scratch_folder_new()) ? format_text("%s/variant.so", *folder) : NULL;
    if (path && replace_file(path, source->code, source->size))
        return path;
    *problem = format_text("cannot write its code: %s; set TMPDIR", strerror(errno));
    free(path);
    return NULL;
}

json_t *library_needs(const struct library_source *source, char **problem)
{
    static json_t *known;
    known = known ? known : json_object();
    char *named = strings_join(&source->named, "\n"), *folder = NULL;
    char *key = format_text("%s %s", digest_bytes(source->code, source->size).hex,
                            digest_bytes(named, strlen(named)).hex);
    char *path = json_object_get(known, key) ? NULL : write_code(source, &folder, problem);
    if (path)
        json_object_set_new(known, key, libraries_expected(path, &source->named));
    json_t *needs = json_object_get(known, key);
    scratch_folder_free(folder);
    free(path);
    free(key);
    free(named);
    return needs;
}

/* The first soname for which this process has loaded another file, or NULL. */
static const char *soname_in_the_way(json_t *needs, bool *has_all)
{
    const char *soname = NULL;
    json_t *path = NULL;
    *has_all = true;
    json_object_foreach (needs, soname, path) {
        const char *present = library_loaded_in(LM_ID_BASE, soname);
        *has_all &= present != NULL;
        if (present && !is_same_library(present, json_string_value(path)))
            return soname;
    }
    return NULL;
}

static void *open_in(Lmid_t *space, const char *path, int flags)
{
    void *handle = dlmopen(*space, path, flags);
    if (handle)
        dlinfo(handle, RTLD_DI_LMID, space);
    return handle;
}

/* A named library is opened lazily, since it may use symbols of those that follow it. */
static void *open_with_needs(const struct library_source *source, json_t *needs, const char *path,
                             Lmid_t *space)
{
    const int binding = json_object_size(needs) ? RTLD_DEEPBIND : 0;
    const char *soname = NULL;
    json_t *needed = NULL;
    json_object_foreach (needs, soname, needed) {
        const char *file = json_string_value(needed);
        if (strings_find(&source->named, file) >= 0 && !text_equal(strrchr(file, '/') + 1, soname))
            open_in(space, file, RTLD_LAZY | binding);
    }
    return open_in(space, path, RTLD_NOW | binding);
}

static char *explain_failure(const char *folder)
{
    const char *cause = dlerror();
    if (strstr(cause, "failed to map") && strstr(cause, folder))
        return format_text("cannot be loaded from %s: %s; set TMPDIR to a folder in which programs "
                           "may run",
                           folder, strerror(EACCES));
    return format_text("cannot be loaded: %s", cause);
}

/* -ffast-math may add start-up code that turns denormal numbers off. That is to hold for this INI
 * variant alone. */
static void open_library(const struct library_source *source, json_t *needs, Lmid_t *space,
                         struct variant_library *library, char **problem)
{
    char *folder = NULL, *path = write_code(source, &folder, problem);
    if (path) {
        threads_expect_other_openmp();
        fenv_t arithmetic;
        fegetenv(&arithmetic);
        set_denormal_mode(0);
        struct footprint_mark mark = footprint_begin();
        library->handle = open_with_needs(source, needs, path, space);
        footprint_end(&mark, &library->footprint);
        library->denormal_mode = denormal_mode();
        fesetenv(&arithmetic);
        *problem = library->handle ? NULL : explain_failure(folder);
        loaded++;
    }
    free(path);
    if (keeps_files)
        free(folder);
    else
        scratch_folder_free(folder);
}

void libraries_keep_files(void)
{
    keeps_files = true;
}

/* What the loader has really done, as the link map shows it. */
static char *check_link_map(json_t *needs, struct variant_library *library)
{
    libraries_used_by(library->handle, &library->needed);
    const char *soname = NULL;
    json_t *path = NULL;
    Lmid_t space = LM_ID_BASE;
    dlinfo(library->handle, RTLD_DI_LMID, &space);
    json_object_foreach (needs, soname, path) {
        const char *file = json_string_value(path), *present = library_loaded_in(space, soname);
        if (present && !is_same_library(present, file))
            return format_text("would run with %s instead of %s", present, file);
        if (present && strings_find(&library->needed, present) < 0)
            strings_add(&library->needed, present);
    }
    return NULL;
}

/* The C library here would go on using its own, and neither can free the other's blocks. */
static bool has_other_malloc(const struct variant_library *library, json_t *needs)
{
    return RTLD_DEEPBIND && library->handle && json_object_size(needs) &&
           dlsym(library->handle, "malloc") != dlsym(RTLD_DEFAULT, "malloc");
}

enum load_result library_load(const struct library_source *source, struct variant_library *library,
                              char **problem)
{
    json_t *needs = library_needs(source, problem);
    if (!needs)
        return LOAD_FAILED;
    const bool is_as_before = json_equal(needs, brought.needs);
    bool has_all = true;
    const char *soname = is_as_before ? NULL : soname_in_the_way(needs, &has_all);
    if (source->can_be_moved && (soname || (!has_all && brought.needs)))
        return LOAD_NEEDS_FRESH_WORKER;
    /* A second namespace would get a second CUDA driver. */
    if (soname && source->is_gpu) {
        *problem = format_text("needs %s, but %s is already loaded under that name; link a static "
                               "library instead",
                               get_text(needs, soname), library_loaded_in(LM_ID_BASE, soname));
        return LOAD_FAILED;
    }
    Lmid_t space = is_as_before ? brought.space : soname ? LM_ID_NEWLM : LM_ID_BASE;
    open_library(source, needs, &space, library, problem);
    const bool needs_own_libc =
        space == LM_ID_BASE && !source->is_gpu && has_other_malloc(library, needs);
    if (needs_own_libc) {
        space = LM_ID_NEWLM;
        open_library(source, needs, &space, library, problem);
    }
    if (!library->handle || (*problem = check_link_map(needs, library)))
        return LOAD_FAILED;
    if (soname || !has_all || needs_own_libc) {
        brought.needs = needs;
        brought.space = space;
        brought.denormal_mode = library->denormal_mode;
    }
    library->denormal_mode |= is_as_before ? brought.denormal_mode : 0;
    return LOAD_OK;
}

void library_free(struct variant_library *library)
{
    strings_free(&library->needed);
    free(library->footprint.items);
}

bool process_has_variant_libraries(void)
{
    return brought.needs;
}

bool libraries_are_many(void)
{
    return loaded > MANY_LIBRARIES;
}

void *library_glue(void *library, const char *what, size_t number)
{
    char name[64];
    snprintf(name, sizeof name, "perflab_%s_%zu", what, number);
    return dlsym(library, name);
}

/* An INI variant with libraries of its own looks for every symbol among those first. */
static bool has_other_openmp(const struct variant_library *library)
{
    const char *name = library->needed.count && !dlsym(library->handle, LLVM_OPENMP_MARK)
                           ? "GOMP_parallel"
                           : LLVM_OPENMP_MARK;
    void *mark = dlsym(library->handle, name);
    return mark && mark != dlsym(RTLD_DEFAULT, name);
}

bool library_shares_openmp(const struct variant_library *library)
{
    return library->handle && dlsym(library->handle, "GOMP_parallel") && !has_other_openmp(library);
}

static void pin_team_member(void *library)
{
    int (*thread_number)(void) = dlsym(library, "omp_get_thread_num");
    threads_pin_caller(thread_number());
}

void library_set_threads(const struct variant_library *own, int count)
{
    void *library = own->handle;
    void (*set_openblas)(int) = dlsym(library, "openblas_set_num_threads");
    void (*set_mkl)(int) = dlsym(library, "MKL_Set_Num_Threads");
    void (*set_blis)(int64_t) = dlsym(library, "bli_thread_set_num_threads");
    if (set_openblas)
        set_openblas(count);
    if (set_mkl)
        set_mkl(count);
    if (set_blis)
        set_blis(count);
    if (!has_other_openmp(own))
        return;
    void (*set_team)(int) = dlsym(library, "omp_set_num_threads");
    void (*in_parallel)(void (*)(void *), void *, unsigned, unsigned) =
        dlsym(library, "GOMP_parallel");
    set_team(count);
    in_parallel(pin_team_member, library, (unsigned)count, 0);
}
