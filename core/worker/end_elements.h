/* A reduction that leaves out its first or last few terms is within any tolerance, and so is a
 * maximum that does not look at them. So each end of the inputs is made very large in turn. A
 * variant is wrong if an output of the reference's then changes, and its own does not. */
#ifndef PERFLAB_WORKER_END_ELEMENTS_H
#define PERFLAB_WORKER_END_ELEMENTS_H

#include "worker/reference_run.h"

/* Whether the problem is a workload's that has such an output, and a reference to ask. */
bool ends_can_be_tested(const struct problem *problem);

/* Tests the prepared variant. Asks for STUDY_ENDS if the reference is needed to decide. */
bool ends_test(struct problem *problem);
/* Makes or recalls that study: each answer's `used_ends` gets bit 0 if it depends on the first
 * elements, and bit 1 if on the last. */
bool ends_provide(struct reference_run *run);

#endif
