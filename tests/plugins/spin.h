/* Busy waits of a known length, for either device. */
#ifndef PERFLAB_TESTS_SPIN_H
#define PERFLAB_TESTS_SPIN_H

struct spin_job {
    unsigned long long nanoseconds;
    unsigned *out;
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
    if (nanoseconds == 0)
        return;
    const unsigned long long end = nanoseconds_now() + nanoseconds;
    while (nanoseconds_now() < end)
        continue;
}

/* The answer is written first, so that the store overlaps the wait. */
ON_EITHER_DEVICE void answer_and_spin(struct spin_job job)
{
    *job.out = job.answer;
    spin_for(job.nanoseconds);
}

#endif
