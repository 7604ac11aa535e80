/* Chooses the convolution for a length with a prime factor beyond the largest radix. */
#ifndef FFT_CONVOLUTION_PLAN_H
#define FFT_CONVOLUTION_PLAN_H

#include "tile_plan.h"

struct convolution bluestein_for(const struct budget *budget, number n, number bins);
/* None unless n is a prime, and this is less work than Bluestein's. */
struct convolution rader_for(const struct budget *budget, number n);

#endif
