/* Launches gpu/split. */
#include "gemm.h"
#include "split_route.h"

#include <stdio.h>

enum {
    PRELUDE_BYTES = 256
};

struct launch {
    struct route route;
    void *a_panels, *b_panels, *slice_products;
};

static struct route route_of(perflab_case *c)
{
    return choose_route(perflab_int(c, "m"), perflab_int(c, "n"), perflab_int(c, "k"),
                        multiprocessors_of(c));
}

const char *split_prelude(perflab_case *c, int capability)
{
    (void)capability;
    const struct route route = route_of(c);
    const int64_t n = perflab_int(c, "n");
    char *text = perflab_keep(c, PRELUDE_BYTES);
    snprintf(text, PRELUDE_BYTES,
             "#define SMALL %d\n#define A_AHEAD %d\n#define B_AHEAD %d\n"
             "constexpr int COLUMNS = %d;\n"
             "constexpr bool K_ALIGNED = %d, N_ALIGNED = %d, HAS_LONG_ROWS = %d;",
             route.small_warps > 0, route.splits_a_ahead, route.splits_b_ahead, route.columns,
             perflab_int(c, "k") % 4 == 0, n % 4 == 0, n > UINT32_MAX);
    return text;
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
    struct launch *launch = c->prepared = perflab_keep(c, sizeof *launch);
    const struct route route = launch->route = route_of(c);
    const int64_t line_bytes = route.stages * SPLIT_LINE_BYTES;
    if (route.splits_a_ahead)
        PERFLAB_TRY(perflab_scratch(c, route.down * route.rows * line_bytes, &launch->a_panels));
    if (route.splits_b_ahead)
        PERFLAB_TRY(
            perflab_scratch(c, route.across * route.columns * line_bytes, &launch->b_panels));
    if (route.slices > 1)
        PERFLAB_TRY(perflab_scratch(c, route.slices * p->c->bytes, &launch->slice_products));
    c->unit = "f16";
    c->executed_ops = 3 * c->flops;
    return PERFLAB_OK;
}

static perflab_status multiply(perflab_case *c, const struct route *route,
                               const struct split_product *split)
{
    if (route->small_warps) {
        const perflab_grid grid = {.blocks = {route->across, route->down, route->slices},
                                   .threads = {32 * route->small_warps}};
        return perflab_launch(c, "split_small", grid, split);
    }
    if (route->splits_b_ahead) {
        const int64_t a_blocks = route->splits_a_ahead ? route->down * route->stages : 0;
        const int64_t b_blocks =
            parts(route->across * route->columns * route->stages, SPLIT_AHEAD_THREADS);
        const perflab_grid grid = {.blocks = {a_blocks + b_blocks},
                                   .threads = {SPLIT_AHEAD_THREADS}};
        PERFLAB_TRY(perflab_launch(c, "split_ahead", grid, split));
    }
    const int64_t jobs = route->down * route->across * route->slices,
                  resident = c->gpu->multiprocessors;
    const perflab_grid grid = {.blocks = {jobs < resident ? jobs : resident},
                               .threads = {SPLIT_THREADS},
                               .shared_bytes = SPLIT_RING_BYTES};
    return perflab_launch(c, "split_multiply", grid, split);
}

static perflab_status run(perflab_case *c, const struct product *product)
{
    const struct launch *launch = c->prepared;
    const struct route *route = &launch->route;
    struct split_product split = {*product,      launch->a_panels,   launch->b_panels,
                                  route->down,   route->across,      route->stages,
                                  route->slices, route->slice_stages};
    if (route->slices == 1)
        return multiply(c, route, &split);
    split.whole.c = launch->slice_products;
    PERFLAB_TRY(multiply(c, route, &split));
    return sum_slices(c, product, launch->slice_products, route->slices);
}

const struct method gpu_split = {.prepare = prepare, .run = run};
