/* Which shared libraries some code needs, and which this process has loaded for it. The language
 * runtimes are left out, since a process has one of each for all its code. */
#ifndef PERFLAB_WORKER_ENGINES_SHARED_LIBRARIES_H
#define PERFLAB_WORKER_ENGINES_SHARED_LIBRARIES_H

#include "util/files.h"
#include "util/text.h"

#include <dlfcn.h>
#include <jansson.h>

/* Each soname that a file needs, with the path that a program would load for it. A library in
 * `named` counts for its soname whatever the file is called, even if it is a runtime. */
json_t *libraries_expected(const char *file, const struct strings *named);

/* The path that has been loaded for a soname into a link-map namespace, or NULL. */
const char *library_loaded_in(Lmid_t space, const char *soname);
/* Adds the path of each library that the loader has given to a file, however indirectly. */
void libraries_used_by(void *handle, struct strings *paths);
/* The same, after the library's own path. A NULL handle adds nothing. */
void library_with_its_needs(void *handle, struct strings *paths);

size_t libraries_loaded_count(void);
/* Adds the path of each that was loaded after there had been `count`. */
void libraries_loaded_after(size_t count, struct strings *paths);

/* Empty if the file cannot be read. */
struct digest library_digest(const char *path);
bool is_same_library(const char *path, const char *other);

/* The hash of each library that has been noted, by its path, and of each build. */
json_t *code_hashes(void);
/* One that is not the system's counts as a source too. */
void library_note(const char *workload, const char *variant, const char *path);

#endif
