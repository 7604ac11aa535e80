/* Why a case takes as long as it does, from its stored results. */
#ifndef PERFLAB_PRESENT_DIAGNOSIS_H
#define PERFLAB_PRESENT_DIAGNOSIS_H

#include "results/study.h"
#include "util/strbuf.h"

/* "unknown" for a case that is not sound. */
const char *limiter_of(const struct outcome *outcome);
/* Whether its limiter is one that can be fixed. */
bool has_fault(const struct outcome *outcome);

/* How many times faster fixing that would make it; NaN if it has no fault, or there is no telling.
 */
double estimated_gain(const struct outcome *outcome);

/* Adds the variant's share of its roof and what that means, with the evidence, the first line, what
 * to change and the likely gain. Nothing, if nothing is known. `on_fewer`, which may be NULL, is
 * the same CPU case on fewer threads. */
void add_diagnosis(struct strbuf *to, const struct outcome *outcome,
                   const struct outcome *on_fewer);

#endif
