/* Compiled code on disk, found by a text that says all that went into it. */
#ifndef PERFLAB_WORKER_DEVICE_CODE_CACHE_H
#define PERFLAB_WORKER_DEVICE_CODE_CACHE_H

#include "worker/device/compiler.h"

/* The code, to be freed, and the lines that were stored with it. NULL if it is absent or damaged.
 */
char *code_cache_read(const char *key, const char *suffix, size_t *size, struct strings *notes);
/* No note may be empty or hold a line end. */
void code_cache_write(const char *key, const char *suffix, const char *code, size_t size,
                      const struct strings *notes);

struct cached_compiler {
    const char *identity; /* with its version, and whatever else bears on its code */
    const char *suffix;
    /* `key` says all that goes into the code, and is NULL if there is no telling. */
    enum compile_result (*run)(const struct compile_job *job, const char *key,
                               struct compiled *compiled);
    bool has_hidden_options; /* so that there is no telling */
};

enum compile_result compile_through_cache(const struct cached_compiler *compiler,
                                          const struct compile_job *job, struct compiled *compiled);

#endif
