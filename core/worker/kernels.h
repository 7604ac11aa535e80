/* A variant's GPU kernels, from its module to a launch. */
#ifndef PERFLAB_WORKER_KERNELS_H
#define PERFLAB_WORKER_KERNELS_H

#include "worker/device/compiler.h"
#include "worker/problem.h"

/* Compiles a module's source for a compute capability, with the problem's values and tuning. */
bool kernels_compile(struct problem *problem, const perflab_module *module, int capability,
                     struct compiled *compiled);

bool kernels_load(struct problem *problem);
void kernels_unload(struct problem *problem);

perflab_status kernels_launch(perflab_case *c, const char *kernel, const perflab_grid *grid,
                              const void *arguments);

#endif
