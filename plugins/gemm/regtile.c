/* Launches gpu/regtile. */
#include "tiling.h"

#include <stdio.h>

enum {
    NAME_BYTES = 96,
    PRELUDE_BYTES = 512
};

struct launch {
    char kernel[NAME_BYTES];
    perflab_grid grid;
    int64_t slices, slice_tiles;
    void *slice_products;
};

/* A record lists its kernels, so the name says which tiles were chosen. */
static void name_kernel(perflab_case *c, const struct tiling *t, char name[NAME_BYTES])
{
    const int length = snprintf(name, NAME_BYTES, "regtile_%s", is_aligned(c) ? "aligned" : "any");
    if (perflab_int(c, "tile_m") == 0)
        snprintf(name + length, NAME_BYTES - length, "_%dx%dx%d_%dx%d", (int)t->tile_m,
                 (int)t->tile_n, (int)t->tile_k, (int)t->thread_m, (int)t->thread_n);
}

const char *regtile_prelude(perflab_case *c, int capability)
{
    (void)capability;
    const struct tiling t = tiling_of(c);
    char name[NAME_BYTES];
    name_kernel(c, &t, name);
    char *text = perflab_keep(c, PRELUDE_BYTES);
    snprintf(text, PRELUDE_BYTES,
             "typedef %s real;\n"
             "constexpr int TILE_M = %d, TILE_N = %d, TILE_K = %d, THREAD_M = %d, THREAD_N = %d;\n"
             "constexpr bool ALIGNED = %d;\n"
             "#define SLICED %d\n"
             "#define REGTILE %s",
             perflab_precision(c) == PERFLAB_F64 ? "double" : "float", (int)t.tile_m, (int)t.tile_n,
             (int)t.tile_k, (int)t.thread_m, (int)t.thread_n, is_aligned(c), t.slices > 1, name);
    return text;
}

/* The kernel itself refuses, as it is compiled, a tuning that no GPU could run. */
static perflab_status prepare(perflab_case *c)
{
    const struct problem *p = c->problem;
    const struct tiling t = tiling_of(c);
    const int64_t vector = VECTOR_BYTES / element_bytes(p->type);
    const uint64_t shared_bytes =
        REGTILE_STAGES * t.tile_k * (t.tile_m + vector + t.tile_n) * element_bytes(p->type);
    if (shared_bytes > c->gpu->max_shared_bytes)
        return perflab_decline(c, "these tiles need %llu bytes of shared memory; this GPU has %llu",
                               (unsigned long long)shared_bytes,
                               (unsigned long long)c->gpu->max_shared_bytes);

    struct launch *launch = c->prepared = perflab_keep(c, sizeof *launch);
    name_kernel(c, &t, launch->kernel);
    launch->slices = t.slices;
    launch->slice_tiles = parts(parts(p->k, t.tile_k), t.slices);
    launch->grid =
        (perflab_grid){.blocks = {parts(p->m, t.tile_m) * parts(p->n, t.tile_n) * t.slices},
                       .threads = {t.tile_m / t.thread_m * (t.tile_n / t.thread_n)},
                       .shared_bytes = shared_bytes};
    return t.slices > 1 ? perflab_scratch(c, t.slices * p->c->bytes, &launch->slice_products)
                        : PERFLAB_OK;
}

static perflab_status run(perflab_case *c, const struct product *product)
{
    const struct launch *launch = c->prepared;
    struct sliced_product sliced = {*product, launch->slice_tiles};
    if (launch->slices == 1)
        return perflab_launch(c, launch->kernel, launch->grid, &sliced);
    sliced.whole.c = launch->slice_products;
    PERFLAB_TRY(perflab_launch(c, launch->kernel, launch->grid, &sliced));
    return sum_slices(c, product, launch->slice_products, launch->slices);
}

const struct method gpu_regtile = {.prepare = prepare, .run = run};
