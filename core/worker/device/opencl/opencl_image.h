/* A compiled OpenCL program as it is cached and loaded: the driver's binary, and what each kernel
 * takes, which a driver need not tell of a program that it has loaded from a binary. */
#ifndef PERFLAB_WORKER_DEVICE_OPENCL_OPENCL_IMAGE_H
#define PERFLAB_WORKER_DEVICE_OPENCL_OPENCL_IMAGE_H

#include <perflab/plugin.h>
#include <stdbool.h>

enum {
    MOST_KERNEL_PARAMETERS = 64,
    LONGEST_KERNEL_NAME = 255
};

enum parameter_kind {
    PARAMETER_OTHER, /* such as an image, or a struct or a vector by value */
    PARAMETER_NUMBER,
    PARAMETER_BUFFER,
    PARAMETER_LOCAL
};

struct kernel_signature {
    char name[LONGEST_KERNEL_NAME + 1];
    unsigned count;
    struct kernel_parameter {
        unsigned char kind;
        unsigned char type; /* a perflab_type; 0 for a pointer to anything else */
        bool is_const, is_in_constant_memory;
    } parameters[MOST_KERNEL_PARAMETERS];
};

struct opencl_image {
    size_t binary_bytes, kernel_count;
    struct kernel_signature kernels[]; /* then the binary, and the options that it was built with */
};

/* NULL if the program has no such kernel. */
static inline const struct kernel_signature *image_kernel(const struct opencl_image *image,
                                                          const char *name)
{
    for (size_t i = 0; i < image->kernel_count; i++)
        if (strcmp(image->kernels[i].name, name) == 0)
            return &image->kernels[i];
    return NULL;
}

#endif
