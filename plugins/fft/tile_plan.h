/* Fits a pass's lines to a block: its stages, threads and shared memory. */
#ifndef FFT_TILE_PLAN_H
#define FFT_TILE_PLAN_H

#include "passes.h"

#include <stdbool.h>

enum {
    MAX_FACTORS = 16,
    LARGE_TILE_BYTES = 65536 /* beyond it, no other block computes while this one loads */
};

struct budget {
    number complex_bytes, shared_bytes;
};

struct tile_request {
    number lines;      /* in the whole pass */
    number lengths[3]; /* of a line's axes, the innermost first; 0 for none */
    bool in_columns, transposes, convolves, permutes, untangles, pairs;
    bool runs_once; /* so its speed does not matter */
};

/* How many neighbouring elements a stage's threads read, and write, side by side. */
static inline number run_before(const struct stage *stage)
{
    return stage->length / stage->radix * stage->inner;
}

static inline number run_after(const struct stage *stage)
{
    return (stage->convolves ? 1 : stage->done) * stage->inner;
}

/* `count` factors of at most `limit`, the largest first and as small as it can be. */
bool factor_evenly(number length, int count, number limit, number *factors);
/* The largest radix, but for primes, which cannot be split and may be up to twice that. */
number usual_largest_radix(const struct budget *budget);
/* The fewest radices, the largest first. Gives their count, or 0 if a prime is too large. */
int choose_radices(const struct budget *budget, number length, number radices[MAX_FACTORS]);
bool plan_tile(const struct budget *budget, const struct tile_request *request, struct tile *tile);

/* These give the tiles of two passes one size of block, or leave them alone if that would not do.
 * The first chooses their lines. The second is for a cluster, where the lines are given. */
bool match_tiles(const struct budget *budget, const struct tile_request requests[2],
                 struct tile *first, struct tile *second);
bool cluster_tiles(const struct budget *budget, const struct tile_request requests[2],
                   const number lines[2], struct tile *first, struct tile *second);

bool is_prime(number n);

#endif
