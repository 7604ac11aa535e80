#include "roots.h"

extern "C" __global__ void roots(roots_job job)
{
    __shared__ volatile double shared[128];
    const unsigned long long i = job.first + blockIdx.x * 1ULL * blockDim.x + threadIdx.x;
    if (job.steps & OMITS_BARRIER)
        shared[threadIdx.x] = 0;
    if (i >= job.end)
        return;
    const bool reads_shared = job.steps & (ADDS_UNSET_SHARED | OMITS_BARRIER);
    /* Scaled to nothing, so that only a NaN shows. */
    work_on(job, i, reads_shared ? shared[threadIdx.x ^ 32] * 0 : 0);
    if (job.steps & SUMS_ATOMICALLY) {
        const double a = element_at(job.a, job.type, i);
        const double b = element_at(job.b, job.type, i);
        atomicAdd(&job.gap[i], fabs(a - b));
    }
}
