/* gpu/split: an f32 product from three f16 ones, high high + high low + low high. The prelude gives
 * the route: SMALL, or else a tile's COLUMNS and which operands are split ahead of the product. */
#include "arguments.h"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

typedef float real;

#include "split_halves.cuh"
#include "sum_slices.cuh"

#if SMALL
#include "split_small.cuh"
#else
#include "hopper.cuh"
#include "split_panels.cuh"
#include "split_tiles.cuh"
#endif

#endif
