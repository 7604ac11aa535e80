/* The CPU variants.
 *
 * cpu/simd uses shuffles if whole matrices, or pairs of rows, fill a vector evenly. Otherwise it
 * cuts a matrix into the largest even tiles that the registers hold. When a call moves more than
 * 32 MiB, results wait in the first-level cache and leave it by non-temporal stores, interleaved
 * with the next products. Threads that finish early then help the others. cpu/libxsmm shares the
 * work among threads in the same way. */
#ifndef BATCHMM_CPU_H
#define BATCHMM_CPU_H

#include <perflab/plugin.h>

perflab_status cpu_run_naive(perflab_case *c);
perflab_status cpu_run_simd(perflab_case *c);
perflab_status cpu_run_libxsmm(perflab_case *c);

#endif
