/* Statements in Python: a variant's, or a workload's `init` and `verify`. */
#ifndef PERFLAB_WORKER_ENGINES_PYTHON_CODE_H
#define PERFLAB_WORKER_ENGINES_PYTHON_CODE_H

#include "spec/binding.h"
#include "worker/problem/problem.h"

struct python_code {
    int number; /* by which the adapter knows it; 0 if it is not open */
    const struct scope *scope;
    const struct bound_variant *bound;
    bool has_run;
};

/* Checks the syntax; and at the last depth, imports the files. */
perflab_status python_open(struct python_code *code, perflab_case *c, enum open_depth depth);
/* Puts the Triton kernels that the statements launch into Triton's cache. It needs no GPU. */
perflab_status python_compile(const struct python_code *code, perflab_case *c,
                              const perflab_gpu *chip);
/* Gives the names their values, once the buffers have their places. */
perflab_status python_take_values(struct python_code *code, perflab_case *c);
/* KEY_COLLECT also copies what has been assigned to the outputs. */
perflab_status python_run(struct python_code *code, perflab_case *c, enum statement_key key);
/* What `verify` has set. If it has made a NaN, this raises FE_INVALID as C would have. */
perflab_status python_error(const struct python_code *code, perflab_case *c, double *error);
void python_close(struct python_code *code);

#endif
