/* Calling one of NVIDIA's libraries without linking it, so that a plugin loads where it is absent.
 * For a macro LIST(X) that applies X to each function, `struct { LIST(FUNCTION_MEMBER) }` is a
 * table of them, and LIST(FUNCTION_NAME) gives the names from which open_cuda_library fills it. */
#ifndef PLUGINS_CUDA_LIBRARY_H
#define PLUGINS_CUDA_LIBRARY_H

#include <dlfcn.h>
#include <perflab/plugin.h>

/* The argument is expanded first: cublasCreate, for one, is a macro for cublasCreate_v2. */
#define EXPANDED_TEXT(name) PLAIN_TEXT(name)
#define PLAIN_TEXT(name) #name
#define FUNCTION_MEMBER(name) __typeof__(name) *(name);
#define FUNCTION_NAME(name) PLAIN_TEXT(name),

/* The releases that go with the headers of this build. */
#ifdef HAVE_CUBLAS
#include <cublas_v2.h>
#define CUBLAS_FILE "libcublas.so." EXPANDED_TEXT(CUBLAS_VER_MAJOR)
#else
#define CUBLAS_FILE ""
#endif

#ifdef HAVE_CUFFT
#include <cufftXt.h>
#define CUFFT_FILE "libcufft.so." EXPANDED_TEXT(CUFFT_VER_MAJOR)
#else
#define CUFFT_FILE ""
#endif

#ifdef HAVE_CURAND
#include <curand.h>
#define CURAND_FILE "libcurand.so." EXPANDED_TEXT(CURAND_VER_MAJOR)
#else
#define CURAND_FILE ""
#endif

/* `names` ends with NULL. */
static inline perflab_status open_cuda_library(perflab_case *c, const char *file,
                                               const char *const *names, void *table)
{
    void *library = perflab_open_library(c, file, RTLD_NOW);
    if (!library)
        return perflab_decline(c,
                               "%s. Install the CUDA toolkit and set CUDA_HOME, or, if perflab is "
                               "from pip, add its extra `cuda`",
                               dlerror());
    for (void **function = table; *names; names++, function++)
        if (!(*function = dlsym(library, *names)))
            return perflab_decline(c, "%s is too old: it lacks %s", file, *names);
    return PERFLAB_OK;
}

#endif
