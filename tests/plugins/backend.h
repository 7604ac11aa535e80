/* With FOR_OPENCL, a plugin's GPU variants are built for that in place of CUDA. */
#ifndef PERFLAB_TESTS_BACKEND_H
#define PERFLAB_TESTS_BACKEND_H

#include <perflab/plugin.h>

#ifdef FOR_OPENCL
#define BACKEND PERFLAB_OPENCL
#undef HAVE_CUDA
#else
#define BACKEND PERFLAB_CUDA
#endif

/* Each further argument is an address. */
#define LAUNCH_WITH(c, name, launch_grid, ...)                                                     \
    perflab_launch_kernel(c,                                                                       \
                          &(perflab_kernel_call){                                                  \
                              .kernel = (name),                                                    \
                              .grid = (launch_grid),                                               \
                              .arguments = (void *[]){__VA_ARGS__},                                \
                              .argument_count = sizeof((void *[]){__VA_ARGS__}) / sizeof(void *)})

#endif
