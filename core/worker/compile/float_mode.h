/* The floating-point mode that a program starts in, which its compiler and flags decide. */
#ifndef PERFLAB_WORKER_COMPILE_FLOAT_MODE_H
#define PERFLAB_WORKER_COMPILE_FLOAT_MODE_H

#include "worker/compile/build.h"

/* Sets the build's flushes_denormal_*, by building and running an empty program as the variant is
 * built. They stay false if that fails. */
void find_float_mode(const struct bound_variant *bound, struct build *build);

#endif
