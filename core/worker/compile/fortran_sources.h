/* Fortran sources are compiled as they are, in the build's folder, where their modules go. They
 * are never cached, since no preprocessor shows what their modules and INCLUDE lines bring in. */
#ifndef PERFLAB_WORKER_COMPILE_FORTRAN_SOURCES_H
#define PERFLAB_WORKER_COMPILE_FORTRAN_SOURCES_H

#include "worker/compile/build_context.h"

/* Runs the compiler with the variant's flags and macros, and then `flags`. Gives what it prints.
 * `output` is the file for -o, or NULL. */
const char *fortran_run(struct build_context *context, const char *source, const char *flags,
                        const char *output);
/* Adds an object for each, by its absolute path. They may be in any order. */
bool fortran_compile_sources(struct build_context *context, const struct strings *paths);

#endif
