#ifndef PERFLAB_CHART_CHECK_H
#define PERFLAB_CHART_CHECK_H

#include "plan/plan.h"

/* Finds the mistakes in a plan's [plot] sections before anything is measured. */
void chart_check_plan(const struct plan *plan, struct diagnostics *diagnostics);

#endif
