/* The code of a [variant] section, or of a workload's statements: bound, compiled and loaded. */
#ifndef PERFLAB_WORKER_ENGINES_INI_CODE_H
#define PERFLAB_WORKER_ENGINES_INI_CODE_H

#include "worker/compile/build.h"
#include "worker/engines/python_code.h"
#include "worker/engines/statements.h"
#include "worker/engines/variant_library.h"

struct ini_code {
    struct diagnostics diagnostics;
    struct scope scope;
    struct bound_variant bound;
    struct variant_library library;
    struct statements *statements; /* NULL if it has none, or they are Python */
    struct python_code python;
    /* Of the library's own CUDA runtime, if it has one. */
    int (*last_error)(void);
    const char *(*error_text)(int);
};

/* In the place of building and loading. */
perflab_status ini_code_open_python(struct ini_code *code, perflab_case *c, enum open_depth depth);
/* Once it is bound. `*built` is valid until the next one. */
perflab_status ini_code_build(struct ini_code *code, perflab_case *c, int capability,
                              const struct build **built);
/* For a build that is a library. */
perflab_status ini_code_load(struct ini_code *code, perflab_case *c, const struct build *build);
/* Fails, or declines, if CUDA has an error from `what`. */
perflab_status ini_code_check_cuda(const struct ini_code *code, perflab_case *c, const char *what);
/* For statements, whenever the buffers have moved or a value has changed. */
perflab_status ini_code_take_values(struct ini_code *code, perflab_case *c);
/* Runs a key, if the code has statements. */
perflab_status ini_code_run(struct ini_code *code, perflab_case *c, enum statement_key key);
void ini_code_free(struct ini_code *code);

#endif
