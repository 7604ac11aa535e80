/* A kernel's source to machine code, with a cache on disk. */
#ifndef PERFLAB_WORKER_DEVICE_COMPILER_H
#define PERFLAB_WORKER_DEVICE_COMPILER_H

#include "worker/device/device.h"

/* What line tables and messages call a source that is given as text. */
#define UNNAMED_SOURCE "<source>"

enum compile_result {
    COMPILE_OK,
    COMPILE_UNAVAILABLE,
    COMPILE_TOO_LARGE, /* the kernel asks for more than the chip has */
    COMPILE_FAILED
};

struct compile_job {
    const char *source;
    int capability;
    bool is_specific; /* for sm_90a and its like, where the chip has one */
    const struct strings *options;
    const struct strings *names; /* of C++ kernels and variables, as the source would write them */
};

struct compiled {
    char *image;
    size_t size;
    struct strings names, linked_names; /* the job's, and what each is called in the image */
    bool from_cache;
    char *log;                  /* after a failure */
    const char *driver_version; /* only from OpenCL; static */
};

/* Gets `compiled` all zero, and leaves the cause of a failure in device_error. `compiled` is to be
 * freed either way. */
typedef enum compile_result compile_function(const struct compile_job *job,
                                             struct compiled *compiled);

/* For kernels of the core's own; NULL on failure. */
struct module *compile_and_load(const struct gpu_extension *gpu, compile_function *compile,
                                const char *source, const char *defines);

void compiled_free(struct compiled *compiled);
/* What `name` is called in the image. */
const char *compiled_name(const struct compiled *compiled, const char *name);

#endif
