/* gpu/cufft. Defined only with HAVE_CUFFT. */
#ifndef FFT_GPU_H
#define FFT_GPU_H

#include <perflab/plugin.h>

perflab_status gpu_plan(perflab_case *c);
perflab_status gpu_run(perflab_case *c);
void gpu_release(perflab_case *c);

#endif
