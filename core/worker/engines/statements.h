/* Runs the statements of a variant, or those of a workload, one key at a time. */
#ifndef PERFLAB_WORKER_ENGINES_STATEMENTS_H
#define PERFLAB_WORKER_ENGINES_STATEMENTS_H

#include "spec/binding.h"
#include "worker/problem/problem.h"

struct statements;

/* `library` holds their code. NULL, after perflab_fail, if they cannot be run. */
struct statements *statements_new(const struct bound_variant *bound, void *library,
                                  perflab_case *c);
/* Reads the addresses of the bound buffers, which are their `data`, and the bound numbers. */
void statements_take_values(struct statements *statements, perflab_case *c);
/* Setup must come first and teardown last, even if the variant lacks them. After a failure, which
 * names the key's line, no other key runs. */
perflab_status statements_run(struct statements *statements, perflab_case *c,
                              enum statement_key key);
/* What verify has left in `error`. */
double statements_result(const struct statements *statements);
/* After setup: the variables that it has put on the stack. */
struct span statements_stack(const struct statements *statements);
/* Takes NULL too. */
void statements_free(struct statements *statements);

/* A buffer's extents in Fortran's order, in which the first index runs fastest. With a rank of 1,
 * that is its count. */
void put_fortran_sizes(int64_t sizes[MAX_RANK], const struct shape *shape, size_t rank);

#endif
