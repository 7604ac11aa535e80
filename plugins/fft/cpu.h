/* cpu/fftw, which runs on the core's pinned OpenMP threads. Measuring a plan needs a second copy
 * of the input. Wisdom is cached for each size, kind, precision, thread count and processor
 * model. */
#ifndef FFT_CPU_H
#define FFT_CPU_H

#include <perflab/plugin.h>

perflab_status cpu_plan(perflab_case *c);
perflab_status cpu_run(perflab_case *c);
void cpu_release(perflab_case *c);

#endif
