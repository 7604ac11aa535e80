/* Judges C. docs/workloads/gemm.md derives the tolerances. */
#ifndef GEMM_VERIFY_H
#define GEMM_VERIFY_H

#include "gemm.h"

/* In setup, before perflab_allocate. */
struct verifier *declare_verifier(perflab_case *c, const struct problem *p);

perflab_status judge_product(perflab_case *c, const struct problem *p, enum operands operands,
                             perflab_verdict *verdict);

#endif
