/* Adds faults to a right answer on the host's side, to see whether verify would notice them. */
#ifndef PERFLAB_WORKER_CHECK_FAULT_INJECTION_H
#define PERFLAB_WORKER_CHECK_FAULT_INJECTION_H

#include "worker/problem/problem.h"

/* What the size of a fault is measured against: the RMS of the answers, or 1 if that is 0. */
double fault_scale(const struct buffer *output);

/* A small fault in each whole output and, unless coverage is sampled, in single elements. The case
 * is wrong if one passes. */
bool verify_rejects_small_faults(struct problem *problem, perflab_coverage coverage);

/* Whether verify passes a large fault in a whole output, zeros, or an input in place of half of an
 * output. The answer is lost. */
bool passes_gross_fault(struct problem *problem);

#endif
