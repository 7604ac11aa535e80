/* Binds a workload spec to what a plan knows, to find its mistakes and to apply `require`. */
#ifndef PERFLAB_PLAN_SPEC_CASES_H
#define PERFLAB_PLAN_SPEC_CASES_H

#include "plan/plan.h"

/* What is wrong whatever the values. Also marks the parameters that each variant names as used. */
void check_spec_names(struct plugin_info *tables, struct diagnostics *diagnostics);

/* What is wrong with an experiment's values, such as a size that is not whole. */
void check_spec_cases(const struct plan *plan, const struct experiment *experiment,
                      struct diagnostics *diagnostics);

bool has_requirement(const struct variant_info *variant);
/* Whether a case meets its variant's `require`, if it has one. Unless it `is_configured`, its
 * searched tunables are taken as unknown. */
bool case_meets_requirement(const struct plan_case *one, bool is_configured);

#endif
