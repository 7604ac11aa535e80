/* Busy waits of a known length, for either device. */
#ifndef PERFLAB_TESTS_SPIN_H
#define PERFLAB_TESTS_SPIN_H

#ifdef __OPENCL_VERSION__
#define GLOBAL __global
#else
#define GLOBAL
#endif

struct spin_job {
    unsigned long long nanoseconds;
    GLOBAL unsigned *out;
    unsigned answer;
};

#ifdef __CUDACC__
#define ON_EITHER_DEVICE __device__ inline

__device__ inline unsigned long long nanoseconds_now()
{
    unsigned long long now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}
#elif defined __OPENCL_VERSION__
#define ON_EITHER_DEVICE static inline
#else
#define ON_EITHER_DEVICE static inline

#include <time.h>

static inline unsigned long long nanoseconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000ULL + now.tv_nsec;
}
#endif

ON_EITHER_DEVICE void spin_for(unsigned long long nanoseconds)
{
#ifdef __OPENCL_VERSION__
    /* OpenCL has no clock, but no device makes eight turns in a nanosecond. NVIDIA's compiler
     * drops a loop whose only effect is on a volatile counter. */
    for (volatile ulong turn = 0; turn < 8 * nanoseconds; turn++)
        mem_fence(CLK_LOCAL_MEM_FENCE);
#else
    if (nanoseconds == 0)
        return;
    const unsigned long long end = nanoseconds_now() + nanoseconds;
    while (nanoseconds_now() < end)
        continue;
#endif
}

/* The answer is written first, so that the store overlaps the wait. */
ON_EITHER_DEVICE void answer_and_spin(struct spin_job job)
{
    *job.out = job.answer;
    spin_for(job.nanoseconds);
}

#endif
