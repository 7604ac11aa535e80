/* Checks a spectrum in extended precision, without an FFT library or a reference spectrum. Every
 * bin takes part in a weighted sum whose value follows from the input alone. folding.c and
 * windows.c each explain one such identity.
 *
 * The error is the largest residual of a sum, divided by the 2-norm of its weights and by the
 * RMS of the spectrum. With u the unit roundoff and N = n^rank, the tolerance is 24 u sqrt(1 +
 * log2 N).
 *
 * The rounding errors in a transform's log2 N stages are nearly independent, so its relative RMS
 * error is c u sqrt(log2 N). c is under 1 for small factors, and up to about 3 where a large
 * prime is done by convolution. Each scaled residual is normal with that deviation, and the
 * largest of ten million lies about 4 deviations out. That gives 12, and the tolerance is twice
 * as much. The bound has to be statistical: the worst case puts u log2 N of the whole norm in a
 * single bin, and would let a bad element through.
 *
 * In f32 the tolerance is at most 8e-6, so it rejects all of these:
 *
 *     mistake                                   error
 *     one bin off by 1% of the RMS, folded      0.007 / sqrt(lines), at least 1.4e-5
 *     the same, by windows                      0.004 / n^(1/4) or more, 1.8e-5 at n = 2^31
 *     scaled by 1.0001                          1e-4
 *     rounded to TF32                           4e-4
 *     conjugated, transposed or shifted         1 */
#ifndef FFT_VERIFY_H
#define FFT_VERIFY_H

#include <perflab/plugin.h>

perflab_status verify_spectrum(perflab_case *c, perflab_verdict *verdict);

/* For any shape, at a cost of n^2 beyond reading the buffers. */
perflab_status error_by_folding(perflab_case *c, double *error);
/* For rank 1 and n of 256 or more, at a cost that is linear in n. */
perflab_status error_by_windows(perflab_case *c, double *error);

/* The RMS of the true spectra of `count` transforms, by Parseval's theorem. */
double spectrum_rms(const perflab_case *c, uint64_t first, uint64_t count);

#endif
