#include "faulty.h"

__kernel void compute(__global float *x, __global float *y, __global float *scratch,
                      __global int *index, ulong n, ulong delay_nanoseconds, int fault)
{
    const struct faulty_job job = {x, y, scratch, index, n, delay_nanoseconds, fault};
    if (get_global_id(0) < n)
        compute_element(job, get_global_id(0));
}
