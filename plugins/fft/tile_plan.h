/* Fits a pass's lines to a block: its stages, threads and shared memory. */
#ifndef FFT_TILE_PLAN_H
#define FFT_TILE_PLAN_H

#include "passes.h"

#include <stdbool.h>

enum {
    MAX_FACTORS = 16
};

struct budget {
    number complex_bytes, shared_bytes;
};

struct tile_request {
    number lines;      /* in the whole pass */
    number lengths[3]; /* of a line's axes, the innermost first; 0 for none */
    bool in_columns, transposes, convolves, permutes, untangles;
};

/* `count` factors of at most `limit`, the largest first and as small as it can be. */
bool factor_evenly(number length, int count, number limit, number *factors);
/* The fewest radices that a thread's registers hold. Gives their count, or 0 if a prime is too
 * large. */
int choose_radices(const struct budget *budget, number length, number radices[MAX_FACTORS]);
bool plan_tile(const struct budget *budget, const struct tile_request *request, struct tile *tile);
/* Gives the tiles of two passes one size of block. Leaves them alone if that would not do. */
bool match_tiles(const struct budget *budget, const struct tile_request requests[2],
                 struct tile *first, struct tile *second);

#endif
