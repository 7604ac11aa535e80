/* Launches gpu/split: find each line's scale, split the operands, multiply. */
#include "gemm.h"

static perflab_status make_operand(perflab_case *c, struct split_operand *operand, int64_t lines,
                                   int64_t stages)
{
    const int64_t tiles = parts(lines, SPLIT_TILE);
    void *shifts, *slabs;
    PERFLAB_TRY(perflab_scratch(c, tiles * SPLIT_TILE * sizeof(int), &shifts));
    PERFLAB_TRY(perflab_scratch(c, tiles * stages * SPLIT_STAGE_SLABS * SPLIT_SLAB_BYTES, &slabs));
    *operand = (struct split_operand){.lines = lines, .shifts = shifts, .slabs = slabs};
    return PERFLAB_OK;
}

static perflab_status prepare(perflab_case *c)
{
    const struct problem *p = c->problem;
    if (p->type != PERFLAB_F32)
        return perflab_decline(c, "it splits f32 operands, and has no f64 form");
    if (c->gpu->capability != 90)
        return perflab_decline(c,
                               "it needs wgmma, which only compute capability 9.0 has; this "
                               "GPU's is %d.%d",
                               c->gpu->capability / 10, c->gpu->capability % 10);
    struct split_product *split = c->prepared = perflab_keep(c, sizeof *split);
    split->k = p->k;
    split->stages = parts(p->k, SPLIT_STAGE_SLABS * SPLIT_DEPTH);
    PERFLAB_TRY(make_operand(c, &split->a, p->m, split->stages));
    PERFLAB_TRY(make_operand(c, &split->b, p->n, split->stages));
    c->unit = "f16";
    c->executed_ops = 3 * c->flops;
    return PERFLAB_OK;
}

static perflab_status run(perflab_case *c, const struct product *product)
{
    struct split_product *split = c->prepared;
    split->a.values = product->a;
    split->b.values = product->b;
    split->c = product->c;

    const int64_t down = parts(product->m, SPLIT_TILE), across = parts(product->n, SPLIT_TILE);
    const int64_t resident = c->gpu->multiprocessors;
    const perflab_grid scan = {.blocks = {parts(product->m, 32) + parts(product->n, 32)},
                               .threads = {32, SPLIT_SCAN_WARPS}};
    const perflab_grid pack = {.blocks = {(down + across) * split->stages},
                               .threads = {SPLIT_PACK_THREADS}};
    const perflab_grid multiply = {.blocks = {down * across < resident ? down * across : resident},
                                   .threads = {SPLIT_THREADS},
                                   .shared_bytes = SPLIT_SHARED_BYTES};
    PERFLAB_TRY(perflab_launch(c, "split_scan", scan, split));
    PERFLAB_TRY(perflab_launch(c, "split_pack", pack, split));
    return perflab_launch(c, "split_multiply", multiply, split);
}

const struct method gpu_split = {.prepare = prepare, .run = run};
