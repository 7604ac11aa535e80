#include "tiling.h"

#include <math.h>

enum {
    MAX_SLICES = 256,
    /* In cycles of one multiprocessor. These and the speeds are fitted to 33 shapes on an H100. */
    FMAS_A_CYCLE = 128,
    STORED_BYTES_A_CYCLE = 22,
    SUMMED_BYTES_A_CYCLE = 11,
    LOAD_CYCLES = 900,
    LAUNCH_CYCLES = 7000
};

/* In f32; f64 has half the columns, for the same registers. The first has the tunables' defaults.
 */
static const struct candidate {
    struct tiling tiling;
    int resident_blocks;
    double speed, unaligned_speed;
} candidates[] = {
    {{128, 256, 8, 8, 16, 1}, 1, 0.87, 0.72}, {{128, 128, 16, 8, 8, 1}, 2, 0.81, 0.67},
    {{256, 64, 8, 16, 8, 1}, 2, 0.80, 0.66},  {{64, 128, 8, 8, 8, 1}, 4, 0.83, 0.80},
    {{64, 64, 16, 8, 4, 1}, 4, 0.70, 0.68},   {{16, 128, 16, 4, 4, 1}, 4, 0.53, 0.51},
    {{64, 32, 32, 4, 4, 1}, 4, 0.48, 0.46},   {{32, 32, 32, 4, 4, 1}, 8, 0.45, 0.44}};

bool is_aligned(perflab_case *c)
{
    const int64_t vector = VECTOR_BYTES / element_bytes(perflab_precision(c));
    return perflab_int(c, "n") % vector == 0 && perflab_int(c, "k") % vector == 0;
}

struct shape {
    double m, n, k; /* n counts an f64 twice */
    double multiprocessors;
    bool is_aligned;
};

/* A step along k takes the busiest multiprocessor its arithmetic and the wait for a load, which
 * partly overlap. */
static double estimated_cycles(const struct shape *shape, const struct candidate *candidate,
                               double slices)
{
    const struct tiling *t = &candidate->tiling;
    const double blocks = ceil(shape->m / t->tile_m) * ceil(shape->n / t->tile_n) * slices;
    const double own_blocks = ceil(blocks / shape->multiprocessors);
    const double arithmetic = (double)(t->tile_m * t->tile_n * t->tile_k) / FMAS_A_CYCLE /
                              (shape->is_aligned ? candidate->speed : candidate->unaligned_speed);
    const double step =
        hypot(own_blocks * arithmetic, ceil(own_blocks / candidate->resident_blocks) * LOAD_CYCLES);
    const double storing =
        own_blocks * (double)(t->tile_m * t->tile_n) * sizeof(float) / STORED_BYTES_A_CYCLE;
    const double summing = LAUNCH_CYCLES + slices * shape->m * shape->n * sizeof(float) /
                                               (shape->multiprocessors * SUMMED_BYTES_A_CYCLE);
    return ceil(shape->k / t->tile_k / slices) * step + storing + (slices > 1 ? summing : 0);
}

static struct tiling tiling_by_shape(perflab_case *c, int words)
{
    const struct shape shape = {perflab_int(c, "m"), (double)perflab_int(c, "n") * words,
                                perflab_int(c, "k"), multiprocessors_of(c), is_aligned(c)};
    /* The estimate is rough, so large tiles and few slices win ties. */
    const double worth_a_change = 1.02;
    struct tiling best = candidates[0].tiling;
    double least = INFINITY;
    for (int slices = 1; slices <= MAX_SLICES; slices++)
        for (size_t i = 0; i < sizeof candidates / sizeof *candidates; i++) {
            const double cycles = estimated_cycles(&shape, &candidates[i], slices);
            if (cycles * worth_a_change < least) {
                least = cycles;
                best = candidates[i].tiling;
                best.slices = slices;
            }
        }
    const int64_t steps = parts(perflab_int(c, "k"), best.tile_k);
    best.slices = parts(steps, parts(steps, best.slices));
    best.tile_n /= words;
    best.thread_n /= words;
    return best;
}

struct tiling tiling_of(perflab_case *c)
{
    const int words = element_bytes(perflab_precision(c)) / sizeof(float);
    if (perflab_int(c, "tile_m") == 0)
        return tiling_by_shape(c, words);
    struct tiling given = {perflab_int(c, "tile_m"),   perflab_int(c, "tile_n"),
                           perflab_int(c, "tile_k"),   perflab_int(c, "thread_m"),
                           perflab_int(c, "thread_n"), 1};
    given.tile_n = given.tile_n ? given.tile_n : candidates[0].tiling.tile_n / words;
    given.thread_n = given.thread_n ? given.thread_n : candidates[0].tiling.thread_n / words;
    return given;
}
