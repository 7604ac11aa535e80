/* Launches gpu/split, which makes an f32 product from three narrower ones at f32's accuracy.
 *
 * 1. Each stretch of 64 steps of k, in a row of A or a column of B, is scaled by the power of
 *    two that brings its largest element into [2^14, 2^15).
 * 2. Each element x becomes high = f16(x) and low = f16(x - high), which together keep about 23
 *    bits.
 * 3. The tensor cores sum low high + high low + high high over one stretch. They truncate as
 *    they add, which would bias a long sum of one sign. So these short sums are scaled back and
 *    added up in f32 registers.
 *
 * An element more than 2^16 times smaller than its stretch's largest keeps fewer bits. So the
 * kernels test the values as they split them, and take the first method that is safe:
 *
 * - f16 parts, if three quarters of every stretch are within about 2^7 of its largest, or all of
 *   it is zero (see split_parts.cuh).
 * - TF32 parts, at about half the speed, unless an element is both under 2^-103 and over 2^95
 *   times smaller than its stretch's largest. The wide, crossed and apart inputs need these, and
 *   so do sparse and triangular matrices.
 * - Otherwise f32 multiply-adds, which also serve where a result is infinite or NaN. */
#include "gemm.h"
#include "split_route.h"

#include <stdio.h>

enum {
    PRELUDE_BYTES = 256
};

struct launch {
    struct route route;
    void *a_panels, *b_panels, *refusals, *slice_products;
    int64_t ahead_blocks;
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
    const int64_t n = perflab_int(c, "n"), k = perflab_int(c, "k");
    const bool is_shallow = route.kernel == ROUTE_SHALLOW;
    char *text = perflab_keep(c, PRELUDE_BYTES);
    snprintf(text, PRELUDE_BYTES,
             "#define SHALLOW %d\n#define THIN %d\n#define FEW_COLUMNS %d\n#define SMALL %d\n"
             "#define A_AHEAD %d\n#define B_AHEAD %d\n"
             "constexpr int ROWS = %d, COLUMNS = %d, DEPTH = %d;\n"
             "constexpr bool K_ALIGNED = %d, N_ALIGNED = %d, HAS_LONG_ROWS = %d;",
             is_shallow, is_thin(&route), route.kernel == ROUTE_FEW_COLUMNS,
             route.kernel == ROUTE_SMALL, route.splits_a_ahead, route.splits_b_ahead,
             is_thin(&route) ? route.rows : 0, route.columns, is_shallow ? 4 * (int)parts(k, 4) : 0,
             k % 4 == 0, n % 4 == 0, n > UINT32_MAX);
    return text;
}

/* The device decides on the parts by the values. For the roof, these are known from their kind. */
static void declare_work(perflab_case *c, const struct route *route, enum inputs inputs)
{
    const bool suits_f16 =
        inputs != INPUTS_WIDE && inputs != INPUTS_CROSSED && inputs != INPUTS_APART;
    if (route->kernel == ROUTE_SHALLOW || is_thin(route) ||
        (route->kernel == ROUTE_SMALL && inputs == INPUTS_APART))
        return;
    c->unit = route->kernel == ROUTE_WGMMA && suits_f16 ? "f16" : "tf32";
    c->executed_ops = 3 * c->flops;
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
    if (route.splits_b_ahead) {
        launch->ahead_blocks =
            route.splits_a_ahead * route.down * route.stages +
            parts(route.across * route.columns * route.stages, SPLIT_AHEAD_THREADS);
        PERFLAB_TRY(
            perflab_scratch(c, route.across * route.columns * line_bytes, &launch->b_panels));
        PERFLAB_TRY(perflab_scratch(c, launch->ahead_blocks * sizeof(unsigned), &launch->refusals));
    }
    if (route.slices > 1)
        PERFLAB_TRY(perflab_scratch(c, route.slices * p->c->bytes, &launch->slice_products));
    declare_work(c, &route, p->inputs);
    return PERFLAB_OK;
}

static perflab_status multiply(perflab_case *c, const struct route *route,
                               struct split_product *split)
{
    const int64_t jobs = route->down * route->across * route->slices;
    if (route->kernel == ROUTE_SHALLOW) {
        const perflab_grid grid = {.blocks = {jobs},
                                   .threads = {SPLIT_SHALLOW_THREADS},
                                   .shared_bytes = route->rows * shallow_row_bytes(split->whole.k)};
        return perflab_launch(c, "split_shallow", grid, split);
    }
    if (is_thin(route)) {
        const perflab_grid grid = {.blocks = {route->down * route->across, route->slices},
                                   .threads = {SPLIT_THIN_THREADS}};
        return perflab_launch(c, "split_thin", grid, split);
    }
    if (route->kernel == ROUTE_SMALL) {
        const perflab_grid grid = {.blocks = {route->across, route->down, route->slices},
                                   .threads = {32 * route->small_warps}};
        return perflab_launch(c, "split_small", grid, split);
    }
    const int64_t resident = c->gpu->multiprocessors;
    const perflab_grid grid = {.blocks = {jobs < resident ? jobs : resident},
                               .threads = {SPLIT_THREADS},
                               .shared_bytes = SPLIT_RING_BYTES};
    if (!route->splits_b_ahead)
        return perflab_launch(c, "split_multiply", grid, split);
    const perflab_grid ahead = {.blocks = {split->ahead_blocks}, .threads = {SPLIT_AHEAD_THREADS}};
    PERFLAB_TRY(perflab_launch(c, "split_ahead", ahead, split));
    return perflab_launch_dependent(c, "split_multiply", grid, split);
}

static perflab_status run(perflab_case *c, const struct product *product)
{
    const struct launch *launch = c->prepared;
    const struct route *route = &launch->route;
    struct split_product split = {.whole = *product,
                                  .a_panels = launch->a_panels,
                                  .b_panels = launch->b_panels,
                                  .refusals = launch->refusals,
                                  .ahead_blocks = launch->ahead_blocks,
                                  .rows = route->rows,
                                  .down = route->down,
                                  .across = route->across,
                                  .stages = route->stages,
                                  .slices = route->slices,
                                  .slice_stages = route->slice_stages};
    if (route->slices == 1)
        return multiply(c, route, &split);
    split.whole.c = launch->slice_products;
    PERFLAB_TRY(multiply(c, route, &split));
    return sum_slices(c, product, launch->slice_products, route->slices);
}

const struct method gpu_split = {.prepare = prepare, .run = run};
