/* gpu/tuned: perflab's own transforms, compiled for each problem.
 *
 * A transform is limited by memory, so the plan makes as few passes through memory as it can. In
 * a pass, a block loads a tile of lines and works through Stockham stages in registers,
 * exchanging values through shared memory. A stage's radix is up to 32, or a prime up to 61 (in
 * f64, 16 and 31). Twiddles are computed, not looked up.
 *
 * - A line that fits a tile takes one pass, and so do two or three whole axes that fit one. On
 *   an H100 a tile holds about 20,000 points in f32.
 * - Each further axis takes one pass, over tiles of neighbouring columns.
 * - An axis that is too long for a tile takes two passes up to 2^24 points, and more beyond.
 * - A prime n beyond the largest radix uses Rader's convolution of n - 1 points, in one pass per
 *   axis. For that, n - 1 must fit a tile and have no factor above 31 (in f64, 13), and it must
 *   be less work than Bluestein's.
 * - Any other n with such a prime factor uses Bluestein's convolution of about 2 n points. So
 *   does two or three times a prime above 32 (in f64, 16). It takes one pass if it fits a tile,
 *   and otherwise three or more.
 *
 * A convolution's table and filter are made once, as part of the first call.
 *
 * Real input takes about half the work of complex input, in one of three ways:
 *
 * - Lines of even length that fit a tile, and longer ones whose length is a multiple of 4, are
 *   transformed as complex lines of half the length.
 * - Lines that fit a tile but have an odd length, or need a convolution, are transformed two at
 *   a time, as the real and imaginary parts of one line. Both then have rounding errors in
 *   proportion to the larger, even if they belong to different transforms.
 * - Any others are transformed as complex lines, and half of the bins are kept. */
#ifndef FFT_TUNED_H
#define FFT_TUNED_H

#include <perflab/plugin.h>

extern const perflab_module tuned_module;

perflab_status tuned_plan(perflab_case *c);
perflab_status tuned_run(perflab_case *c);

#endif
