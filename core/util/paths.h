/* Where perflab's own files are, found from the running binary so that a tree can be moved.
 * Each result is the caller's to free. */
#ifndef PERFLAB_UTIL_PATHS_H
#define PERFLAB_UTIL_PATHS_H

#include <stdbool.h>

char *path_of_self(void);
/* For a worker that is a library in another program. The text must last. */
void set_path_of_self(const char *path);
char *path_of_worker(void);
char *path_of_plugins(void);
/* The folder that holds perflab/plugin.h. */
char *path_of_headers(void);
/* A data file by its path in the source tree, such as "plots/styles". */
char *path_of_data(const char *relative);
/* A folder in the user's cache, made if need be; NULL if there is none or PERFLAB_CACHE=off. */
char *path_of_cache(const char *folder);

/* Where the PATH has it, or NULL. */
char *path_of_program(const char *name);
bool is_on_path(const char *name);

#endif
