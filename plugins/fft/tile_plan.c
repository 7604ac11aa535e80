#include "tile_plan.h"

#include <math.h>
#include <sys/param.h>

enum {
    WARP = 32,
    MAX_THREADS = 1024,
    RESIDENT_THREADS = 1024,
    JOINED_THREADS = 128, /* each block of a joined kernel pays for one signal */
    LEAST_VALUE_BYTES = 128,
    REGISTERS = 65536, /* of a multiprocessor */
    VALUE_BYTES = 256, /* what a thread may hold: the largest radix */
    SECTOR_BYTES = 32, /* the shortest run that wastes no memory traffic */
    BANKS_BYTES = 128, /* and a cache line */
    USUAL_TILE_BYTES = 16384,
    LARGE_TILE_BYTES = 65536, /* beyond it, no other block computes while this one loads */
    ENOUGH_BLOCKS = 256       /* to fill any GPU */
};

bool factor_evenly(number length, int count, number limit, number *factors)
{
    factors[0] = length;
    if (count == 1)
        return length <= limit;
    for (number factor = MAX(2, (number)pow((double)length, 1.0 / count));
         factor <= limit && factor < length; factor++)
        if (length % factor == 0 &&
            factor_evenly(length / factor, count - 1, factor, factors + 1)) {
            factors[0] = factor;
            return true;
        }
    return false;
}

int choose_radices(const struct budget *budget, number length, number radices[MAX_FACTORS])
{
    for (int count = 1; count <= MAX_FACTORS; count++)
        if (factor_evenly(length, count, VALUE_BYTES / budget->complex_bytes, radices))
            return count;
    return 0;
}

static bool add_stage(struct tile *tile, struct stage stage)
{
    if (tile->stage_count == MAX_STAGES)
        return false;
    tile->stages[tile->stage_count++] = stage;
    return true;
}

/* A convolution goes back through the same radices, so that the two middle stages are one. */
static bool add_axis(struct tile *tile, const struct budget *budget, number length, number inner,
                     bool convolves)
{
    number radices[MAX_FACTORS], done = 1;
    const int count = choose_radices(budget, length, radices);
    for (int i = 0; i < (convolves ? 2 * count - 1 : count); i++) {
        const number radix = radices[i < count ? i : 2 * count - 2 - i];
        const bool turns = convolves && i == count - 1;
        if (!add_stage(tile, (struct stage){radix, length, done, inner, .convolves = turns}))
            return false;
        done = turns ? radix : done * radix;
    }
    return count > 0;
}

/* How many neighbouring elements a stage's threads read, and write, side by side. */
static number run_before(const struct stage *stage)
{
    return stage->length / stage->radix * stage->inner;
}

static number run_after(const struct stage *stage)
{
    return (stage->convolves ? 1 : stage->done) * stage->inner;
}

static bool add_stages(struct tile *tile, const struct budget *budget,
                       const struct tile_request *request)
{
    const number shortest_run = SECTOR_BYTES / budget->complex_bytes;
    const number columns = tile->in_columns ? tile->lines : 1;
    const struct stage copy = {
        .radix = 1, .length = tile->points, .done = tile->points, .inner = columns};
    number radices[MAX_FACTORS], inner = columns;
    tile->stage_count = 0;
    if (!choose_radices(budget, request->lengths[0], radices))
        return false;
    if (request->permutes ||
        (!tile->in_columns && radices[0] > 1 && request->lengths[0] / radices[0] < shortest_run))
        add_stage(tile, copy);
    for (int axis = 0; axis < 3 && request->lengths[axis]; inner *= request->lengths[axis++])
        if (!add_axis(tile, budget, request->lengths[axis], inner, request->convolves))
            return false;

    const struct stage *last = &tile->stages[tile->stage_count - 1];
    const bool scatters =
        tile->transposes ? last->length / last->radix < shortest_run
                         : !tile->in_columns && last->radix > 1 && run_after(last) < shortest_run;
    return !(scatters || request->permutes) || request->untangles || add_stage(tile, copy);
}

/* Short runs that lie an even number of runs apart would meet in the same banks. */
static void pad_exchanges(struct tile *tile, const struct budget *budget, bool untangles)
{
    const number exchanges = tile->stage_count - !untangles;
    tile->shared_bytes = 0;
    for (number i = 0; i < exchanges; i++) {
        struct stage *stage = &tile->stages[i];
        const bool suits_reader = stage->radix == 1 && i + 1 < tile->stage_count;
        const number run = suits_reader ? run_before(stage + 1) : run_after(stage);
        const number radix = stage[suits_reader].radix;
        stage->period = run * radix;
        stage->padding = radix % 2 == 0 && run * budget->complex_bytes < BANKS_BYTES ? run : 0;
        if (tile->transposes && i + 1 == exchanges) {
            stage->period = tile->lines;
            stage->padding = tile->lines % 2 == 0;
        }
        const number elements = tile->points * tile->lines;
        const number bytes =
            (elements + elements / stage->period * stage->padding) * budget->complex_bytes;
        tile->shared_bytes = MAX(tile->shared_bytes, bytes);
    }
}

