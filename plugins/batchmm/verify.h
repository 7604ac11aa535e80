#ifndef BATCHMM_VERIFY_H
#define BATCHMM_VERIFY_H

#include <perflab/plugin.h>

/* Checks every element of C, and that a generated B is uniform. */
perflab_status verify_products(perflab_case *c, perflab_verdict *verdict);

#endif
