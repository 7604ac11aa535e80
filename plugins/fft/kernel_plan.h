/* Decides which of a plan's passes share a kernel, and how each kernel uses the L2 cache.
 *
 * When two passes share a kernel, the data between them never reaches main memory. It stays in
 * one of two places:
 *
 * - On Hopper, in the shared memory of a thread-block cluster. A complex plane or line, or a
 *   real line, must divide evenly among up to 16 blocks of at most 64 KiB. A chip with 112
 *   multiprocessors or fewer takes up to 8 blocks. A cluster also replaces a tile so large that
 *   its block would have a multiprocessor to itself.
 * - Otherwise in the L2 cache, if the data is larger than the cache but a plane or line takes at
 *   most about a third of it. The second pass follows closely behind the first.
 *
 * Of the kernels that remain, every second one starts at the end of the data, which the one
 * before left in the cache. */
#ifndef FFT_KERNEL_PLAN_H
#define FFT_KERNEL_PLAN_H

#include "pass_plan.h"

void plan_kernels(struct plan *plan);

#endif
