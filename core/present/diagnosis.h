/* Why a case takes as long as it does, from its stored results. */
#ifndef PERFLAB_PRESENT_DIAGNOSIS_H
#define PERFLAB_PRESENT_DIAGNOSIS_H

#include "results/study.h"
#include "util/strbuf.h"

struct diagnosis {
    const char *limiter; /* "unknown" for a case that failed or is suspect */
    bool is_fault;       /* and so can be fixed */
    double gain;         /* how many times faster that would make it; NaN without an estimate */
    const struct kernel_facts *kernel; /* of several, the one that it is found in; or NULL */
};

struct diagnosis diagnosis_of(const struct outcome *outcome);
/* Of a kernel that has metrics. The gain is that kernel's own. */
struct diagnosis kernel_diagnosis_of(const struct outcome *outcome,
                                     const struct kernel_facts *kernel);

/* Adds the variant's name, what limits it, on which line, the evidence, what to change, the likely
 * gain and its share of the roof. Adds nothing if nothing is known. `on_fewer`, which may be NULL,
 * is the same CPU case on fewer threads. */
void add_diagnosis(struct strbuf *to, const struct outcome *outcome,
                   const struct outcome *on_fewer);
/* The same for a kernel that has metrics, after its name. */
void add_kernel_diagnosis(struct strbuf *to, const struct outcome *outcome,
                          const struct kernel_facts *kernel);

#endif
