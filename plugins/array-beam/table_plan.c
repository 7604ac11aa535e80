#include "table_plan.h"

#define OVERSAMPLING 2
#define AXIS_ERROR 1.5e-5 /* that the levels and the planes may each add to a term */
#define LEAST_EXTENT 1e-6 /* so that no step or height is 0 */
#define MOST_BYTES 0x1p31

/* Of one multiprocessor, fitted to an H100. */
#define FILLING_FLOPS_A_CYCLE 160.0
#define PLANE_CYCLES 30.0 /* for an element, in a block that runs alone */
#define PATCH_CYCLES 36.0
#define SOURCE_CYCLES 55.0 /* more, where no two threads of a warp have the same source */
#define LAUNCH_CYCLES 20e3

enum {
    MOST_ELEMENTS = TABLE_RUN * TABLE_RUN, /* in a station, since its runs are summed in f32 too */
    /* Two parts of each node of a patch, then of each line of nodes, then of each row. */
    LOOKUP_FLOPS = 4 * PATCH_EDGE * (LEVEL_TAPS * (PATCH_EDGE + 1) + 1)
};

static double largest_station(const struct problem *p)
{
    const uint64_t *first = p->host.obs.first + *(const uint64_t *)p->by_size->host;
    return (double)(first[1] - first[0]);
}

/* Interpolating exp(i phase x) in n Chebyshev points of [-1, 1] errs by 2 (phase / 2)^n / n!. */
static uint32_t planes_for(double phase)
{
    uint32_t planes = 1;
    for (double error = phase; planes <= MOST_PLANES && error > AXIS_ERROR;)
        error *= phase / 2 / ++planes;
    return planes > FEWEST_PLANES ? planes : FEWEST_PLANES;
}

const char *plan_table(const struct problem *p, struct table *table)
{
    const struct extent *waves = &p->waves;
    const double height = fmax(fmax(p->offsets.highest, -p->offsets.lowest), LEAST_EXTENT);
    const double reach = fmax(waves->sideways, LEAST_EXTENT), margin = TABLE_TAPS / 2.0;
    const double steps = reach * 2 * OVERSAMPLING * p->offsets.sideways;
    const double half = TABLE_TILE * ceil((steps + margin + 1) / TABLE_TILE);

    /* The spline errs by twice the cube of the turns that a wave makes between two levels. */
    const double range = fmax(waves->highest - waves->lowest, LEAST_EXTENT);
    const double gaps = ceil(range * height / cbrt(AXIS_ERROR / 2));
    const uint32_t planes = planes_for(TURN * height * fmax(waves->highest, -waves->lowest));
    if (planes > MOST_PLANES)
        return "the stations are too far from flat for a table";
    if (largest_station(p) > MOST_ELEMENTS)
        return "a station has more than 2^20 elements, too many for a table's sums";

    *table = (struct table){.half = (uint32_t)fmin(half, MOST_BYTES),
                            .levels = (uint32_t)gaps + LEVEL_TAPS - 1,
                            .planes = planes,
                            .step = (float)(reach / (half - margin)),
                            .level_step = (float)(range / gaps),
                            .lowest = (float)waves->lowest};
    table->radius = (float)(sqrt(waves->square) / table->step + PATCH_EDGE / M_SQRT2);
    for (uint32_t n = 0; n < planes; n++)
        table->heights[n] = (float)(height * cos(TURN / 2 * (n + 0.5) / planes));
    return table_bytes(p, table) > MOST_BYTES ? "the tables would take more than 2 GiB" : NULL;
}

static double nodes_of(const struct table *table)
{
    return 4.0 * table->half * table->half;
}

double table_bytes(const struct problem *p, const struct table *table)
{
    return (double)p->host.obs.stations * table->levels * nodes_of(table) * sizeof(struct phasor);
}

static double filling_flops(const struct problem *p, const struct table *table)
{
    const struct observation *obs = &p->host.obs;
    const uint32_t across = table->half / TABLE_TILE;
    double used = 0;
    for (uint32_t tile = 0; tile < across * across; tile++)
        used += is_tile_used(table, tile / across, tile % across);
    const double sums = (double)obs->first[obs->stations] * used / across / across;
    const double lifts = 2.0 * (double)obs->stations * table->levels;
    return 2 * nodes_of(table) * table->planes * (sums + lifts);
}

double table_flops(const struct problem *p, const struct table *table)
{
    double risen = 0;
    for (uint64_t n = 0; n < p->host.obs.stations; n++)
        risen += (double)p->risen[n];
    return filling_flops(p, table) + risen * (double)p->host.obs.channels * LOOKUP_FLOPS;
}

/* That a thread needs at most for its times. The sky turns a wave by as much as the Earth. */
static double patches_of_thread(const struct problem *p, const struct table *table)
{
    const struct observation *obs = &p->host.obs;
    double days = 0;
    for (uint64_t t = 1; t < obs->times; t++)
        days = t % LOOKUP_TIMES ? fmax(days, fabs(obs->dates[t] - obs->dates[t - 1])) : days;
    const double steps = TURN * days * table->radius;
    return ceil(fmin((double)obs->times, LOOKUP_TIMES) / (1 + floor(0.5 / fmax(steps, 0.1))));
}

double table_cycles(const struct problem *p, const struct table *table, int multiprocessors)
{
    const struct observation *obs = &p->host.obs;
    const double spans = ceil((double)obs->times / LOOKUP_TIMES);
    const double stations = LOOKUP_STATIONS * ceil((double)obs->stations / LOOKUP_STATIONS);
    const double patches = stations * (double)obs->sources * spans * (double)obs->channels *
                           patches_of_thread(p, table);
    const double filling = filling_flops(p, table) / FILLING_FLOPS_A_CYCLE;
    return fmax(filling / multiprocessors, largest_station(p) * table->planes * PLANE_CYCLES) +
           patches * (PATCH_CYCLES + SOURCE_CYCLES / spans / spans) / multiprocessors +
           LAUNCH_CYCLES;
}
