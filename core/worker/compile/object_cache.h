/* C, C++ and CUDA sources to objects, through the cache on disk. */
#ifndef PERFLAB_WORKER_COMPILE_OBJECT_CACHE_H
#define PERFLAB_WORKER_COMPILE_OBJECT_CACHE_H

#include "worker/compile/build_context.h"

/* Compiles a text with the variant's flags and then `flags`, and notes the files that it includes.
 * Gives the path of the object. */
const char *compile_object(struct build_context *context, enum language language, const char *text,
                           const char *flags);

#endif
