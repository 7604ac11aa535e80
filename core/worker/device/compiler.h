/* CUDA source to machine code through NVRTC, with a cache on disk. Needs no GPU. */
#ifndef PERFLAB_WORKER_DEVICE_COMPILER_H
#define PERFLAB_WORKER_DEVICE_COMPILER_H

#include "util/text.h"

enum compile_result {
    COMPILE_OK,
    COMPILE_UNAVAILABLE,
    COMPILE_TOO_LARGE, /* the kernel asks for more than the chip has */
    COMPILE_FAILED
};

struct compiled {
    char *image; /* the caller frees it */
    bool from_cache;
};

/* `architecture` is such as "sm_90". Leaves the cause of a failure in device_error. */
enum compile_result compile_source(const char *source, const char *architecture,
                                   const struct names *options, struct compiled *compiled);

/* "13.0", or NULL if nothing has needed NVRTC yet. */
const char *compiler_version(void);

#endif
