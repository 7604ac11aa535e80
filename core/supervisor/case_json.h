/* A case of the plan, as a request to a worker and as a record. `values` are the case's own, or
 * those of one configuration of its search. */
#ifndef PERFLAB_SUPERVISOR_CASE_JSON_H
#define PERFLAB_SUPERVISOR_CASE_JSON_H

#include "plan/plan.h"
#include "protocol/request.h"
#include "results/host.h"

/* The request is to be freed. */
struct request case_request(enum request_kind kind, const struct host *host,
                            const struct plan_case *one, const union value *values);
void case_request_free(struct request *request);

/* What every record of the case holds, as if it were ok. */
json_t *case_record(const struct plan *plan, const struct host *host, const struct plan_case *one,
                    const union value *values);

/* The tunables that the variant uses, as an object. */
json_t *case_tuning(const struct plan_case *one, const union value *values);

/* The same as text, for a message. The caller frees it. */
char *case_tuning_text(const struct plan_case *one, const union value *values);
/* "gpu/tiled n=512 precision=f32", with only what the file set. The caller frees it. */
char *case_text(const struct plan_case *one);

#endif
