/* Follows the modules that the process loads and the kernels that it launches, and can launch
 * another kernel in place of one. It needs no privilege. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_CUPTI_LAUNCHES_H
#define PERFLAB_WORKER_DEVICE_CUDA_CUPTI_LAUNCHES_H

#include "worker/device/device.h"

#include <cuda.h>

struct cubin {
    struct span image; /* empty if it has no line tables */
    uint64_t checksum; /* by which samples name it */
};

struct variable_copy {
    CUdeviceptr original, copy;
    size_t bytes;
};

/* Launches of one function in one shape. */
struct launched_kernel {
    struct kernel_facts facts; /* its name and shape */
    CUfunction function;
    CUmodule module;
    const struct cubin *cubin; /* or NULL */
    /* If set, it is launched instead. It then gets the module's variables, and hands them back. */
    CUfunction substitute;
    struct variable_copy *variables;
    size_t variable_count;
};

struct launched_kernels {
    struct launched_kernel *items;
    size_t count;
    struct arena arena;
};

/* Modules that were loaded before this stay unknown. */
bool launches_open(void);
/* Until it is called with NULL, launches are added to that list. Those of graphs are not seen. */
void launches_follow(struct launched_kernels *kernels);
/* The latest module with a kernel of that name and with line tables; or NULL. */
const struct cubin *launches_find_cubin(const char *name);

#endif
