#include "tile_plan.h"

#include "padding_plan.h"

#include <math.h>
#include <sys/param.h>

enum {
    WARP = 32,
    MAX_THREADS = 1024,
    RESIDENT_THREADS = 1024,
    CLUSTER_THREADS = 256, /* more would wait longer for each other */
    LEAST_VALUE_BYTES = 128,
    REGISTERS = 65536, /* of a multiprocessor */
    PERMUTING_WORDS = 56,
    VALUE_BYTES = 256, /* what a thread usually holds at most */
    SECTOR_BYTES = 32, /* the shortest run that wastes no memory traffic */
    USUAL_TILE_BYTES = 16384,
    JOINED_TILE_BYTES = 24576, /* each block of a joined kernel pays for one signal */
    ENOUGH_BLOCKS = 256        /* to fill any GPU */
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

number usual_largest_radix(const struct budget *budget)
{
    return VALUE_BYTES / budget->complex_bytes;
}

bool is_prime(number n)
{
    for (number divisor = 2; divisor * divisor <= n; divisor++)
        if (n % divisor == 0)
            return false;
    return n > 1;
}

int choose_radices(const struct budget *budget, number length, number radices[MAX_FACTORS])
{
    const number usual = usual_largest_radix(budget);
    int primes = 0;
    for (number radix = 2 * usual; radix > usual; radix--)
        for (; length % radix == 0 && is_prime(radix); length /= radix)
            radices[primes++] = radix;
    if (primes > 0 && length == 1)
        return primes;
    for (int count = 1; primes + count <= MAX_FACTORS; count++)
        if (factor_evenly(length, count, usual, radices + primes))
            return primes + count;
    return 0;
}

static bool insert_stage(struct tile *tile, number position, struct stage stage)
{
    if (tile->stage_count == MAX_STAGES)
        return false;
    for (number i = tile->stage_count++; i > position; i--)
        tile->stages[i] = tile->stages[i - 1];
    tile->stages[position] = stage;
    return true;
}

static bool add_stage(struct tile *tile, struct stage stage)
{
    return insert_stage(tile, tile->stage_count, stage);
}

/* A convolution goes back through the same radices, so that the two middle stages are one. */
static bool add_way_back(struct tile *tile)
{
    tile->stages[tile->stage_count - 1].convolves = true;
    for (number i = tile->stage_count - 1; i-- > 0;) {
        struct stage stage = tile->stages[i];
        stage.done = stage.length / (stage.done * stage.radix);
        if (!add_stage(tile, stage))
            return false;
    }
    return true;
}

/* If the innermost axis would be read in short runs, the second axis's first stage goes before it.
 * The filter of Rader's convolution is best applied in one turn, by the largest radix. */
static bool add_axes(struct tile *tile, const struct budget *budget,
                     const struct tile_request *request)
{
    number radices[MAX_FACTORS], inner = tile->in_columns ? tile->lines : 1;
    for (int axis = 0; axis < 3 && request->lengths[axis]; inner *= request->lengths[axis++]) {
        const number length = request->lengths[axis];
        const int count = choose_radices(budget, length, radices);
        const bool goes_first = axis == 1 && !request->convolves &&
                                (count > 1 || request->lengths[2]) &&
                                run_before(tile->stages) * budget->complex_bytes < CACHE_LINE_BYTES;
        if (count == 0)
            return false;
        number done = 1;
        for (int i = 0; i < count; i++) {
            const number radix = radices[request->permutes ? count - 1 - i : i];
            if (!insert_stage(tile, goes_first && i == 0 ? 0 : tile->stage_count,
                              (struct stage){radix, length, done, .inner = inner}))
                return false;
            done *= radix;
        }
    }
    return !request->convolves || add_way_back(tile);
}

/* A stage that permutes has a radix only to share its address arithmetic among several points. */
static struct stage copying_stage(const struct tile *tile, bool permutes, number shortest_run)
{
    const number inner = tile->in_columns ? tile->lines : 1;
    number radix = 1;
    for (number i = 0; permutes && i < tile->stage_count; i++)
        if (tile->points / tile->stages[i].radix * inner >= 2 * shortest_run)
            radix = MAX(radix, tile->stages[i].radix);
    return (struct stage){radix, tile->points, tile->points / radix, inner, .permutes = permutes};
}

static bool add_stages(struct tile *tile, const struct budget *budget,
                       const struct tile_request *request)
{
    const number shortest_run = SECTOR_BYTES / budget->complex_bytes;
    tile->stage_count = 0;
    if (!add_axes(tile, budget, request))
        return false;
    const struct stage copy = copying_stage(tile, request->permutes, shortest_run);
    const struct stage *first = tile->stages, *last = &tile->stages[tile->stage_count - 1];
    const bool gathers = !tile->in_columns && first->radix > 1 && run_before(first) < shortest_run;
    const bool scatters =
        tile->transposes ? last->length / last->radix < shortest_run
                         : !tile->in_columns && last->radix > 1 && run_after(last) < shortest_run;
    return (!(gathers || request->permutes) || insert_stage(tile, 0, copy)) &&
           (!(scatters || request->permutes) || request->pairs || add_stage(tile, copy));
}

/* An estimate, from what ptxas takes. It needs the words of the values and a few more, and makes
 * good use of half as many again. A large prime's butterfly holds many points twice, and a short
 * permutation is kept for the way back. */
static number registers_for(const struct tile *tile, const struct budget *budget, number values,
                            bool is_tight)
{
    number words = values * budget->complex_bytes / 4 * (is_tight ? 2 : 3) / 2;
    for (number i = 0; i < tile->stage_count; i++) {
        const number radix = tile->stages[i].radix;
        const number held = MIN(radix, usual_largest_radix(budget));
        if (radix > 7 && is_prime(radix))
            words = MAX(words, (values + held) * budget->complex_bytes / 4);
        if (tile->stages[i].permutes)
            words = MAX(words, PERMUTING_WORDS);
    }
    return roundup(words + 16, 8);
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

/* The tiles of one kernel. */
struct block {
    struct tile *tiles;
    int count;
    number most_threads;
};

static number resident_blocks(struct block block, const struct budget *budget, number threads,
                              number values, bool is_tight)
{
    number blocks = 16;
    for (const struct tile *tile = block.tiles; tile < block.tiles + block.count; tile++) {
        /* Each of the four schedulers has its own registers. */
        const number warps =
            REGISTERS / registers_for(tile, budget, values, is_tight) / WARP / 4 * 4;
        blocks = MIN(blocks, MIN(warps * WARP, RESIDENT_THREADS) / threads);
        blocks = MIN(blocks, MAX(1, budget->shared_bytes / (tile->shared_bytes + 1)));
    }
    return blocks;
}

/* The most threads, unless fewer let a second block share the multiprocessor. For that, single
 * precision can also do with few registers. */
static bool choose_threads(struct block block, const struct budget *budget)
{
    number values = LEAST_VALUE_BYTES / budget->complex_bytes, best_threads = 0, best_blocks = 0;
    for (int t = 0; t < block.count; t++)
        for (number i = 0; i < block.tiles[t].stage_count; i++)
            values = MAX(values, block.tiles[t].stages[i].radix);
    const number most_values = MAX(values, usual_largest_radix(budget)) * 5 / 4;
    for (; values <= most_values && best_blocks < 2; values++) {
        number threads = 0;
        for (int t = 0; t < block.count; t++)
            threads = MAX(threads, threads_for(&block.tiles[t], values));
        number blocks = resident_blocks(block, budget, threads, values, false);
        if (budget->complex_bytes == 8 && blocks < 2)
            blocks = resident_blocks(block, budget, threads, values, true);
        if (threads <= block.most_threads && blocks > best_blocks) {
            best_threads = threads;
            best_blocks = blocks;
        }
    }
    for (int t = 0; t < block.count; t++) {
        block.tiles[t].threads = best_threads;
        block.tiles[t].resident_blocks = best_blocks;
    }
    return best_blocks > 0;
}

/* The narrower the runs of its columns, the larger a tile may grow to widen them. A convolution's
 * long rows are fastest with a block each. */
static number largest_tile_bytes(const struct tile_request *request, number run_bytes,
                                 number line_bytes)
{
    if (!request->in_columns)
        return request->convolves && line_bytes > USUAL_TILE_BYTES / 4 ? line_bytes
                                                                       : USUAL_TILE_BYTES;
    if (run_bytes <= SECTOR_BYTES)
        return 2 * (number)LARGE_TILE_BYTES;
    const bool is_narrow = run_bytes < (number)CACHE_LINE_BYTES << request->untangles;
    return is_narrow ? LARGE_TILE_BYTES : USUAL_TILE_BYTES;
}

/* As many as that allows, while it leaves enough blocks. */
static number wished_lines(const struct budget *budget, const struct tile_request *request,
                           number points)
{
    const number line_bytes = points * budget->complex_bytes;
    const number warp_bytes = WARP * VALUE_BYTES / 2;
    number lines = request->in_columns ? SECTOR_BYTES / budget->complex_bytes : 1;
    for (; lines < request->lines; lines *= 2)
        if (2 * lines * line_bytes >
                largest_tile_bytes(request, lines * budget->complex_bytes, line_bytes) ||
            (lines * line_bytes >= warp_bytes && request->lines / lines < ENOUGH_BLOCKS))
            break;
    return lines;
}

static bool fit_lines(const struct budget *budget, const struct tile_request *request, number lines,
                      struct tile *tile)
{
    struct tile fitted = *tile;
    fitted.lines = lines;
    if (!add_stages(&fitted, budget, request))
        return false;
    pad_exchanges(&fitted, budget, request->untangles || request->pairs);
    if (fitted.shared_bytes > budget->shared_bytes ||
        !choose_threads((struct block){&fitted, 1, MAX_THREADS}, budget))
        return false;
    *tile = fitted;
    return true;
}

bool plan_tile(const struct budget *budget, const struct tile_request *request, struct tile *tile)
{
    *tile = (struct tile){
        .points = 1, .in_columns = request->in_columns, .transposes = request->transposes};
    for (int axis = 0; axis < 3 && request->lengths[axis]; axis++)
        tile->points *= request->lengths[axis];
    const number line_bytes = tile->points * budget->complex_bytes;
    /* A few long lines are done sooner in two passes, on all multiprocessors. */
    const bool is_few = request->lines < ENOUGH_BLOCKS / 8 && !request->runs_once;
    if (line_bytes > budget->shared_bytes || (line_bytes > LARGE_TILE_BYTES / 2 && is_few))
        return false;
    const number fewest_lines = request->in_columns ? SECTOR_BYTES / budget->complex_bytes : 1;
    for (number lines = wished_lines(budget, request, tile->points); lines >= fewest_lines;
         lines /= 2)
        if (fit_lines(budget, request, lines, tile))
            return true;
    return false;
}

static number bytes_of(const struct tile *tile, const struct budget *budget)
{
    return tile->points * tile->lines * budget->complex_bytes;
}

static bool share_block(struct block block, const struct budget *budget, number shared_bytes,
                        struct tile *first, struct tile *second)
{
    for (int i = 0; i < 2; i++)
        block.tiles[i].shared_bytes = shared_bytes;
    if (shared_bytes > budget->shared_bytes || !choose_threads(block, budget))
        return false;
    *first = block.tiles[0];
    *second = block.tiles[1];
    return true;
}

/* Narrow columns cost less where they come from the cache, and a second block gains more. */
bool match_tiles(const struct budget *budget, const struct tile_request requests[2],
                 struct tile *first, struct tile *second)
{
    struct tile tiles[2] = {*first, *second};
    if (bytes_of(second, budget) > LARGE_TILE_BYTES &&
        second->lines * budget->complex_bytes > SECTOR_BYTES)
        fit_lines(budget, &requests[1], second->lines / 2, &tiles[1]);
    const number wished =
        MAX(JOINED_TILE_BYTES, MAX(bytes_of(&tiles[0], budget), bytes_of(&tiles[1], budget)));
    for (int i = 0; i < 2; i++)
        while (3 * bytes_of(&tiles[i], budget) <= 2 * wished &&
               fit_lines(budget, &requests[i], 2 * tiles[i].lines, &tiles[i]))
            continue;
    return share_block((struct block){tiles, 2, MAX_THREADS}, budget,
                       MAX(tiles[0].shared_bytes, tiles[1].shared_bytes), first, second);
}

/* The second tile arrives in shared memory, and one more element there counts its bytes. */
bool cluster_tiles(const struct budget *budget, const struct tile_request requests[2],
                   const number lines[2], struct tile *first, struct tile *second)
{
    struct tile tiles[2] = {*first, *second};
    for (int i = 0; i < 2; i++)
        if (!fit_lines(budget, &requests[i], lines[i], &tiles[i]))
            return false;
    const number arriving = bytes_of(&tiles[1], budget);
    const number bytes = MAX(arriving, MAX(tiles[0].shared_bytes, tiles[1].shared_bytes));
    return arriving <= LARGE_TILE_BYTES &&
           share_block((struct block){tiles, 2, CLUSTER_THREADS}, budget,
                       bytes + budget->complex_bytes, first, second);
}
