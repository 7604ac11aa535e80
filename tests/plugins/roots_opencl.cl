#include "roots.h"

__kernel void roots(__global const void *a, __global const void *b, __global const double *gain,
                    __global void *out, __global double *gap, __global double *scratch, ulong n,
                    double least, int type, int newton_steps, uint steps,
                    __local volatile double *shared)
{
    const struct roots_job job = {a, b, gain,  out,  gap,          scratch, n,
                                  0, n, least, type, newton_steps, steps};
    /* Scaled to nothing, so that only a NaN shows. */
    if (get_global_id(0) < n)
        work_on(job, get_global_id(0), steps & ADDS_UNSET_SHARED ? shared[get_local_id(0)] * 0 : 0);
}
