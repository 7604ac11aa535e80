/* gpu/split: an f32 product from three narrower ones, high high + high low + low high. The prelude
 * gives the route: SHALLOW, THIN, SMALL or else wgmma; a tile's ROWS and COLUMNS; and which
 * operands are split ahead. */
#include "arguments.h"

#ifdef __CUDA_ARCH_FEAT_SM90_ALL

typedef float real;

#include "split_parts.cuh"
#include "split_plain.cuh"
#include "sum_slices.cuh"

#if SHALLOW
#include "split_shallow.cuh"
#elif THIN
#include "split_thin.cuh"
#elif SMALL
#include "split_small.cuh"
#else
#include "hopper.cuh"
#include "split_panels.cuh"
#include "split_ring.cuh"

#include "split_fetch.cuh"
#include "split_totals.cuh"

#include "split_tiles.cuh"
#endif

#endif
