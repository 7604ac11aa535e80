/* The CPU variants. Each shares the elements among OpenMP's threads. */
#ifndef INTENSITY_CPU_H
#define INTENSITY_CPU_H

#include "chain.h"

#include <perflab/plugin.h>

void chain_scalar(const struct chain *work, perflab_type type);
void chain_simd(const struct chain *work, perflab_type type, perflab_simd simd);

#endif
