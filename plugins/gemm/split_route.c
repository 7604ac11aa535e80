#include "split_route.h"

#include "gemm.h"

#include <math.h>

/* In microseconds beyond a launch, fitted to 119 shapes on an H100. */
#define SUM_START 2.5
#define AHEAD_START 2.2
#define BYTES_SPLIT_AHEAD 3.5e6 /* in a microsecond, as the next two */
#define BYTES_SUMMED 3.8e6
#define SHALLOW_BYTES 3.2e6
#define WGMMA_START 1.3
#define WIDE_TILE_STORE 2.8
#define SMALL_STAGE_LATENCY 1.63
#define SMALL_STAGE 0.145
#define SMALL_TILE_STORE 0.67
#define SMALL_UNALIGNED_FACTOR 1.16
#define SHALLOW_STEP_LATENCY 2.65e-3
#define SHALLOW_PRODUCT 4.4e-6
#define SHALLOW_LOAD 3.7e-5

/* A thin product waits for memory: the latency of one round of loads, and the bytes that all of the
 * multiprocessors, or one, can read in a microsecond. */
#define THIN_LATENCY 0.8
#define THIN_BYTES 3e6
#define THIN_BYTES_EACH 4e4
#define THIN_SLICE 0.05            /* to add up each slice, since C is too small to hide latency */
#define THIN_SMALL_OPERAND 0.02    /* the cost of its bytes, which are cached, beside the others' */
#define THIN_HALF_LINE_FACTOR 1.12 /* for a tile that reads half of each cache line */

/* For narrow and wide tiles; with nothing split ahead, B, and both. */
static const double stage_times[2][3] = {{2.11, 1.29, 0.78}, {2.43, 1.8, 1.12}};

enum {
    MOST_SMALL_STAGES = 40000, /* in all; that also keeps its indices within an int */
    RESIDENT_THIN_BLOCKS = 2,
    SHALLOW_SUMS = 2 * SPLIT_SHALLOW_THREADS, /* that a block makes at once */
    MOST_SHALLOW_BYTES = 48 << 10             /* of shared memory */
};

struct choice {
    int64_t m, n, k, multiprocessors;
    struct route best;
    double least;
};

static double shallow_time(const struct choice *p, const struct route *r)
{
    const double depth = 4 * (double)parts(p->k, 4), area = r->rows * r->columns;
    const double block = depth * (area * SHALLOW_PRODUCT + (SHALLOW_SUMS + r->rows) * SHALLOW_LOAD);
    const double values = (double)p->m * (double)p->n + (double)(p->m + p->n) * (double)p->k;
    return area / SHALLOW_SUMS * depth * SHALLOW_STEP_LATENCY +
           hypot((double)parts(r->down * r->across, p->multiprocessors) * block,
                 values * sizeof(float) / SHALLOW_BYTES);
}

static double thin_time(const struct choice *p, const struct route *r)
{
    const int64_t lines = r->kernel == ROUTE_FEW_COLUMNS ? r->rows : r->columns;
    const int64_t values = lines * r->slice_stages * SPLIT_DEPTH; /* that a block reads */
    const int64_t blocks = r->down * r->across * r->slices;
    const int64_t own_blocks = parts(blocks, p->multiprocessors);
    const int64_t rounds = parts(own_blocks, RESIDENT_THIN_BLOCKS) *
                           parts(values, 4LL * SPLIT_THIN_THREADS * SPLIT_THIN_UNROLL);
    const int edge = r->kernel == ROUTE_FEW_COLUMNS ? r->columns : r->rows;
    const double bytes = (double)values * sizeof(float) *
                         (1 + THIN_SMALL_OPERAND * edge / (double)lines) *
                         (r->kernel == ROUTE_FEW_ROWS && lines < 32 ? THIN_HALF_LINE_FACTOR : 1);
    return (double)r->slices * THIN_SLICE +
           hypot((double)rounds * THIN_LATENCY,
                 bytes * fmax((double)blocks / THIN_BYTES, (double)own_blocks / THIN_BYTES_EACH));
}

static double small_time(const struct choice *p, const struct route *r)
{
    const int64_t own_blocks = parts(r->down * r->across * r->slices, p->multiprocessors);
    const int64_t in_turn = parts(own_blocks, SPLIT_RESIDENT_SMALL_WARPS / r->small_warps) *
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
        AHEAD_START + 2.0 * sizeof(float) * (double)lines_ahead * (double)p->k / BYTES_SPLIT_AHEAD;
    return WGMMA_START + (lines_ahead ? ahead : 0) +
           (double)own_jobs *
               ((double)r->slice_stages * stage + WIDE_TILE_STORE * r->columns / SPLIT_ROWS);
}

