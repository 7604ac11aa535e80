/* Launches gpu/regtile. */
#include "gemm.h"

struct launch {
    const char *kernel;
    perflab_grid grid;
};

static int64_t columns(perflab_case *c, const char *tunable, int64_t default_bytes)
{
    const int64_t count = perflab_int(c, tunable);
    return count > 0 ? count : default_bytes / element_bytes(perflab_precision(c));
}

/* The kernel itself refuses, as it is compiled, a tuning that no GPU could run. */
static perflab_status prepare(perflab_case *c)
{
    const struct problem *p = c->problem;
    const int64_t tile_m = perflab_int(c, "tile_m"), thread_m = perflab_int(c, "thread_m");
    const int64_t tile_n = columns(c, "tile_n", REGTILE_TILE_BYTES);
    const int64_t thread_n = columns(c, "thread_n", REGTILE_THREAD_BYTES);
    const int64_t threads = tile_m / thread_m * (tile_n / thread_n);
    const int64_t vector = VECTOR_BYTES / element_bytes(p->type);
    const uint64_t shared_bytes = REGTILE_STAGES * perflab_int(c, "tile_k") *
                                  (tile_m + vector + tile_n) * element_bytes(p->type);
    if (shared_bytes > c->gpu->max_shared_bytes)
        return perflab_decline(c, "these tiles need %llu bytes of shared memory; this GPU has %llu",
                               (unsigned long long)shared_bytes,
                               (unsigned long long)c->gpu->max_shared_bytes);

    struct launch *launch = c->prepared = perflab_keep(c, sizeof *launch);
    launch->kernel = p->n % vector == 0 && p->k % vector == 0 ? "regtile_aligned" : "regtile_any";
    launch->grid = (perflab_grid){.blocks = {parts(p->m, tile_m) * parts(p->n, tile_n)},
                                  .threads = {threads},
                                  .shared_bytes = shared_bytes};
    return PERFLAB_OK;
}

static perflab_status run(perflab_case *c, const struct product *product)
{
    const struct launch *launch = c->prepared;
    return perflab_launch(c, launch->kernel, launch->grid, product);
}

const struct method gpu_regtile = {.prepare = prepare, .run = run};
