/* Each BLAS has its own way to be given threads, and to say what it is. */
#ifndef GEMM_BLAS_THREADS_H
#define GEMM_BLAS_THREADS_H

#include "../common/cpu_library.h"

#define OPENBLAS_FILE "libopenblas.so.0"

/* Begins with the default, and ends with a NULL choice. */
extern const struct cpu_library known_blas[];

/* `gemm` is one of the library's functions. */
void start_blas(perflab_case *c, void *library, void *gemm);

#endif
