/* In a live comparison, a variant is built as its own side's copy of the experiment file says. The
 * workload and the experiments stay those of the file that was named, so that both sides get the
 * same problems. */
#ifndef PERFLAB_PLAN_LIVE_SECTIONS_H
#define PERFLAB_PLAN_LIVE_SECTIONS_H

#include "ini/document.h"
#include "plan/plan.h"

/* Each is NULL if that build has no copy. */
struct live_copies {
    struct document *old, *own;
};

struct live_copies live_copies_read(const struct plan_request *request,
                                    struct diagnostics *diagnostics);
void live_copies_free(struct live_copies *copies);

/* A section for `variant`, which is named WORKLOAD:NAME, that needs none of its workload's
 * defaults. It follows `copy`, or else the file in which `variant` and `workload` stand. Either of
 * `copy` and `workload` may be NULL. It is to be freed, before the documents are. */
struct section live_section(const struct document *copy, const struct section *workload,
                            const struct section *variant);
/* Takes those defaults out of a workload's section. */
void remove_variant_defaults(struct section *workload);

/* Whether the old build's copy has the variant, and this build's has it no more. */
bool is_dropped(const struct live_copies *copies, const char *variant);

#endif
