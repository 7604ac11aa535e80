/* The host side of the GPU variants. */
#ifndef BATCHMM_GPU_H
#define BATCHMM_GPU_H

#include <perflab/plugin.h>

/* Makes what every GPU variant needs. gpu_close undoes it and any gpu_prepare_*, even if they
 * failed. */
perflab_status gpu_open(perflab_case *c);
void gpu_close(perflab_case *c);

/* Enqueues a fresh B, uniform in (0, 1]. */
perflab_status gpu_draw(perflab_case *c);

perflab_status gpu_run_naive(perflab_case *c);
perflab_status gpu_prepare_tuned(perflab_case *c);
perflab_status gpu_run_tuned(perflab_case *c);
perflab_status gpu_prepare_cublas(perflab_case *c);
perflab_status gpu_run_cublas(perflab_case *c);

#endif
