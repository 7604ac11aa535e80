/* Lays out a tile in shared memory between its stages, so that few threads meet in a bank. */
#ifndef FFT_PADDING_PLAN_H
#define FFT_PADDING_PLAN_H

#include "tile_plan.h"

/* Sets each stage's period and padding, and the tile's shared bytes. */
void pad_exchanges(struct tile *tile, const struct budget *budget, bool shares_results);

#endif
