/* The assembler merges, drops, expands and unrolls what the PTX has, and adds spills. So the probes
 * give only how often a block runs and on which addresses, and the machine code gives the rest. */
#include "worker/device/cuda/lines/executed_work.h"

#include "protocol/metrics.h"
#include "util/memory.h"
#include "util/stats.h"
#include "worker/device/cuda/lines/sass.h"

#include <math.h>
#include <stdlib.h>

/* A block with this many times the lanes of a later one comes before the branch that thins them. */
#define THINNING 1.15
/* Of the code for one PTX instruction, the rest is taken to be a slow path. */
#define LONGEST_EXPANSION 16

enum {
    WIDEST_PLAIN_ACCESS = 16
};

/* The machine code that one line of PTX has become. */
struct translation {
    size_t count, accesses;
    size_t main; /* its access, if it has one; or else the first. Without any, an earlier line's */
    int bytes;   /* of its widest plain access */
};

struct analysis {
    const struct kernel_code *code;
    const struct ptx_kernel *ptx;
    const struct block_findings *blocks;
    struct translation *lines;
    size_t line_count;
    double *copies;   /* for each block: how often the assembler has unrolled it */
    size_t *branches; /* for each block */
    struct executed_work *work;
};

static void translate(struct analysis *analysis)
{
    for (size_t i = 0; i < analysis->code->count; i++) {
        const struct gpu_instruction *one = &analysis->code->instructions[i];
        if (one->ptx_line <= 0 || (size_t)one->ptx_line >= analysis->line_count)
            continue;
        struct translation *line = &analysis->lines[one->ptx_line];
        const enum sass_kind kind = sass_kind_of(one);
        const bool is_access = kind == SASS_GLOBAL || kind == SASS_SHARED;
        line->accesses += is_access;
        if (!line->count++ || is_access)
            line->main = i;
        if (is_access && sass_access_bytes(one) > line->bytes)
            line->bytes = sass_access_bytes(one);
    }
    for (size_t i = 1; i < analysis->line_count; i++)
        if (!analysis->lines[i].count)
            analysis->lines[i].main = analysis->lines[i - 1].main;
}

static const struct translation *translation_of(const struct analysis *analysis, size_t instruction)
{
    return &analysis->lines[analysis->ptx->instructions[instruction].line];
}

/* Most PTX instructions become one machine instruction in each copy. */
static double copies_of(const struct analysis *analysis, const struct ptx_block *block)
{
    double *counts = allocate_zeroed(block->count + 1, sizeof *counts);
    size_t count = 0;
    for (size_t i = block->first; i < block->first + block->count; i++)
        if (translation_of(analysis, i)->count)
            counts[count++] = (double)translation_of(analysis, i)->count;
    const double copies = count ? median_of(counts, count) : 1;
    free(counts);
    return copies;
}

static size_t last_of(const struct analysis *analysis, size_t block)
{
    const struct ptx_block *own = &analysis->ptx->blocks[block];
    return own->count ? translation_of(analysis, own->first + own->count - 1)->main : 0;
}

/* The branch that ends the nearest earlier block with more lanes. If that block has no branch, the
 * lanes leave a loop at different times, and the loop's own branch is to blame. */
static size_t branch_before(const struct analysis *analysis, size_t block)
{
    const struct ptx_kernel *ptx = analysis->ptx;
    size_t *queue = allocate_zeroed(ptx->block_count, sizeof *queue), count = 1, found = block;
    bool *is_queued = allocate_zeroed(ptx->block_count, sizeof *is_queued);
    queue[0] = block;
    is_queued[block] = true;
    for (size_t at = 0; at < count; at++) {
        const size_t own = queue[at];
        const bool has_branch =
            ptx->blocks[own].next[0] != NO_BLOCK && ptx->blocks[own].next[1] != NO_BLOCK;
        if (analysis->blocks[own].lanes > THINNING * analysis->blocks[block].lanes) {
            found = has_branch ? own : found;
            break;
        }
        found = has_branch && found == block ? own : found;
        for (size_t b = 0; b < ptx->block_count; b++) {
            if (!is_queued[b] && analysis->blocks[b].runs > 0 &&
                (ptx->blocks[b].next[0] == own || ptx->blocks[b].next[1] == own)) {
                is_queued[b] = true;
                queue[count++] = b;
            }
        }
    }
    free(queue);
    free(is_queued);
    return last_of(analysis, found);
}

static bool was_dropped(const struct analysis *analysis, size_t instruction)
{
    const struct ptx_access *access = &analysis->ptx->instructions[instruction].access;
    return access->kind == ACCESS_PLAIN && access->bytes <= WIDEST_PLAIN_ACCESS &&
           !translation_of(analysis, instruction)->bytes;
}

static void add_accesses(struct analysis *analysis, size_t number)
{
    const struct ptx_block *block = &analysis->ptx->blocks[number];
    const struct block_findings *found = &analysis->blocks[number];
    size_t logged = 0;
    for (size_t i = block->first; i < block->first + block->count; i++) {
        struct ptx_access access = analysis->ptx->instructions[i].access;
        const size_t place = logged;
        logged += access.kind != ACCESS_NONE;
        if (!access.kind || access.space == SPACE_LOCAL || was_dropped(analysis, i))
            continue;
        const struct translation *line = translation_of(analysis, i);
        double times = found->runs / (double)found->logged_runs;
        if (access.kind == ACCESS_PLAIN && line->bytes > access.bytes) {
            /* It has taken in its neighbours in the block, or those of later rounds. */
            times *= fmin(1, (double)line->accesses / analysis->copies[number]);
            access.bytes = line->bytes;
        }
        for (size_t run = 0; run < found->logged_runs; run++) {
            const struct traffic traffic =
                traffic_of(&access, found->log + (run * block->access_count + place) * WARP_LANES);
            add_traffic(&analysis->work[line->main].traffic, &traffic, times);
        }
    }
}

