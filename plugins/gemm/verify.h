/* Checks C against the exact product.
 *
 * Each row of C is cut into strips of columns. For each strip, a sum with random weights r is
 * compared with A (B r), which is computed once in higher precision (see probe.h). The
 * difference is divided by the norm of r, and by the RMS that the row is expected to have. We
 * call the result the strip's residual.
 *
 * The reported error is the RMS of the residuals. It estimates |C - A B| / |A B| in the
 * Frobenius norm, with every row given the same weight. If a twelfth of the largest residual is
 * greater, that is reported instead, so that a single wrong element shows.
 *
 * Let u be the unit roundoff, and N the number of strips in a row times min(m, k). The tolerance
 * is
 *
 *     T = u (0.75 sqrt(k) + 4) (1 + 10 / sqrt(N)),  plus (u k)^2 / 4 on positive inputs
 *
 * - One rounding has a relative RMS of 0.43 u. A running sum is the least accurate of the usual
 *   orders. It rounds k partial sums whose mean square is at most half the result's, which gives
 *   0.3 u sqrt(k). T allows 2.5 times as much.
 * - The 4 covers rounding the products or splitting the operands, which dominates for small k.
 * - The RMS of a few residuals can lie far above its mean, hence 10 / sqrt(N). A single residual
 *   has an exponential tail, and reaches 8 u sqrt(k) about once in 1e13.
 * - A sum of one sign grows until its smallest terms are rounded away, hence (u k)^2 / 4. This
 *   matters from about k = 1e5 in f32. No tolerance exceeds 0.1, so a plain f32 sum of tens of
 *   millions of positive terms, which stops growing, is wrong.
 *
 * The worst-case bound k u would be too loose to tell precisions apart. TF32 has an error of
 * 2.6e-4 on signed inputs, while T is 3.2e-6 at n = 4096. On positive inputs TF32's rounding
 * averages out to 3.5e-4 / sqrt(k), which T rejects up to k = 7000. Beyond that, rounding the
 * operands hardly harms the result.
 *
 * The TF32 and bf16 variants get two more terms. Rounding the operands adds 2 v (1 + 10 /
 * sqrt(N)), where v is 2^-10 for TF32 and 2^-8 for bf16. The tensor cores truncate the running
 * sum, which adds 0.6 u k. That much noise would hide a wrong element. So these results must
 * also match the product of the rounded operands, with no residual above 12 T + 0.6 u k. If they
 * do not, the reported error is the tolerance times the factor by which they failed.
 *
 * The strips are made narrow enough to reject one element that is off by 1% of C's RMS. Narrow
 * strips make the reference expensive, so in large products they stop at 64 columns. Where such
 * an element could then go unnoticed, the coverage is "sampled". In square products this happens
 * to TF32 and bf16 from about n = 10000. On scaled inputs it happens to them from about n =
 * 2600, and to f32 from about n = 5200. */
#ifndef GEMM_VERIFY_H
#define GEMM_VERIFY_H

#include "gemm.h"

/* In setup, before perflab_allocate. */
struct verifier *declare_verifier(perflab_case *c, const struct problem *p);

perflab_status judge_product(perflab_case *c, const struct problem *p, enum operands operands,
                             perflab_verdict *verdict);

#endif
