/* y = 2x and index[i] = i, with the faults that either device can commit. */
#ifndef PERFLAB_TESTS_FAULTY_H
#define PERFLAB_TESTS_FAULTY_H

#include "spin.h"

enum fault {
    NO_FAULT,
    WRONG_ANSWER,
    SKIPS_ELEMENT,
    SKIPS_INTEGER,
    WRITES_NAN,
    CHANGES_INPUT,
    WRITES_BEFORE,
    WRITES_PAST,
    WRITES_BEFORE_SCRATCH,
    WRITES_PAST_SCRATCH,
    ILLEGAL_ACCESS
};

struct faulty_job {
    GLOBAL float *x, *y, *scratch;
    GLOBAL int *index;
    unsigned long long n;
    unsigned long long delay_nanoseconds;
    enum fault fault;
};

/* Only WRONG_ANSWER touches the half of y that verify looks at. The core must find the rest. */
ON_EITHER_DEVICE void compute_element(struct faulty_job job, unsigned long long i)
{
    const enum fault fault = i == job.n - 1 ? job.fault : NO_FAULT;
    if (i == 0)
        spin_for(job.delay_nanoseconds);
    if (fault != SKIPS_ELEMENT)
        job.y[i] = 2 * job.x[i] + (float)(i == 0 && job.fault == WRONG_ANSWER);
    if (fault != SKIPS_INTEGER)
        job.index[i] = (int)i;
    job.scratch[i] = 1;

    if (fault == WRITES_NAN)
        job.y[i] = __builtin_nanf("");
    else if (fault == CHANGES_INPUT)
        job.x[i] = -1;
    else if (fault == WRITES_BEFORE)
        job.y[-1] = 1;
    else if (fault == WRITES_PAST)
        job.y[job.n] = 1;
    else if (fault == WRITES_BEFORE_SCRATCH)
        job.scratch[-1] = 1;
    else if (fault == WRITES_PAST_SCRATCH)
        job.scratch[job.n] = 1;
    else if (fault == ILLEGAL_ACCESS)
        job.y[1ULL << 44] = 1;
}

#endif
