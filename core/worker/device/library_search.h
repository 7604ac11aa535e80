/* Opening a shared library that may be absent, or in a folder that the loader does not search. */
#ifndef PERFLAB_WORKER_DEVICE_LIBRARY_SEARCH_H
#define PERFLAB_WORKER_DEVICE_LIBRARY_SEARCH_H

/* As dlopen, for a file's name. One that is loaded already comes first. Then come LD_LIBRARY_PATH,
 * the CUDA toolkit, PERFLAB_LIBRARY_PATH and the loader's own folders. */
void *open_shared_library(const char *file, int flags);

#endif
