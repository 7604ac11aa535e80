#include "generate.h"

enum { /* random sequences */
    JITTER,
    SITES,
    COUNTS,
    OFFSETS,
    POSITIONS
};

enum {
    FEWEST_ELEMENTS = 48,
    MOST_ELEMENTS = 1536
};

#define DEGREE (TURN / 360)
#define LOWEST_FREQUENCY 110e6
#define HIGHEST_FREQUENCY 250e6
#define SUBBAND 195312.5
#define MIDDLE_DATE 2461000.5
#define CORE_LONGITUDE (6.87 * DEGREE)
#define CORE_LATITUDE (52.91 * DEGREE)
#define HORIZON_MARGIN 1e-4

/* The field stays above every horizon: its radius, the pointing's distance from the core's zenith
 * (3 degrees), the stations' (8) and half an hour of the Earth's turning (5) come to 81 degrees. */
#define FIELD_RADIUS (65 * DEGREE)
#define LONGEST_SECONDS 3600.0

/* In (-1, 1). */
static double spread(const perflab_case *c, uint32_t sequence, uint64_t index)
{
    return 2 * perflab_random(c, sequence, index) - 1;
}

/* The top of the band, where phases are largest. */
static void make_frequencies(perflab_case *c, struct observation *obs)
{
    const double jitter = perflab_is(c, "spacing", "uneven") ? 0.4 : 0;
    const double channels = (double)obs->channels;
    const double step = fmin(SUBBAND, (HIGHEST_FREQUENCY - LOWEST_FREQUENCY) / (channels + 1));
    for (uint64_t j = 0; j < obs->channels; j++)
        obs->frequencies[j] =
            HIGHEST_FREQUENCY - step * (channels - (double)j + jitter * spread(c, JITTER, j));
    obs->pointing_frequency = HIGHEST_FREQUENCY - step * ceil(channels / 2);
}

static void make_dates(struct observation *obs)
{
    const double times = (double)obs->times, seconds = fmin(10, LONGEST_SECONDS / times);
    for (uint64_t t = 0; t < obs->times; t++)
        obs->dates[t] = MIDDLE_DATE + ((double)t - times / 2) * seconds / 86400;
}

/* Stations come in pairs, one as far above the mean count as the other is below it. */
static void make_stations(const perflab_case *c, struct observation *obs, uint64_t mean)
{
    const double reach = mean >= FEWEST_ELEMENTS && mean <= MOST_ELEMENTS
                             ? fmin(mean - FEWEST_ELEMENTS, MOST_ELEMENTS - mean)
                             : floor((double)mean / 2);
    obs->first[0] = 0;
    for (uint64_t n = 0; n < obs->stations; n++) {
        obs->sites[2 * n] = CORE_LONGITUDE + 9 * DEGREE * spread(c, SITES, 2 * n);
        obs->sites[2 * n + 1] = CORE_LATITUDE + 4 * DEGREE * spread(c, SITES, 2 * n + 1);
        const bool leads_pair = n % 2 == 0 && n + 1 < obs->stations;
        const double surplus = leads_pair ? ceil(reach * perflab_random(c, COUNTS, n)) : 0;
        obs->first[n + 1] = (n + 1) * mean + (uint64_t)surplus;
    }
}

/* From 30 m with 48 elements to 57 m with 768. Stations smaller than any real one keep the
 * density of the smallest. */
static double field_diameter(double elements)
{
    const double share = elements / FEWEST_ELEMENTS;
    return share < 1 ? 30 * sqrt(share) : fmin(57, 30 + 27 * log2(share) / 4);
}

static void make_offsets(const perflab_case *c, struct observation *obs)
{
    for (uint64_t n = 0; n < obs->stations; n++) {
        const double radius = field_diameter((double)(obs->first[n + 1] - obs->first[n])) / 2;
        for (uint64_t i = 3 * obs->first[n]; i < 3 * obs->first[n + 1]; i += 3) {
            const double distance = radius * sqrt(perflab_random(c, OFFSETS, i));
            const double bearing = TURN * perflab_random(c, OFFSETS, i + 1);
            obs->offsets[i] = distance * cos(bearing);
            obs->offsets[i + 1] = distance * sin(bearing);
            obs->offsets[i + 2] = 0.15 * spread(c, OFFSETS, i + 2);
        }
    }
}

static void place_source(struct observation *obs, uint64_t k, double distance, double bearing)
{
    const double dec0 = obs->pointing[1], north = sin(distance) * cos(bearing);
    const double x = cos(dec0) * cos(distance) - sin(dec0) * north;
    const double y = sin(distance) * sin(bearing);
    const double z = sin(dec0) * cos(distance) + cos(dec0) * north;
    obs->positions[2 * k] = obs->pointing[0] + atan2(y, x);
    obs->positions[2 * k + 1] = atan2(z, hypot(x, y));
}

/* Denser towards the pointing, so that the main lobe and its large gains are well sampled. */
static void make_field(const perflab_case *c, struct observation *obs)
{
    for (uint64_t k = 0; k < obs->sources; k++)
        place_source(obs, k, FIELD_RADIUS * pow(perflab_random(c, POSITIONS, 2 * k), 2),
                     TURN * perflab_random(c, POSITIONS, 2 * k + 1));
}

static bool grazes_horizon(const struct job *job, uint64_t k)
{
    find_angle(job, source_angles(&job->obs, k));
    find_angle(job, source_angles(&job->obs, k) + 1);
    for (uint64_t n = 0; n < job->obs.stations; n++)
        for (uint64_t t = 0; t < job->obs.times; t++)
            if (fabs(direction_of(job, n, t, k).z) <= HORIZON_MARGIN)
                return true;
    return false;
}

static void make_whole_sky(const perflab_case *c, struct job *job)
{
    struct observation *obs = &job->obs;
    for (uint64_t i = 0; i < source_angles(obs, 0); i++)
        find_angle(job, i);
#pragma omp parallel for
    for (uint64_t k = 0; k < obs->sources; k++) {
        uint64_t draw = k;
        do {
            place_source(obs, k, acos(spread(c, POSITIONS, 2 * draw)),
                         TURN * perflab_random(c, POSITIONS, 2 * draw + 1));
            draw += obs->sources;
        } while (grazes_horizon(job, k));
    }
}

void generate_observation(perflab_case *c, struct job *job)
{
    struct observation *obs = &job->obs;
    obs->pointing[0] = sidereal_angle(MIDDLE_DATE) + CORE_LONGITUDE;
    obs->pointing[1] = CORE_LATITUDE - 3 * DEGREE;
    make_frequencies(c, obs);
    make_dates(obs);
    make_stations(c, obs, perflab_int(c, "elements"));
    make_offsets(c, obs);
    if (perflab_is(c, "sky", "all"))
        make_whole_sky(c, job);
    else
        make_field(c, obs);
}
