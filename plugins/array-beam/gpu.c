/* Launches the GPU variants. */
#include "fast.h"
#include "table_plan.h"
#include "variants.h"

enum {
    ANGLES_BLOCK = 64,
    MAX_TEAM_BITS = 5,
    FEWEST_GROUPS = 2,   /* that are worth giving to a member of a team */
    BLOCKS_TO_FILL = 16, /* for each multiprocessor */
    SINCOSF_FLOPS = 24,  /* in the PTX of CUDA 13, for phases under 1e5 */
    FITTED_COSINE_FLOPS = 14,
    FLOPS_A_CYCLE = 256,  /* of a multiprocessor, on Hopper */
    FLOPS_PER_SFU_OP = 16 /* likewise; measured ceilings overrule it in choosing the roof */
};

static uint64_t divide_up(uint64_t a, uint64_t b)
{
    return (a + b - 1) / b;
}

static perflab_status launch(perflab_case *c, const char *kernel, uint64_t blocks, uint32_t threads,
                             uint32_t shared_bytes, const struct job *job)
{
    const uint64_t rows = divide_up(blocks, INT32_MAX);
    const perflab_grid grid = {.blocks = {divide_up(blocks, rows), rows},
                               .threads = {threads},
                               .shared_bytes = shared_bytes};
    return perflab_launch(c, kernel, grid, job);
}

static perflab_status launch_after_angles(perflab_case *c, const char *kernel, uint64_t blocks,
                                          uint32_t threads, const struct job *job)
{
    PERFLAB_TRY(launch(c, "find_angles", divide_up(angle_count(&job->obs), ANGLES_BLOCK),
                       ANGLES_BLOCK, 0, job));
    return launch(c, kernel, blocks, threads, 0, job);
}

static uint64_t outputs_per_station(const struct observation *obs)
{
    return obs->times * obs->sources * obs->channels;
}

perflab_status plain_prepare(perflab_case *c, struct job *job)
{
    (void)job;
    c->executed_ops = c->items * (PHASE_FLOPS + SINCOSF_FLOPS + 2);
    return PERFLAB_OK;
}

perflab_status reduce_run(perflab_case *c, const struct job *job)
{
    const uint64_t blocks = job->obs.stations * outputs_per_station(&job->obs);
    return launch_after_angles(c, "reduce", blocks, REDUCE_BLOCK, job);
}

perflab_status direct_run(perflab_case *c, const struct job *job)
{
    const uint32_t threads = (uint32_t)perflab_int(c, "block");
    const uint64_t blocks = job->obs.stations * divide_up(outputs_per_station(&job->obs), threads);
    const char *kernel = perflab_int(c, "shared") ? "direct_shared" : "direct_global";
    return launch_after_angles(c, kernel, blocks, threads, job);
}

static uint64_t element_count(const struct problem *p)
{
    return p->host.obs.first[p->host.obs.stations];
}

perflab_status table_prepare(perflab_case *c, struct job *job)
{
    const struct problem *p = c->problem;
    struct table *table = &job->table;
    const char *obstacle = plan_table(p, table);
    if (obstacle)
        return perflab_decline(c, "%s", obstacle);
    void *values, *weights;
    PERFLAB_TRY(perflab_scratch(c, (uint64_t)table_bytes(p, table), &values));
    PERFLAB_TRY(perflab_scratch(c, element_count(p) * sizeof *table->weights, &weights));
    table->values = values;
    table->weights = weights;
    c->executed_ops = table_flops(p, table);
    return PERFLAB_OK;
}

perflab_status table_run(perflab_case *c, const struct job *job)
{
    const struct observation *obs = &job->obs;
    const uint64_t across = job->table.half / TABLE_TILE;
    const uint32_t stage_bytes =
        (job->table.planes + 1) * sizeof(struct phasor[TABLE_STAGE][TABLE_TILE]) +
        TABLE_BLOCK * (sizeof(struct element) + sizeof(struct plane_weights));
    const uint64_t lookup_blocks =
        divide_up(obs->stations, LOOKUP_STATIONS) *
        divide_up(divide_up(obs->times, LOOKUP_TIMES) * obs->sources, LOOKUP_LANES);
    char tabulate[32];
    snprintf(tabulate, sizeof tabulate, "tabulate_%u", job->table.planes);
    PERFLAB_TRY(launch_after_angles(
        c, "weigh_elements", divide_up(element_count(c->problem), TABLE_BLOCK), TABLE_BLOCK, job));
    PERFLAB_TRY(
        launch(c, tabulate, obs->stations * across * across, TABLE_BLOCK, stage_bytes, job));
    return launch(c, "look_up", lookup_blocks, LOOKUP_BLOCK, sizeof(struct lookup_stage), job);
}

