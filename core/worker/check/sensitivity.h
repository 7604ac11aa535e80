/* How much each element of a workload's answer moves when its inputs do. The default tolerance
 * needs that only for an output which fails without it, and it costs five runs of the reference. So
 * the failing output is saved, and the supervisor asks again with STUDY_SENSITIVITY. */
#ifndef PERFLAB_WORKER_CHECK_SENSITIVITY_H
#define PERFLAB_WORKER_CHECK_SENSITIVITY_H

#include "worker/check/reference_run.h"

/* After a verdict that failed: saves the outputs and asks for the study, if it could help. False if
 * that has stopped the case. */
bool sensitivity_request(struct problem *problem);

/* Measures or recalls it. The case is wrong if the saved outputs still fail. */
bool sensitivity_provide(struct reference_run *run);

#endif
