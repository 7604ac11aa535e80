/* Compares every element of C with a product in higher precision, from the B that the call used.
 *
 * The error is the largest |C - A B| / (|A| |B|), and the tolerance is (dim + 1) u, where u is
 * the unit roundoff. A sum of dim products, in any order and with or without fused
 * multiply-adds, is off by at most dim u / (1 - dim u) of |A| |B|. The extra u covers that
 * denominator and the reference's own rounding. TF32 operands, which round by 2^-11, are far
 * beyond the tolerance even at dim = 64.
 *
 * A generated B must lie in (0, 1] and be uniform, and so must the gaps between its neighbours,
 * modulo 1. Each cumulative histogram of N values must stay within sqrt(ln(2 / p) / (2 N)) of
 * the diagonal. That is the Dvoretzky-Kiefer-Wolfowitz bound, where p is the chance of rejecting
 * a correct generator. */
#ifndef BATCHMM_VERIFY_H
#define BATCHMM_VERIFY_H

#include <perflab/plugin.h>

perflab_status verify_products(perflab_case *c, perflab_verdict *verdict);

#endif
