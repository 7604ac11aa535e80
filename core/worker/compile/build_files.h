/* A build's `files` and `inputs`. */
#ifndef PERFLAB_WORKER_COMPILE_BUILD_FILES_H
#define PERFLAB_WORKER_COMPILE_BUILD_FILES_H

#include "worker/compile/build.h"

/* Sets both, from the build's toolchain and the files that the context has read. */
void build_files_take(struct build *build, struct build_context *context);
void build_files_free(struct build *build);

#endif
