/* The checks that follow a verified case. Each is a request of its own, since it perturbs the
 * plugin: whatever that does to the worker, the case keeps its status. */
#ifndef PERFLAB_SUPERVISOR_PERTURBATION_H
#define PERFLAB_SUPERVISOR_PERTURBATION_H

#include "plan/plan.h"
#include "supervisor/worker_process.h"
#include "util/map.h"

/* What earlier cases have shown, which need not be found out again. Zero is nothing. */
struct test_history {
    bool lists_kernels;         /* of every GPU case, for its record */
    struct map failed_checks;   /* those that have hung or cost a worker, for each variant */
    struct map storing_plugins; /* whose static variables have changed with the inputs */
    struct map verifications;   /* those that have rejected injected faults */
};

void test_history_free(struct test_history *history);

/* Asks for a case to be measured or audited and, if it is right and no mere trial, adds the
 * warnings of the checks to the reply. NULL only when interrupted. */
json_t *ask_and_test(struct worker *worker, const struct plan_case *one, struct request request,
                     struct test_history *history);

#endif
