/* An INI variant's shared library in this process, and the threads of the libraries that it brings.
 */
#ifndef PERFLAB_WORKER_ENGINES_VARIANT_LIBRARY_H
#define PERFLAB_WORKER_ENGINES_VARIANT_LIBRARY_H

#include "worker/device/device.h"

struct variant_library {
    void *handle;           /* NULL if there is none */
    struct strings needed;  /* the paths of the shared libraries that it runs with */
    struct spans footprint; /* of loading it */
    unsigned denormal_mode; /* that a program with this code would run in */
};

struct library_source {
    const char *code;
    size_t size;
    struct strings named; /* the files that its `libraries` names */
    bool is_gpu;
    bool can_be_moved; /* to a fresh worker, if this one has other libraries in the way */
};

enum load_result {
    LOAD_OK,
    LOAD_NEEDS_FRESH_WORKER,
    LOAD_FAILED
};

/* As libraries_expected. NULL, with a sentence in `*problem` to be freed, if that cannot be told.
 */
json_t *library_needs(const struct library_source *source, char **problem);
/* A copy with static variables of its own. It is never unloaded, since thread pools do not survive
 * that. LOAD_FAILED leaves a sentence in `*problem`. */
enum load_result library_load(const struct library_source *source, struct variant_library *library,
                              char **problem);
void library_free(struct variant_library *library);

/* Whether an INI variant has brought libraries here, which a plugin might take for its own. */
bool process_has_variant_libraries(void);
/* Whether so many have been loaded that it is time for a fresh process. */
bool libraries_are_many(void);
/* From now on a library's file stays until this worker ends, so that its symbols can be read. */
void libraries_keep_files(void);
/* Gives perflab_WHAT_NUMBER, or NULL. */
void *library_glue(void *library, const char *what, size_t number);

bool library_shares_openmp(const struct variant_library *library);
/* Tells a BLAS, or another OpenMP runtime than ours, how many threads to use. */
void library_set_threads(const struct variant_library *own, int count);

#endif
