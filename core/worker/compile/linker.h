/* Links a variant's objects with its libraries. */
#ifndef PERFLAB_WORKER_COMPILE_LINKER_H
#define PERFLAB_WORKER_COMPILE_LINKER_H

#include "worker/compile/build_context.h"

/* The program that links, with its flags but no libraries. */
struct strings linker_words(struct build_context *context, bool with_openmp);
/* Gives the path of a shared library of the objects, which exports only perflab_*. */
const char *link_objects(struct build_context *context);

#endif
