#include "supervisor/isolation.h"

#include "protocol/warning_codes.h"
#include "spec/workload_spec.h"

#include <math.h>

/* A worker is replaced between variants if that takes no longer than these allow. */
#define CHEAP_SECONDS 0.02
#define CHEAP_SHARE 0.05 /* of max-time */

/* Heap damage, CUDA errors and a changed floating-point mode all outlive their case. */
bool reply_taints_worker(const json_t *reply)
{
    return reply_failed(reply) || reply_warns(reply, WARNING_FP_MODE);
}

/* A variant that has failed may have kept its answer to the other inputs for good. */
bool test_taints_worker(const json_t *reply)
{
    return reply_is_suspect(reply) && !reply_warns(reply, WARNING_LOOSE_VERIFY);
}

static bool is_cheap_to_renew(const struct worker *worker, const struct plan_case *one)
{
    return worker->renewal_seconds <
           fmax(CHEAP_SECONDS, CHEAP_SHARE * one->experiment->settings.max_time);
}

bool case_needs_fresh_worker(const struct worker *worker, const struct plan_case *last,
                             const struct plan_case *one)
{
    return last ? last->variant != one->variant && is_cheap_to_renew(worker, one)
                : !one->variant->gpu;
}

/* In a fresh process, not even a static variable holds the answer. perflab check has too many cases
 * to start one for each without cause. A case that only reads what an earlier one has stored is not
 * seen to change anything. */
bool test_needs_fresh_worker(const struct worker *worker, const struct plan_case *one,
                             bool is_small_case, bool plugin_has_stored, const json_t *reply)
{
    return reply_changed_statics(reply) || (plugin_has_stored && !one->variant->gpu) ||
           (is_small_case ? one->problem == 0 : is_cheap_to_renew(worker, one));
}

/* A worker with a GPU is never cheap to renew. It is replaced all the same for an experiment's last
 * problem, usually its largest, so that at least there no earlier case helps the first calls.
 * Python's are never cold. */
bool problem_needs_cold_start(size_t end, const struct plan_case *one)
{
    return one->variant->gpu && !is_python(one->variant->spec) &&
           end == one->experiment->first_case + one->experiment->case_count;
}

/* A process loads only one library of a name, so two BLAS could not be told apart in one.
 * A tunable that has a best is taken to choose among libraries. A worker keeps the libraries of
 * kernel files apart by itself. */
const struct variant_info *variant_with_libraries(const struct plugin_info *plugin,
                                                  const struct request *request)
{
    const bool loads = request->kind != REQUEST_COMPILE && request->kind != REQUEST_DROP;
    const long index = plugin && loads ? plugin_info_variant(plugin, request->one.variant) : -1;
    bool has_own = false;
    for (size_t p = 0; index >= 0 && p < plugin->param_count; p++)
        has_own |= plugin->params[p].has_best && plugin->variants[index].uses[p];
    return has_own ? &plugin->variants[index] : NULL;
}
