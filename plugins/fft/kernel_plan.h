/* Decides which of a plan's passes share a kernel, and how each kernel uses the L2 cache. */
#ifndef FFT_KERNEL_PLAN_H
#define FFT_KERNEL_PLAN_H

#include "pass_plan.h"

void plan_kernels(struct plan *plan);

#endif