static uint64_t tile_count(const struct job *job)
{
    const uint32_t sights = TUNED_BLOCK * (job->bands.pairs ? BAND_SIGHTS : CHANNEL_SIGHTS);
    return divide_up(job->obs.times * job->obs.sources, sights >> job->team_bits);
}

struct work {
    double flops, sfu_ops;
};

/* One pass over a station's elements. */
static struct work pass_work(uint64_t elements, uint32_t pairs)
{
    /* A special function starts with a product, which a sine and its cosine share. */
    const double angle = PHASE_FLOPS + 1, count = (double)elements;
    if (pairs > 0)
        return (struct work){count * (2 * angle + band_flops(pairs)), count * 4};
    const uint64_t groups = elements / CHANNEL_GROUP;
    const double phasors = count - (double)groups * GROUP_COUPLES;
    const double fitted = (double)groups * POLYNOMIAL_COUPLES;
    const double special = (double)groups * GROUP_COUPLES - fitted;
    return (struct work){phasors * (angle + 4) + special * angle +
                             fitted * (PHASE_FLOPS + FITTED_COSINE_FLOPS),
                         2 * phasors + special};
}

static struct work summing_work(const struct problem *p)
{
    const struct observation *obs = &p->host.obs;
    struct work all = {0};
    for (uint64_t n = 0; n < obs->stations; n++) {
        const struct work pass = pass_work(obs->first[n + 1] - obs->first[n], p->bands.pairs);
        const double passes = (double)(p->risen[n] * pass_count(obs->channels, p->bands.pairs));
        all.flops += passes * pass.flops;
        all.sfu_ops += passes * pass.sfu_ops;
    }
    return all;
}

/* Two units work at once, and the busier counts. */
static void declare_summing(perflab_case *c, struct work work)
{
    const bool sfu_binds = work.sfu_ops * FLOPS_PER_SFU_OP > work.flops;
    c->unit = sfu_binds ? "sfu" : "f32";
    c->executed_ops = sfu_binds ? work.sfu_ops : work.flops;
    perflab_also_executes(c, sfu_binds ? "f32" : "sfu", sfu_binds ? work.flops : work.sfu_ops);
}

/* The sums are taken to run at their roof, so that a table wins only by a clear margin. */
static bool is_table_faster(const struct problem *p, struct work summing, int multiprocessors)
{
    struct table table;
    const double flops = fmax(summing.flops, summing.sfu_ops * FLOPS_PER_SFU_OP);
    return !plan_table(p, &table) &&
           table_cycles(p, &table, multiprocessors) < flops / FLOPS_A_CYCLE / multiprocessors;
}

perflab_status tuned_prepare(perflab_case *c, struct job *job)
{
    const struct problem *p = c->problem;
    const struct work summing = summing_work(p);
    if (is_table_faster(p, summing, c->gpu->multiprocessors))
        return table_prepare(c, job);
    const uint64_t groups =
        p->host.obs.first[job->obs.stations] / job->obs.stations / CHANNEL_GROUP;
    job->bands = p->bands;
    const uint64_t tiles_to_fill =
        divide_up((uint64_t)c->gpu->multiprocessors * BLOCKS_TO_FILL, job->obs.stations);
    while (job->team_bits < MAX_TEAM_BITS && groups >> (job->team_bits + 1) >= FEWEST_GROUPS &&
           tile_count(job) < tiles_to_fill)
        job->team_bits++;
    const uint64_t tiles = tile_count(job);
    job->late_tiles = (uint32_t)(tiles < tiles_to_fill ? tiles : tiles_to_fill);
    job->early_tiles = tiles - job->late_tiles;
    declare_summing(c, summing);
    return PERFLAB_OK;
}

perflab_status tuned_run(perflab_case *c, const struct job *job)
{
    if (job->table.planes)
        return table_run(c, job);
    char kernel[32];
    snprintf(kernel, sizeof kernel, "tuned_%u", job->bands.pairs);
    return launch_after_angles(c, kernel, job->obs.stations * tile_count(job), TUNED_BLOCK, job);
}
