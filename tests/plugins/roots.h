/* out = gain * sqrt(a) + b by Newton's steps, and gap = |a - b|, in any of four types, with the
 * slips that either device can make. */
#ifndef PERFLAB_TESTS_ROOTS_H
#define PERFLAB_TESTS_ROOTS_H

#include "spin.h"

enum element {
    ELEMENT_F32,
    ELEMENT_F64,
    ELEMENT_I32,
    ELEMENT_U16
};

/* What one pass over the elements does. */
enum step {
    FINDS_ROOT = 1,
    SAVES_ROOT = 2,
    LOADS_ROOT = 4,
    WRITES_OUT = 8,
    FINDS_GAP = 16,
    SAVES_GAP = 32,
    LOADS_GAP = 64,
    WRITES_GAP = 128,
    PACKS_GAIN = 256,
    LOADS_GAIN = 512,
    PASSES_OVER_WRITTEN = 1024,
    ADDS_UNSET_SCRATCH = 2048,
    READS_BEFORE_START = 4096,
    DROPS_LAST = 8192,
    /* On a GPU only. */
    ADDS_UNSET_SHARED = 16384,
    OMITS_BARRIER = 32768,
    SUMS_ATOMICALLY = 65536,

    ALL_OUT = FINDS_ROOT | WRITES_OUT,
    ALL_GAP = FINDS_GAP | WRITES_GAP,
    ALL_STEPS = ALL_OUT | ALL_GAP
};

struct roots_job {
    GLOBAL const void *a, *b;
    GLOBAL const double *gain;
    GLOBAL void *out;
    GLOBAL double *gap, *scratch; /* scratch has three rows of n: roots, gaps and gains */
    unsigned long long n, first, end;
    double least; /* smaller inputs count as this */
    enum element type;
    int newton_steps;
    unsigned steps;
};

ON_EITHER_DEVICE double element_at(GLOBAL const void *array, enum element type,
                                   unsigned long long i)
{
    return type == ELEMENT_F32   ? (double)((GLOBAL const float *)array)[i]
           : type == ELEMENT_F64 ? ((GLOBAL const double *)array)[i]
           : type == ELEMENT_I32 ? (double)((GLOBAL const int *)array)[i]
                                 : (double)((GLOBAL const unsigned short *)array)[i];
}

ON_EITHER_DEVICE double at_least(double value, double least)
{
    return value < least ? least : value;
}

ON_EITHER_DEVICE void put_element(GLOBAL void *array, enum element type, unsigned long long i,
                                  double value)
{
    if (type == ELEMENT_F32)
        ((GLOBAL float *)array)[i] = (float)value;
    else if (type == ELEMENT_F64)
        ((GLOBAL double *)array)[i] = value;
    else if (type == ELEMENT_I32)
        ((GLOBAL int *)array)[i] = (int)value;
    else
        ((GLOBAL unsigned short *)array)[i] = (unsigned short)value;
}

ON_EITHER_DEVICE double newton_root(double square, int steps)
{
    double root = 64;
    for (int step = 0; step < steps; step++)
        root = (root + square / root) / 2;
    return root;
}

/* `noise` is added to the gap, and is rightly zero. */
ON_EITHER_DEVICE void work_on(struct roots_job job, unsigned long long i, double noise)
{
    const unsigned steps = job.steps;
    GLOBAL double *const saved = job.scratch + i;
    if (steps & PASSES_OVER_WRITTEN && job.gap[i] >= 0)
        return;
    const double a = at_least(element_at(job.a, job.type, i), job.least);
    const double b = at_least(element_at(job.b, job.type, i), job.least);
    const double root = steps & FINDS_ROOT   ? newton_root(a, job.newton_steps)
                        : steps & LOADS_ROOT ? saved[0]
                                             : 0;
    const double gap = steps & LOADS_GAP ? saved[job.n] : a > b ? a - b : b - a;
    const double gain = steps & LOADS_GAIN ? saved[2 * job.n] : job.gain[i];
    if (steps & SAVES_ROOT)
        saved[0] = root;
    if (steps & SAVES_GAP)
        saved[job.n] = gap;
    if (steps & PACKS_GAIN)
        saved[2 * job.n] = gain;
    if (steps & ADDS_UNSET_SCRATCH)
        noise += saved[0];
    if (steps & READS_BEFORE_START)
        noise += (job.gain + i)[-1] * 0;
    if (steps & DROPS_LAST && i == job.n - 1)
        noise -= gap + 2;
    if (steps & WRITES_OUT)
        put_element(job.out, job.type, i, gain * root + b);
    if (steps & WRITES_GAP)
        job.gap[i] = gap + noise;
}

#endif
