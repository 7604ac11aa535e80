#include "problem.h"

#include "fast.h"
#include "generate.h"

#include <errno.h>
#include <stdlib.h>

#define HOPELESS_PHASE 1e5 /* radians, which f32 holds to 1e-2 */
#define SPACING_PHASE 1e-5 /* radians that moving a channel onto an even grid may cost */
#define HOST_SCRATCH (PERFLAB_SCRATCH | PERFLAB_HOST_ONLY)

enum {
    BAND_COST = 16, /* instructions for each element: those of a band, and those of a pair */
    PAIR_COST = 5
};

perflab_status problem_read(perflab_case *c, const char *path, struct observation *obs)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return perflab_fail(c, "cannot open %s: %s", path, strerror(errno));
    struct observation_error error;
    const bool read = observation_read(file, obs, &error);
    fclose(file);
    return read ? PERFLAB_OK : perflab_fail(c, "%s", error.text);
}

static perflab_buffer *input(perflab_case *c, const char *name, perflab_type type, uint64_t rows,
                             uint64_t width)
{
    perflab_buffer *buffer =
        perflab_declare(c, name, type, perflab_times(rows, width), PERFLAB_INPUT);
    perflab_shape(c, buffer, width > 1 ? 2 : 1, (uint64_t[]){rows, width});
    return buffer;
}

static void point_at_buffers(const struct problem *p, bool device, struct job *job)
{
    job->obs.frequencies = device ? p->frequencies->device : p->frequencies->host;
    job->obs.dates = device ? p->dates->device : p->dates->host;
    job->obs.positions = device ? p->positions->device : p->positions->host;
    job->obs.sites = device ? p->sites->device : p->sites->host;
    job->obs.first = device ? p->first->device : p->first->host;
    job->by_size = device ? p->by_size->device : p->by_size->host;
    job->elements = device ? p->elements->device : p->elements->host;
    job->gains = device ? p->gains->device : p->gains->host;
}

/* Gives p->host the counts of `shape`, and arrays to match. */
static perflab_status allocate(perflab_case *c, struct problem *p, const struct observation *shape,
                               uint64_t elements)
{
    const uint64_t outputs = perflab_times(perflab_times(shape->stations, shape->channels),
                                           perflab_times(shape->times, shape->sources));
    const uint64_t checked = shape->gains ? outputs : reference_size(outputs, shape, elements);
    p->frequencies = input(c, "frequencies", PERFLAB_F64, shape->channels, 1);
    p->dates = input(c, "dates", PERFLAB_F64, shape->times, 1);
    p->positions = input(c, "positions", PERFLAB_F64, shape->sources, 2);
    p->sites = input(c, "sites", PERFLAB_F64, shape->stations, 2);
    p->first = input(c, "first", PERFLAB_U64, shape->stations + 1, 1);
    p->by_size = input(c, "by_size", PERFLAB_U64, shape->stations, 1);
    p->elements = input(c, "elements", PERFLAB_F32, elements, 4);
    p->gains = perflab_declare(c, "gains", PERFLAB_F32, outputs, PERFLAB_OUTPUT);
    perflab_shape(c, p->gains, 4,
                  (uint64_t[]){shape->times, shape->sources, shape->channels, shape->stations});
    const perflab_buffer *offsets =
        perflab_declare(c, "offsets", PERFLAB_F64, perflab_times(elements, 3), HOST_SCRATCH);
    const perflab_buffer *angles = perflab_declare(
        c, "angles", PERFLAB_F64, perflab_times(angle_count(shape), 2), HOST_SCRATCH);
    const perflab_buffer *risen =
        perflab_declare(c, "risen", PERFLAB_U64, shape->stations, HOST_SCRATCH);
    const perflab_buffer *expected =
        perflab_declare(c, "expected", PERFLAB_F64, checked, HOST_SCRATCH);
    PERFLAB_TRY(perflab_allocate(c));

    p->host.obs = *shape;
    point_at_buffers(p, false, &p->host);
    p->host.obs.offsets = offsets->host;
    p->host.obs.gains = shape->gains ? expected->host : NULL;
    p->host.angles = angles->host;
    p->risen = risen->host;
    p->reference = (struct reference){&p->host.obs, expected->host, checked, outputs,
                                      .ready = shape->gains != NULL};
    return PERFLAB_OK;
}

