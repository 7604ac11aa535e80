#include "faulty.h"

extern "C" __global__ void compute(faulty_job job)
{
    const unsigned long long i = blockIdx.x * 1ULL * blockDim.x + threadIdx.x;
    if (i < job.n)
        compute_element(job, i);
}