static struct route tiled(const struct choice *p, enum route_kernel kernel, int rows, int columns)
{
    return (struct route){.kernel = kernel,
                          .rows = rows,
                          .columns = columns,
                          .down = parts(p->m, rows),
                          .across = parts(p->n, columns),
                          .stages = parts(p->k, kernel == ROUTE_SMALL ? rows : SPLIT_DEPTH)};
}

/* The estimate is rough, so what is considered first wins ties. */
static void consider(struct choice *p, struct route route, int64_t slices)
{
    static double (*const time_of[])(const struct choice *,
                                     const struct route *) = {[ROUTE_SHALLOW] = shallow_time,
                                                              [ROUTE_FEW_COLUMNS] = thin_time,
                                                              [ROUTE_FEW_ROWS] = thin_time,
                                                              [ROUTE_SMALL] = small_time,
                                                              [ROUTE_WGMMA] = wgmma_time};
    route.slice_stages = parts(route.stages, slices > 1 ? slices : 1);
    route.slices = parts(route.stages, route.slice_stages);
    const double summed = (double)(route.slices + 1) * (double)p->m * (double)p->n * sizeof(float);
    const double time = time_of[route.kernel](p, &route) +
                        (route.slices > 1 ? SUM_START + summed / BYTES_SUMMED : 0);
    if (time * 1.001 < p->least) {
        p->least = time;
        p->best = route;
    }
}

static void consider_shallow(struct choice *p, int columns)
{
    const int fewest_rows = SPLIT_SHALLOW_UNROLL * SHALLOW_SUMS / columns;
    for (int rows = fewest_rows; rows <= 16 * fewest_rows; rows *= 2)
        if (rows * shallow_row_bytes(p->k) <= MOST_SHALLOW_BYTES)
            consider(p, tiled(p, ROUTE_SHALLOW, rows, columns), 1);
}

static void consider_thin_tile(struct choice *p, enum route_kernel kernel, int rows, int columns)
{
    const struct route route = tiled(p, kernel, rows, columns);
    for (int64_t waves = 0; waves <= 4; waves++)
        consider(p, route, waves * p->multiprocessors / (route.down * route.across));
}

static void consider_thin(struct choice *p)
{
    if (p->n <= SPLIT_THIN_EDGE) {
        for (int rows = 1; rows <= SPLIT_THIN_THREADS / SPLIT_THIN_EDGE; rows *= 2)
            consider_thin_tile(p, ROUTE_FEW_COLUMNS, rows, (int)p->n);
        return;
    }
    /* Tiles narrower than half a cache line are only for a C that is so narrow. */
    for (int columns = SPLIT_THIN_THREADS / SPLIT_THIN_EDGE; columns >= 8; columns /= 2)
        if (columns >= 16 || columns >= p->n)
            consider_thin_tile(p, ROUTE_FEW_ROWS, (int)p->m, columns);
}

static void consider_small(struct choice *p)
{
    struct route route = tiled(p, ROUTE_SMALL, SPLIT_SMALL_EDGE, SPLIT_SMALL_EDGE);
    if ((double)route.down * (double)route.across * (double)route.stages <= MOST_SMALL_STAGES)
        for (int64_t waves = 0; waves <= 2; waves++)
            for (route.small_warps = SPLIT_SMALL_WARPS; route.small_warps > 0; route.small_warps--)
                consider(p, route, waves * p->multiprocessors / (route.down * route.across));
}

static void consider_wgmma(struct choice *p, int columns)
{
    for (int ahead = 0; ahead <= 2; ahead++) {
        struct route route = tiled(p, ROUTE_WGMMA, SPLIT_ROWS, columns);
        route.splits_b_ahead = ahead > 0;
        route.splits_a_ahead = ahead > 1;
        for (int slices = 1; slices <= 3; slices++)
            consider(p, route, slices);
        consider(p, route, p->multiprocessors / route.down / route.across);
    }
}

struct route choose_route(int64_t m, int64_t n, int64_t k, int multiprocessors)
{
    struct choice choice = {m, n, k, multiprocessors, .least = INFINITY};
    /* A shorter k would leave most of a thin kernel's threads idle. */
    if (n <= SPLIT_THIN_EDGE ? k >= 4LL * SPLIT_THIN_EDGE
                             : m <= SPLIT_THIN_EDGE && k > SPLIT_SHALLOW_DEPTH) {
        consider_thin(&choice);
        return choice.best;
    }
    /* Tiles narrower than a warp's 64 columns are only for a C that is so narrow. */
    for (int columns = SHALLOW_SUMS; k <= SPLIT_SHALLOW_DEPTH && columns >= 2; columns /= 2)
        if (columns >= 64 || columns >= n)
            consider_shallow(&choice, columns);
    consider_small(&choice);
    /* No stage of f16 parts may be less than half full. */
    for (int columns = SPLIT_ROWS; k >= SPLIT_DEPTH / 2 && columns >= SPLIT_ROWS / 2; columns /= 2)
        consider_wgmma(&choice, columns);
    return choice.best;
}