static perflab_status adopt(perflab_case *c, struct problem *p, const struct observation *from)
{
    const uint64_t elements = from->first[from->stations];
    PERFLAB_TRY(allocate(c, p, from, elements));
    const struct observation *to = &p->host.obs;
    memcpy(to->frequencies, from->frequencies, p->frequencies->bytes);
    memcpy(to->dates, from->dates, p->dates->bytes);
    memcpy(to->positions, from->positions, p->positions->bytes);
    memcpy(to->sites, from->sites, p->sites->bytes);
    memcpy(to->first, from->first, p->first->bytes);
    memcpy(to->offsets, from->offsets, 3 * elements * sizeof *to->offsets);
    if (to->gains && from->gains)
        memcpy(to->gains, from->gains, p->gains->count * sizeof *to->gains);

    /* The parameters of these names do not describe a file. */
    perflab_derive(c, "stations", (double)to->stations);
    perflab_derive(c, "times", (double)to->times);
    perflab_derive(c, "sources", (double)to->sources);
    perflab_derive(c, "channels", (double)to->channels);
    perflab_derive(c, "elements", (double)elements / (double)to->stations);
    /* No buffer holds these, and a [variant] needs them. */
    perflab_derive(c, "ra0", to->pointing[0]);
    perflab_derive(c, "dec0", to->pointing[1]);
    perflab_derive(c, "f0", to->pointing_frequency);
    return PERFLAB_OK;
}

static perflab_status load(perflab_case *c, struct problem *p, const char *path)
{
    struct observation obs;
    PERFLAB_TRY(problem_read(c, path, &obs));
    const perflab_status status = adopt(c, p, &obs);
    observation_free(&obs);
    return status;
}

static perflab_status generate(perflab_case *c, struct problem *p)
{
    const struct observation shape = {.stations = perflab_int(c, "stations"),
                                      .times = perflab_int(c, "times"),
                                      .sources = perflab_int(c, "sources"),
                                      .channels = perflab_int(c, "channels")};
    PERFLAB_TRY(allocate(c, p, &shape, perflab_times(shape.stations, perflab_int(c, "elements"))));
    generate_observation(c, &p->host);
    return PERFLAB_OK;
}

static double larger(double a, double b)
{
    return a > b ? a : b;
}

static void widen(struct extent *extent, struct extent other)
{
    extent->sideways = larger(extent->sideways, other.sideways);
    extent->square = larger(extent->square, other.square);
    extent->lowest = -larger(-extent->lowest, -other.lowest);
    extent->highest = larger(extent->highest, other.highest);
}

static struct extent extent_of(double x, double y, double z)
{
    return (struct extent){larger(fabs(x), fabs(y)), z, z, x * x + y * y};
}

/* A gain does not depend on the origin of its station, so offsets are taken from the centroid
 * before they are rounded. Returns the station's radius. */
static double centre_elements(const struct problem *p, uint64_t station, struct extent *extent)
{
    const uint64_t first = p->host.obs.first[station], end = p->host.obs.first[station + 1];
    const double *offsets = p->host.obs.offsets;
    struct element *elements = p->elements->host;
    double centre[3] = {0}, radius = 0;
    for (uint64_t i = 3 * first; i < 3 * end; i++)
        centre[i % 3] += offsets[i] / (double)(end - first);
    for (uint64_t e = first; e < end; e++) {
        const double x = offsets[3 * e] - centre[0], y = offsets[3 * e + 1] - centre[1];
        const double z = offsets[3 * e + 2] - centre[2];
        elements[e] = (struct element){(float)x, (float)y, (float)z, 0};
        widen(extent, extent_of(x, y, z));
        radius = fmax(radius, sqrt(x * x + y * y + z * z));
    }
    return radius;
}

/* Counts a station's sights above the horizon. Returns the least cosine of the angle between one
 * of them and the pointing. Waves are linear in the frequency, so the `ends` of its range do. */
static double survey_sky(const struct problem *p, uint64_t station, const double ends[2],
                         struct extent *waves)
{
    const struct job *job = &p->host;
    uint64_t risen = 0;
    double least = 1;
    for (uint64_t t = 0; t < job->obs.times; t++) {
        const struct direction s0 = direction_of(job, station, t, job->obs.sources);
        for (uint64_t k = 0; k < job->obs.sources; k++) {
            const struct direction s = direction_of(job, station, t, k);
            if (s.z < -HORIZON)
                continue;
            const double cosine = s.x * s0.x + s.y * s0.y + s.z * s0.z;
            risen += s.z >= 0;
            least = s.z >= 0 && cosine < least ? cosine : least;
            for (int end = 0; end < 2; end++) {
                const struct wave q = wave_of(job, station, t, s, ends[end], 1);
                widen(waves, extent_of(q.x, q.y, q.z));
            }
        }
    }
    p->risen[station] = risen;
    return least;
}

