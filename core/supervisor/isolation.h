/* When a worker is replaced. A fresh process keeps one variant from helping or harming another, but
 * starting a GPU takes a second, so a worker serves many cases. These rules read only their
 * arguments. A worker may also ask to be replaced, which worker_ask sees to. */
#ifndef PERFLAB_SUPERVISOR_ISOLATION_H
#define PERFLAB_SUPERVISOR_ISOLATION_H

#include "plan/plan.h"
#include "supervisor/worker_process.h"

/* After any reply; and after that of a perturbation test. */
bool reply_taints_worker(const json_t *reply);
bool test_taints_worker(const json_t *reply);

/* Before a case that follows `last`, which is NULL in a worker that has only started the GPU;
 * and before the perturbation test of one with that reply.
 * `plugin_has_stored` says that its static variables have changed with the inputs in an earlier
 * test. */
bool case_needs_fresh_worker(const struct worker *worker, const struct plan_case *last,
                             const struct plan_case *one);
bool test_needs_fresh_worker(const struct worker *worker, const struct plan_case *one,
                             bool is_small_case, bool plugin_has_stored, const json_t *reply);
/* Before the problem of a case, whose cases end before the plan's index `end`. */
bool problem_needs_cold_start(size_t end, const struct plan_case *one);

/* The request's variant, if no other such variant may share its worker; or NULL. */
const struct variant_info *variant_with_libraries(const struct plugin_info *plugin,
                                                  const struct request *request);

#endif
