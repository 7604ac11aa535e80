#include "split_route.h"

#include "gemm.h"

#include <math.h>

/* In microseconds, fitted to 73 shapes on an H100. */
#define LAUNCH 4.5
#define BYTES_SPLIT_AHEAD 3.3e6 /* in a microsecond, as the next */
#define BYTES_SUMMED 4.9e6
#define WGMMA_START 1.1 /* more than the small kernel's */
#define WIDE_TILE_STORE 3.1
#define SMALL_STAGE_LATENCY 2.4
#define SMALL_STAGE 0.16
#define SMALL_TILE_STORE 0.53
#define SMALL_UNALIGNED_FACTOR 1.37

/* For narrow and wide tiles; with nothing split ahead, B, and both. */
static const double stage_times[2][3] = {{2.32, 1.15, 0.73}, {2.57, 1.59, 1.17}};

enum {
    RESIDENT_SMALL_WARPS = 12,
    MOST_SMALL_STAGES = 40000 /* in all; that also keeps its indices within an int */
};

struct choice {
    int64_t m, n, k, multiprocessors;
    struct route best;
    double least;
};

static double small_time(const struct choice *p, const struct route *r)
{
    const int64_t own_blocks = parts(r->down * r->across * r->slices, p->multiprocessors);
    const int64_t in_turn = parts(own_blocks, RESIDENT_SMALL_WARPS / r->small_warps) *
                            parts(r->slice_stages, r->small_warps);
    return (p->n % 4 || p->k % 4 ? SMALL_UNALIGNED_FACTOR : 1) *
           hypot((double)in_turn * SMALL_STAGE_LATENCY,
                 (double)own_blocks * ((double)r->slice_stages * SMALL_STAGE + SMALL_TILE_STORE));
}

static double wgmma_time(const struct choice *p, const struct route *r)
{
    const int64_t own_jobs = parts(r->down * r->across * r->slices, p->multiprocessors);
    const double stage =
        stage_times[r->columns == SPLIT_ROWS][r->splits_a_ahead + r->splits_b_ahead];
    const int64_t lines_ahead =
        r->splits_a_ahead * r->down * r->rows + r->splits_b_ahead * r->across * r->columns;
    const double ahead =
        LAUNCH + 2.0 * sizeof(float) * (double)lines_ahead * (double)p->k / BYTES_SPLIT_AHEAD;
    return WGMMA_START + (lines_ahead ? ahead : 0) +
           (double)own_jobs *
               ((double)r->slice_stages * stage + WIDE_TILE_STORE * r->columns / SPLIT_ROWS);
}

static struct route tiled(const struct choice *p, int rows, int columns, int depth)
{
    return (struct route){.rows = rows,
                          .columns = columns,
                          .down = parts(p->m, rows),
                          .across = parts(p->n, columns),
                          .stages = parts(p->k, depth)};
}

/* The estimate is rough, so what is considered first wins ties. */
static void consider(struct choice *p, struct route route, int64_t slices)
{
    const double worth_a_change = p->best.small_warps && !route.small_warps ? 1.05 : 1.001;
    route.slice_stages = parts(route.stages, slices > 1 ? slices : 1);
    route.slices = parts(route.stages, route.slice_stages);
    const double summed = (double)(route.slices + 1) * (double)p->m * (double)p->n * sizeof(float);
    const double time = (route.small_warps ? small_time(p, &route) : wgmma_time(p, &route)) +
                        (route.slices > 1 ? LAUNCH + summed / BYTES_SUMMED : 0);
    if (time * worth_a_change < p->least) {
        p->least = time;
        p->best = route;
    }
}

struct route choose_route(int64_t m, int64_t n, int64_t k, int multiprocessors)
{
    struct choice choice = {m, n, k, multiprocessors, .least = INFINITY};
    struct route route = tiled(&choice, SPLIT_SMALL_EDGE, SPLIT_SMALL_EDGE, SPLIT_SMALL_EDGE);
    if ((double)route.down * (double)route.across * (double)route.stages <= MOST_SMALL_STAGES)
        for (int64_t waves = 0; waves <= 2; waves++)
            for (route.small_warps = SPLIT_SMALL_WARPS; route.small_warps > 0; route.small_warps--)
                consider(&choice, route, waves * multiprocessors / (route.down * route.across));
    for (int columns = SPLIT_ROWS; columns >= SPLIT_ROWS / 2; columns /= 2)
        for (int ahead = 0; ahead <= 2; ahead++) {
            route = tiled(&choice, SPLIT_ROWS, columns, SPLIT_DEPTH);
            route.splits_b_ahead = ahead > 0;
            route.splits_a_ahead = ahead > 1;
            for (int slices = 1; slices <= 3; slices++)
                consider(&choice, route, slices);
            consider(&choice, route, multiprocessors / route.down / route.across);
        }
    return choice.best;
}
