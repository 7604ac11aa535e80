/* A reduction that leaves out a few terms is within any tolerance, and a maximum that does not look
 * at some elements is usually right by luck. So the inputs are made very large at a few places in
 * turn. A variant is wrong if an output of the reference's then changes, and its own does not. */
#ifndef PERFLAB_WORKER_CHECK_DROPPED_TERMS_H
#define PERFLAB_WORKER_CHECK_DROPPED_TERMS_H

#include "worker/check/reference_run.h"

/* Whether the problem is a workload's that has such an output, and a reference to ask. */
bool terms_can_be_tested(const struct problem *problem);

/* Tests the prepared variant. Asks for STUDY_TERMS if the reference is needed to decide. */
bool terms_test(struct problem *problem);
/* Makes or recalls that study: each answer's `used_places` gets a bit for each place that it
 * depends on. */
bool terms_provide(struct reference_run *run);

#endif
