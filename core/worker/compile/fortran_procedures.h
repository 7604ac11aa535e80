/* The procedures of a Fortran source, as its compiler has understood them. */
#ifndef PERFLAB_WORKER_COMPILE_FORTRAN_PROCEDURES_H
#define PERFLAB_WORKER_COMPILE_FORTRAN_PROCEDURES_H

#include "worker/compile/build_context.h"

struct procedure {
    const char *name;
    const char *module;  /* the one to use, also for a submodule's procedure; or NULL */
    const char *binding; /* without a module, the name that bind(C) has given it; or NULL */
    struct perflab_signature signature;
};

/* The caller frees `items`. The names lie in an arena. */
struct procedures {
    struct procedure *items;
    size_t count;
};

/* Compiles the source a second time, and adds its procedures. */
bool list_procedures(struct build_context *context, const char *source, struct procedures *all);

/* Adds those that are defined in a text of FIR, which is flang's intermediate code. */
void read_fir_procedures(const char *fir, struct arena *arena, struct procedures *all);

#endif
