/* Every bin takes part in a weighted sum whose value follows from the input alone, so no
 * reference spectrum is ever made. docs/workloads/fft.md derives both identities.
 *
 * An error is the largest residual of a sum, over the size that the sum has for a spectrum of that
 * RMS. It thus estimates a few times the relative RMS error of the transform. */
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
