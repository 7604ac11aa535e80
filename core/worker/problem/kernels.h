/* A variant's GPU kernels, from its module to a launch. */
#ifndef PERFLAB_WORKER_PROBLEM_KERNELS_H
#define PERFLAB_WORKER_PROBLEM_KERNELS_H

#include "worker/device/compiler.h"
#include "worker/problem/problem.h"

/* Gives the variant its module of machine code. */
bool kernels_load(struct problem *problem, const void *image);
void kernels_unload(struct problem *problem);
/* Keeps a copy of a buffer at an address on the GPU. */
bool kernels_bind_memory(struct problem *problem, const char *symbol, struct span to,
                         const perflab_buffer *from);

/* For a kernel that asks for more than the chip has. */
static inline enum case_status status_when_too_large(const struct problem *problem)
{
    return problem->instance->choice.searching ? STATUS_SKIPPED : STATUS_ERROR;
}

/* The plugin's services. */
perflab_status kernels_launch_call(perflab_case *c, const perflab_kernel_call *call, size_t size);
perflab_status kernels_opencl_memory(perflab_case *c, const void *address, void **memory);
perflab_status kernels_bind_symbol(perflab_case *c, const char *symbol, const perflab_buffer *from);
perflab_status kernels_launch(perflab_case *c, const char *kernel, const perflab_grid *grid,
                              const void *arguments);

#endif