static bool is_arithmetic(const struct ptx_instruction *one)
{
    static const char *const operations[] = {"add.", "sub.", "mul.",  "fma.",
                                             "div.", "rcp.", "sqrt.", "rsqrt."};
    for (size_t i = 0; i < COUNT_OF(operations); i++)
        if (starts_with(one->opcode, operations[i]))
            return true;
    return false;
}

static void count_instruction(struct analysis *analysis, size_t index,
                              const struct ptx_instruction *origin)
{
    const struct gpu_instruction *one = &analysis->code->instructions[index];
    const struct block_findings *block = &analysis->blocks[origin->block];
    const struct translation *line = &analysis->lines[origin->line];
    struct executed_work *work = &analysis->work[index];
    work->origin = origin;
    work->instructions = block->runs * fmin(1 / analysis->copies[origin->block],
                                            LONGEST_EXPANSION / (double)line->count);
    work->lanes = work->instructions * block->lanes;
    work->idle = work->instructions *
                 fmax(0, 1 - block->lanes / analysis->blocks[analysis->ptx->entry].lanes);
    work->branch = analysis->branches[origin->block];
    if (sass_kind_of(one) == SASS_LOCAL)
        work->traffic.local_sectors +=
            work->instructions * WARP_LANES * sass_access_bytes(one) / SECTOR_BYTES;
    const double share = block->runs / (double)line->count;
    if (ptx_has(origin, "mma") || ptx_has(origin, "mma_async"))
        work->tensor_instructions = share;
    else if (ptx_has(origin, "f64") && ptx_has(origin, "cvt"))
        work->conversions = share;
    else if (ptx_has(origin, "f64") && is_arithmetic(origin))
        work->f64_instructions = share;
}

struct executed_work *executed_work_of(const struct kernel_code *code, const struct ptx_kernel *ptx,
                                       const struct block_findings *blocks, struct arena *arena)
{
    const size_t line_count = ptx->count ? (size_t)ptx->instructions[ptx->count - 1].line + 1 : 1;
    struct analysis analysis = {code,
                                ptx,
                                blocks,
                                arena_take(arena, line_count, sizeof *analysis.lines),
                                line_count,
                                arena_take(arena, ptx->block_count, sizeof *analysis.copies),
                                arena_take(arena, ptx->block_count, sizeof *analysis.branches),
                                arena_take(arena, code->count + 1, sizeof *analysis.work)};
    translate(&analysis);
    for (size_t b = 0; b < ptx->block_count; b++) {
        analysis.copies[b] = copies_of(&analysis, &ptx->blocks[b]);
        if (blocks[b].runs > 0 && blocks[b].lanes < blocks[ptx->entry].lanes)
            analysis.branches[b] = branch_before(&analysis, b);
        add_accesses(&analysis, b);
    }
    const struct ptx_instruction **origins = arena_take(arena, line_count, sizeof(void *));
    for (size_t i = 0; i < ptx->count; i++)
        origins[ptx->instructions[i].line] = &ptx->instructions[i];
    for (size_t i = 0; i < code->count; i++) {
        const size_t line = (size_t)code->instructions[i].ptx_line;
        if (line < line_count && origins[line] && !ptx->blocks[origins[line]->block].polls)
            count_instruction(&analysis, i, origins[line]);
    }
    return analysis.work;
}

void add_executed_work(struct executed_work *sum, const struct executed_work *more)
{
    sum->instructions += more->instructions;
    sum->lanes += more->lanes;
    sum->idle += more->idle;
    sum->f64_instructions += more->f64_instructions;
    sum->conversions += more->conversions;
    sum->tensor_instructions += more->tensor_instructions;
    add_traffic(&sum->traffic, &more->traffic, 1);
}

void put_executed_work(const struct executed_work *sum, json_t *holder)
{
    const struct traffic *traffic = &sum->traffic;
    const struct {
        const char *name;
        double value;
    } figures[] = {
        {METRIC_INSTRUCTIONS, round(sum->instructions)},
        {METRIC_F64_INSTRUCTIONS, round(sum->f64_instructions)},
        {METRIC_F64_CONVERSIONS, round(sum->conversions)},
        {METRIC_TENSOR_INSTRUCTIONS, round(sum->tensor_instructions)},
        {METRIC_ACTIVE_LANES, sum->lanes / sum->instructions / WARP_LANES},
        {METRIC_GLOBAL_BYTES, round(traffic->sectors * SECTOR_BYTES)},
        {METRIC_LOCAL_BYTES, round(traffic->local_sectors * SECTOR_BYTES)},
        {METRIC_CACHE_LINES, round(traffic->cache_lines)},
        {METRIC_COALESCING, traffic->used_bytes / SECTOR_BYTES / traffic->sectors},
        {METRIC_SECTORS_PER_REQUEST, traffic->sectors / traffic->requests},
        {METRIC_ATOMIC_REQUESTS, traffic->atomic_requests / traffic->requests},
        {METRIC_SHARED_CYCLES, round(traffic->shared_cycles)},
        {METRIC_SHARED_ATOMIC_CYCLES, round(traffic->shared_atomic_cycles)},
        {METRIC_BANK_CONFLICTS, 1 - traffic->fewest_shared_cycles / traffic->shared_cycles}};
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (isfinite(figures[i].value))
            put_metric(holder, figures[i].name, figures[i].value);
}
