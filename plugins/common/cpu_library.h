/* Opening a CPU library at run time, and what gemm and fft both need of MKL. A library stays open,
 * since its threads outlive a case. */
#ifndef PLUGINS_CPU_LIBRARY_H
#define PLUGINS_CPU_LIBRARY_H

#include <dlfcn.h>
#include <perflab/plugin.h>
#include <stdio.h>

#define MKL_FILES "libmkl_rt.so.3", "libmkl_rt.so.2", "libmkl_rt.so.1", "libmkl_rt.so"
#define MKL_MARK "MKL_Get_Version_String"

/* MKL makes its symbols global, and a library that is opened later would call those for its own.
 * AddressSanitizer forbids the remedy. */
#ifdef __SANITIZE_ADDRESS__
#define ON_ITS_OWN RTLD_NOW
#else
#define ON_ITS_OWN (RTLD_NOW | RTLD_DEEPBIND)
#endif

struct cpu_library {
    const char *choice;
    const char *mark;     /* a function that no other has */
    const char *files[5]; /* as the loader knows them */
};

/* The wheel's OpenBLAS is SciPy's build, most of whose symbols have a prefix. */
static inline void *symbol_in(void *library, const char *name)
{
    void *symbol = library ? dlsym(library, name) : NULL;
    if (symbol || !library)
        return symbol;
    char prefixed[80];
    snprintf(prefixed, sizeof prefixed, "scipy_%s", name);
    return dlsym(library, prefixed);
}

/* The file that `path_param` names, if it is set; NULL otherwise. */
static inline perflab_status open_given(perflab_case *c, const char *path_param, void **library)
{
    const char *path = perflab_text(c, path_param);
    *library = *path ? dlopen(path, ON_ITS_OWN) : NULL;
    return *library || !*path
               ? PERFLAB_OK
               : perflab_decline(c, "%s cannot be loaded: %s", path_param, dlerror());
}

/* Keeps `*library` if it is the wanted one, and otherwise searches for that. */
static inline int find_wanted(perflab_case *c, const struct cpu_library *wanted, void **library)
{
    for (const char *const *file = wanted->files; *file && !symbol_in(*library, wanted->mark);
         file++)
        *library = perflab_open_library(c, *file, ON_ITS_OWN);
    return symbol_in(*library, wanted->mark) != NULL;
}

static inline perflab_status open_wanted(perflab_case *c, const struct cpu_library *wanted,
                                         const char *path_param, void **library)
{
    if (find_wanted(c, wanted, library))
        return PERFLAB_OK;
    return perflab_decline(c,
                           "%s is not installed: %s was not found. Add its folder to "
                           "LD_LIBRARY_PATH, or set %s",
                           wanted->choice, wanted->files[0], path_param);
}

/* Whether its threads would be those that the core pins. */
static inline int shares_openmp(void *library)
{
    void *own = symbol_in(library, "GOMP_parallel");
    return own && own == dlsym(RTLD_DEFAULT, "GOMP_parallel");
}

/* With 32-bit sizes, and on the core's OpenMP rather than beside it. Both must be said before any
 * other call. */
static inline void start_mkl(perflab_case *c, void *library)
{
    enum {
        LP64 = 0,
        GNU_THREADS = 3
    };
    int (*set_interface)(int) = symbol_in(library, "MKL_Set_Interface_Layer");
    int (*set_threading)(int) = symbol_in(library, "MKL_Set_Threading_Layer");
    void (*set_dynamic)(int) = symbol_in(library, "MKL_Set_Dynamic");
    void (*set_threads)(int) = symbol_in(library, "MKL_Set_Num_Threads");
    void (*describe)(char *text, int size) = symbol_in(library, MKL_MARK);
    if (set_interface)
        set_interface(LP64);
    c->uses_openmp = set_threading && set_threading(GNU_THREADS) == GNU_THREADS;
    if (set_dynamic && set_threads) {
        set_dynamic(0);
        set_threads(c->threads);
    }
    char text[256] = "";
    describe(text, sizeof text - 1);
    char version[32] = "unknown";
    const char *after = strstr(text, "Version ");
    if (after)
        sscanf(after, "Version %31[0-9.]", version);
    perflab_library(c, "MKL", version);
}

/* For a library that says nothing of itself. */
static inline void name_by_file(perflab_case *c, const char *kind, void *function)
{
    Dl_info found;
    const char *slash = dladdr(function, &found) ? strrchr(found.dli_fname, '/') : NULL;
    perflab_library(c, kind, slash ? slash + 1 : "unknown");
}

#endif
