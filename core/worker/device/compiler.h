/* A kernel's source to machine code, with a cache on disk. */
#ifndef PERFLAB_WORKER_DEVICE_COMPILER_H
#define PERFLAB_WORKER_DEVICE_COMPILER_H

#include "util/text.h"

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
    const struct names *options;
    const struct names *names; /* of C++ kernels and variables, as the source would write them */
};

struct compiled {
    char *image;
    size_t size;
    struct names names, linked_names; /* the job's, and what each is called in the image */
    bool from_cache;
    char *log;                  /* after a failure */
    const char *driver_version; /* only from OpenCL; static */
};

/* These leave the cause of a failure in device_error; `compiled` is to be freed either way. The
 * first is NVRTC, and needs no GPU. The second is the driver of the OpenCL device, which must be
 * open. */
enum compile_result compile_source(const struct compile_job *job, struct compiled *compiled);
enum compile_result compile_opencl(const struct compile_job *job, struct compiled *compiled);
void compiled_free(struct compiled *compiled);
/* What `name` is called in the image. */
const char *compiled_name(const struct compiled *compiled, const char *name);

/* A chip that is newer than the toolkit gets the newest PTX, for its driver to finish. */
struct architecture {
    bool is_native;
    char ptx[24], code[24]; /* "compute_90a" and "sm_90a"; both the first, unless it is native */
};
struct architecture architecture_for(int capability, bool is_specific);

/* Where a CUDA toolkit's libraries may be, the likeliest first. */
struct names toolkit_library_folders(void);
/* One of them, as dlopen gives it. */
void *toolkit_open(const char *file);

/* "13.0", or NULL if nothing has needed NVRTC yet. */
const char *compiler_version(void);

#endif