/* In radians a metre, for a source at an angle with that cosine from the pointing. */
static double largest_wave(const struct observation *obs, double cosine)
{
    const double f0 = obs->pointing_frequency;
    double square = 0;
    for (uint64_t j = 0; j < obs->channels; j++) {
        const double f = obs->frequencies[j];
        square = fmax(square, (f - f0) * (f - f0) + 2 * f * f0 * (1 - cosine));
    }
    return TURN * sqrt(square) / LIGHT_SPEED;
}

/* The band width that takes the fewest instructions, or none if the channels are uneven. */
static struct bands choose_bands(const struct observation *obs, double radius)
{
    const double *f = obs->frequencies, phase_per_hertz = TURN * radius / LIGHT_SPEED;
    if (obs->channels < 3)
        return (struct bands){0};
    struct bands best = {.step = (f[obs->channels - 1] - f[0]) / (double)(obs->channels - 1)};
    for (uint64_t j = 0; j < obs->channels; j++)
        if (fabs(f[0] + (double)j * best.step - f[j]) * phase_per_hertz > SPACING_PHASE)
            return (struct bands){0};

    uint64_t least_cost = UINT64_MAX;
    for (uint32_t pairs = MIN_PAIRS; pairs <= MAX_PAIRS; pairs++) {
        const uint64_t cost = pass_count(obs->channels, pairs) * (BAND_COST + PAIR_COST * pairs);
        if (cost < least_cost) {
            least_cost = cost;
            best.pairs = pairs;
        }
    }
    return best;
}

static int larger_first(const void *a, const void *b, void *first)
{
    const uint64_t *m = (uint64_t *)first + *(const uint64_t *)a;
    const uint64_t *n = (uint64_t *)first + *(const uint64_t *)b;
    return (m[1] - m[0] < n[1] - n[0]) - (m[1] - m[0] > n[1] - n[0]);
}

static void rank_stations(const struct problem *p)
{
    uint64_t *by_size = p->by_size->host;
    for (uint64_t n = 0; n < p->by_size->count; n++)
        by_size[n] = n;
    qsort_r(by_size, p->by_size->count, sizeof *by_size, larger_first, p->first->host);
}

static void survey(perflab_case *c, struct problem *p)
{
    const struct observation *obs = &p->host.obs;
    for (uint64_t i = 0; i < angle_count(obs); i++)
        find_angle(&p->host, i);
    double ends[2] = {INFINITY, -INFINITY};
    for (uint64_t j = 0; j < obs->channels; j++) {
        ends[0] = fmin(ends[0], obs->frequencies[j]);
        ends[1] = fmax(ends[1], obs->frequencies[j]);
    }
    double terms = 0, widest = 0, phase = 0;
#pragma omp parallel for reduction(+ : terms) reduction(max : widest, phase)
    for (uint64_t n = 0; n < obs->stations; n++) {
        struct extent offsets = {0}, waves = {0};
        const double radius = centre_elements(p, n, &offsets);
        widest = fmax(widest, radius);
        phase = fmax(phase, radius * largest_wave(obs, survey_sky(p, n, ends, &waves)));
        terms += (double)p->risen[n] * (double)(obs->first[n + 1] - obs->first[n]);
#pragma omp critical
        {
            widen(&p->offsets, offsets);
            widen(&p->waves, waves);
        }
    }
    p->largest_phase = phase;
    p->bands = choose_bands(obs, widest);
    c->items = terms * (double)obs->channels;
}

perflab_status problem_setup(perflab_case *c)
{
    struct problem *p = c->problem = perflab_keep(c, sizeof *p);
    const char *path = perflab_text(c, "observation");
    p->from_file = path[0] != '\0';
    PERFLAB_TRY(p->from_file ? load(c, p, path) : generate(c, p));
    survey(c, p);
    rank_stations(p);
    if (p->largest_phase > HOPELESS_PHASE)
        return perflab_decline(c, "phases reach %.3g radians, far more than f32 can resolve",
                               p->largest_phase);
    perflab_derive(c, "largest_phase", p->largest_phase);
    c->bytes = (double)(p->frequencies->bytes + p->dates->bytes + p->positions->bytes +
                        p->sites->bytes + p->first->bytes + p->elements->bytes + p->gains->bytes);
    c->unit = "f32";
    return PERFLAB_OK;
}

perflab_status problem_job(perflab_case *c, struct job *job)
{
    const struct problem *p = c->problem;
    void *angles;
    PERFLAB_TRY(perflab_scratch(c, angle_count(&p->host.obs) * sizeof(struct angle), &angles));
    *job = (struct job){.obs = p->host.obs, .angles = angles};
    job->obs.offsets = job->obs.gains = NULL;
    point_at_buffers(p, c->gpu != NULL, job);
    return PERFLAB_OK;
}
