/* The GPU back ends of this build, and the one GPU of a process. */
#ifndef PERFLAB_WORKER_DEVICE_BACKENDS_H
#define PERFLAB_WORKER_DEVICE_BACKENDS_H

#include "worker/device/compiler.h"

/* All NULL for one that perflab was built without. protocol/backends.h says what each can do. */
struct backend {
    /* Called once at most. */
    const struct device *(*open)(int index);
    compile_function *compile;
    /* If it compiles in its driver: opens a device for that, with nothing run and no memory taken.
     */
    const perflab_gpu *(*open_to_compile)(int index);
    /* The name, platform and type of each device, in the order of their indices; may be NULL. */
    json_t *(*list)(void);
};

/* A test may put a stand-in in a row. */
extern struct backend backends[BACKEND_COUNT];

enum compile_result backend_compile(perflab_backend backend, const struct compile_job *job,
                                    struct compiled *compiled);

/* Starts the back end on the first call; later calls give the same answer. */
const struct device *device_gpu(struct gpu_address address);
/* The one that a variant runs on; NULL also if it is written for another back end. */
const struct device *device_for(const perflab_variant *variant, struct gpu_address address);

/* The rows' functions. */
const struct device *device_cuda(int index);
const struct device *device_opencl(int index);
const perflab_gpu *opencl_open(int index);
json_t *opencl_devices(void);
compile_function compile_by_nvrtc, compile_opencl;

#endif
