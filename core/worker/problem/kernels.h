/* A variant's GPU kernels, from its module to a launch. */
#ifndef PERFLAB_WORKER_PROBLEM_KERNELS_H
#define PERFLAB_WORKER_PROBLEM_KERNELS_H

#include "worker/device/compiler.h"
#include "worker/problem/problem.h"

/* Compiles a variant's source with the problem's values and tuning: for a compute capability, or
 * for the open OpenCL device. */
bool kernels_compile(struct problem *problem, const perflab_variant *variant, int capability,
                     struct compiled *compiled);

bool kernels_load(struct problem *problem);
void kernels_unload(struct problem *problem);
/* Gives the variant a module of machine code that was made elsewhere. */
bool kernels_load_image(struct problem *problem, const void *image);
/* Keeps a copy of a buffer at an address on the GPU. */
bool kernels_bind_memory(struct problem *problem, const char *symbol, struct span to,
                         const perflab_buffer *from);

/* The plugin's services. */
perflab_status kernels_launch_call(perflab_case *c, const perflab_kernel_call *call, size_t size);
perflab_status kernels_opencl_memory(perflab_case *c, const void *address, void **memory);
perflab_status kernels_bind_symbol(perflab_case *c, const char *symbol, const perflab_buffer *from);
perflab_status kernels_launch(perflab_case *c, const char *kernel, const perflab_grid *grid,
                              const void *arguments);

#endif
