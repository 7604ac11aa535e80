/* Launches gpu/naive and gpu/tiled. */
#include "gemm.h"

static perflab_status launch(perflab_case *c, const struct product *product, const char *f32,
                             const char *f64)
{
    const struct problem *p = c->problem;
    const perflab_grid grid = {.blocks = {parts(p->m, SIMPLE_TILE) * parts(p->n, SIMPLE_TILE)},
                               .threads = {SIMPLE_TILE, SIMPLE_TILE}};
    return perflab_launch(c, p->type == PERFLAB_F64 ? f64 : f32, grid, product);
}

static perflab_status run_naive(perflab_case *c, const struct product *product)
{
    return launch(c, product, "naive_f32", "naive_f64");
}

static perflab_status run_tiled(perflab_case *c, const struct product *product)
{
    return launch(c, product, "tiled_f32", "tiled_f64");
}

const struct method gpu_naive = {.run = run_naive};
const struct method gpu_tiled = {.run = run_tiled};