/* An estimate, from what ptxas takes. A large prime's butterfly holds its points twice. */
static number registers_for(const struct tile *tile, const struct budget *budget, number values)
{
    number words = values * budget->complex_bytes / 4 * 3 / 2;
    for (number i = 0; i < tile->stage_count; i++) {
        number radices[MAX_FACTORS];
        const number radix = tile->stages[i].radix;
        if (radix > 7 && !factor_evenly(radix, 2, radix, radices))
            words = MAX(words, (values + radix) * budget->complex_bytes / 4);
    }
    return (words + 16 + 7) / 8 * 8;
}

/* The fewest threads that hold no more than `values` each, in any stage. */
static number threads_for(const struct tile *tile, number values)
{
    number threads = 1;
    for (number i = 0; i < tile->stage_count; i++) {
        const number radix = tile->stages[i].radix;
        threads = MAX(threads, howmany(tile->points * tile->lines / radix, values / radix));
    }
    return roundup(threads, WARP);
}

static bool choose_threads(struct tile *tile, const struct budget *budget)
{
    const number most_values = VALUE_BYTES / budget->complex_bytes;
    number values = LEAST_VALUE_BYTES / budget->complex_bytes;
    for (number i = 0; i < tile->stage_count; i++)
        values = MAX(values, tile->stages[i].radix);
    for (; values <= most_values * 5 / 4; values++) {
        tile->threads = threads_for(tile, values);
        const number registers = registers_for(tile, budget, values);
        /* Each of the four schedulers has its own registers. */
        tile->resident_blocks =
            MIN(REGISTERS / registers / (4 * WARP) * 4 * WARP, RESIDENT_THREADS) / tile->threads;
        tile->resident_blocks = MIN(tile->resident_blocks, 16);
        tile->resident_blocks =
            MIN(tile->resident_blocks, MAX(1, budget->shared_bytes / (tile->shared_bytes + 1)));
        if (tile->resident_blocks > 0 && tile->threads <= MAX_THREADS)
            return true;
    }
    return false;
}

/* Columns go in whole cache lines, where that leaves the tile small and the blocks many. */
static number wished_lines(const struct budget *budget, const struct tile_request *request,
                           number points)
{
    const number line_bytes = points * budget->complex_bytes;
    const number warp_bytes = WARP * VALUE_BYTES / 2;
    number lines = 1;
    while (request->in_columns && lines * budget->complex_bytes < SECTOR_BYTES)
        lines *= 2;
    for (; lines < request->lines; lines *= 2) {
        const bool runs_are_short =
            request->in_columns && lines * budget->complex_bytes < BANKS_BYTES;
        if (2 * lines * line_bytes > (runs_are_short ? LARGE_TILE_BYTES : USUAL_TILE_BYTES) ||
            (lines * line_bytes >= warp_bytes && request->lines / lines < ENOUGH_BLOCKS))
            break;
    }
    return lines;
}

static bool fit_lines(const struct budget *budget, const struct tile_request *request,
                      struct tile *tile)
{
    if (!add_stages(tile, budget, request))
        return false;
    pad_exchanges(tile, budget, request->untangles);
    return tile->shared_bytes <= budget->shared_bytes && choose_threads(tile, budget);
}

bool plan_tile(const struct budget *budget, const struct tile_request *request, struct tile *tile)
{
    *tile = (struct tile){
        .points = 1, .in_columns = request->in_columns, .transposes = request->transposes};
    for (int axis = 0; axis < 3 && request->lengths[axis]; axis++)
        tile->points *= request->lengths[axis];
    const number line_bytes = tile->points * budget->complex_bytes;
    /* A few long lines are done sooner in two passes, on all multiprocessors. */
    if (line_bytes > budget->shared_bytes ||
        (line_bytes > LARGE_TILE_BYTES / 2 && request->lines < ENOUGH_BLOCKS / 8))
        return false;
    const number fewest_lines = request->in_columns ? SECTOR_BYTES / budget->complex_bytes : 1;
    for (tile->lines = wished_lines(budget, request, tile->points); tile->lines >= fewest_lines;
         tile->lines /= 2)
        if (fit_lines(budget, request, tile))
            return true;
    return false;
}

bool match_tiles(const struct budget *budget, const struct tile_request requests[2],
                 struct tile *first, struct tile *second)
{
    struct tile tiles[2] = {*first, *second};
    const number wished = MAX(JOINED_THREADS, MAX(first->threads, second->threads));
    for (int i = 0; i < 2; i++)
        for (struct tile grown = tiles[i]; 3 * grown.threads <= 2 * wished; tiles[i] = grown) {
            grown.lines *= 2;
            if (!fit_lines(budget, &requests[i], &grown))
                break;
        }
    const number threads = MAX(tiles[0].threads, tiles[1].threads);
    const number shared_bytes = MAX(tiles[0].shared_bytes, tiles[1].shared_bytes);
    const number resident_blocks = MIN(tiles[0].resident_blocks * tiles[0].threads,
                                       tiles[1].resident_blocks * tiles[1].threads) /
                                   threads;
    if (resident_blocks == 0)
        return false;
    for (int i = 0; i < 2; i++) {
        tiles[i].threads = threads;
        tiles[i].shared_bytes = shared_bytes;
        tiles[i].resident_blocks = resident_blocks;
    }
    *first = tiles[0];
    *second = tiles[1];
    return true;
}
