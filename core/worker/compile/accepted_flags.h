/* Which flags a compiler takes. It is asked to compile an empty source with them, once in each
 * command, since neither its name nor its version tells. */
#ifndef PERFLAB_WORKER_COMPILE_ACCEPTED_FLAGS_H
#define PERFLAB_WORKER_COMPILE_ACCEPTED_FLAGS_H

#include "worker/compile/build_context.h"

/* For C, C++ and Fortran. False if `flags` make the compiler fail or warn. A compiler that fails
 * without them too is taken to accept them, so that the build reports its fault. */
bool compiler_accepts(struct build_context *context, enum language language, const char *flags);
/* Those of the flags that it accepts. */
const char *accepted_flags(struct build_context *context, enum language language,
                           const char *flags);

#endif
