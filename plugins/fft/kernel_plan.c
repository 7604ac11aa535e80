#include "kernel_plan.h"

#include <math.h>
#include <sys/param.h>

enum {
    CLUSTER_TILE_BYTES = 16384,     /* the best; twice that where the second pass untangles */
    PREFETCH_BYTES = 2 << 20,       /* what memory delivers while a load waits */
    LONG_LINE = 512,                /* shorter ones are computed too soon to gain by it */
    MOST_PRIME_INSTRUCTIONS = 4000, /* in one kernel, for the instruction cache */
    /* In blocks' worth of shared memory, which is roughly how chips' caches scale. */
    CACHED_ARRAY = 90,    /* so much stays in the L2 cache between two kernels */
    STREAMED_ARRAY = 160, /* and most of this, if the source makes room */
    LARGEST_GROUP = 80,
    SLACK = 40,             /* what the blocks in flight cover, so that few have to wait */
    LONGEST_HEAD_START = 92 /* a group and its slack; more would be evicted before its use */
};

/* A group is all that shares an outer index in the second of two passes. */
static number group_count(const struct pass *second)
{
    return second->lines / (second->across * second->inner);
}

static double size_of_results(const struct plan *plan, const struct pass *pass)
{
    return (double)(array_elements(pass, pass->target_length) * plan->budget.complex_bytes) /
           (double)plan->budget.shared_bytes;
}

/* A large prime's butterfly has about radix^2 instructions, or more in double precision. */
static bool fit_instruction_cache(const struct budget *budget, const struct pass passes[2])
{
    number instructions = 0;
    for (const struct pass *pass = passes; pass < passes + 2; pass++)
        for (number i = 0; i < pass->tile.stage_count; i++) {
            const number radix = pass->tile.stages[i].radix;
            if (radix > usual_largest_radix(budget))
                instructions += radix * radix * budget->complex_bytes / 8;
        }
    return instructions <= MOST_PRIME_INSTRUCTIONS;
}

static void join(struct pass *first, number cluster)
{
    first[0].leads = first[1].follows = true;
    for (int i = 0; i < 2; i++) {
        first[i].group_lines = first[i].lines / group_count(first + 1);
        first[i].cluster = cluster;
    }
}

/* Each line of the first pass must give one point to every line of the second. A block takes whole
 * cache lines of columns, and a power of two of them, so that a result's block is cheap to find. */
static bool join_in_cluster(struct plan *plan, int index)
{
    struct pass *first = &plan->passes[index], *second = first + 1;
    const number points = second->tile.points, columns = second->across * second->inner;
    if (first->lines != group_count(second) * points || first->inner != 1 || first->real_source ||
        first->untangles || plan->convolution.length)
        return false;
    const number in_cache_line = CACHE_LINE_BYTES / plan->budget.complex_bytes;
    const number wished_bytes =
        MIN((number)CLUSTER_TILE_BYTES << second->untangles, plan->budget.shared_bytes / 2);
    for (number lines = in_cache_line << second->untangles; 2 * lines <= columns; lines *= 2) {
        const number cluster = columns / lines, first_lines = points / cluster;
        const number tile_bytes = lines * points * plan->budget.complex_bytes;
        const bool is_small = 2 * tile_bytes <= wished_bytes;
        if (columns % lines != 0 || points % cluster != 0 || cluster > plan->largest_cluster ||
            (is_small && cluster % 2 == 0 && cluster > 2) ||
            (first->tile.in_columns && first_lines % in_cache_line != 0))
            continue;
        /* Large blocks pay only by the traffic to main memory that they save. */
        const bool is_large = tile_bytes > LARGE_TILE_BYTES / 2;
        if ((is_large && size_of_results(plan, first) <= CACHED_ARRAY) ||
            !cluster_tiles(&plan->budget, &plan->requests[index], (number[]){first_lines, lines},
                           &first->tile, &second->tile))
            return false;
        join(first, cluster);
        return true;
    }
    return false;
}

/* A whole convolution by Bluestein is bound by its arithmetic, and would only lose. */
static bool join_through_cache(struct plan *plan, int index)
{
    struct pass *first = &plan->passes[index], *second = first + 1;
    const double size = size_of_results(plan, first), group = size / (double)group_count(second);
    const bool overwrites_other_groups = plan->targets[index + 1] == plan->sources[index] &&
                                         array_elements(second, second->target_length) !=
                                             array_elements(first, first->source_length);
    if ((first->chirps && first->unchirps) || size <= CACHED_ARRAY || group > LARGEST_GROUP ||
        group_count(second) < 2 || overwrites_other_groups ||
        !match_tiles(&plan->budget, &plan->requests[index], &first->tile, &second->tile))
        return false;
    join(first, 0);
    const number needed_lines = first->group_lines + first->lines / tiles_of(second);
    const double slack = fmin(SLACK, LONGEST_HEAD_START - group);
    const number slack_lines = (number)(slack / size * (double)first->lines);
    first->head_start = (needed_lines + slack_lines) / lines_in_tile(first) + 4;
    plan->elements[ARRAY_COUNTS] = MAX(plan->elements[ARRAY_COUNTS], group_count(second));
    return true;
}

/* Prefetched rows would take the room of results that wait in the cache. They do not help a block
 * that has its multiprocessor to itself either, since those all load at the same time. */
static void choose_cache_use(const struct plan *plan, struct pass *pass, bool is_last)
{
    const double size = size_of_results(plan, pass);
    const bool keeps_results = pass->leads && !pass->cluster;
    pass->streams =
        keeps_results || (!is_last && size > CACHED_ARRAY / 2.0 && size <= STREAMED_ARRAY);
    const bool computes_long =
        pass->tile.points >= LONG_LINE || pass->cluster || plan->convolution.length;
    if (computes_long && !pass->streams && !pass->tile.in_columns && !pass->untangles &&
        pass->tile.resident_blocks > 1)
        pass->ahead =
            PREFETCH_BYTES / (pass->tile.lines * pass->tile.points * plan->budget.complex_bytes);
}

void plan_kernels(struct plan *plan)
{
    bool backwards = false;
    for (int i = plan->filter_passes; i < plan->pass_count;
         i += passes_in_kernel(&plan->passes[i])) {
        struct pass *pass = &plan->passes[i];
        const bool joins = i + 1 < plan->pass_count && fit_instruction_cache(&plan->budget, pass) &&
                           (join_in_cluster(plan, i) || join_through_cache(plan, i));
        choose_cache_use(plan, pass, i + passes_in_kernel(pass) == plan->pass_count);
        pass->backwards = backwards && !joins;
        backwards = !pass->backwards;
    }
}
