#include "reference.h"

#include <math.h>

enum {
    FULL_TERMS = 1 << 24, /* some tenths of a second on one core */
    SAMPLED_TERMS = 1 << 22,
    FEWEST_SAMPLES = 256,
    AXES = 4,
    SAMPLE_SEQUENCE = 100
};

#define EDGE_SHARE 0.1 /* of the samples, for each end of each axis */

struct place {
    uint64_t station, channel, source, time;
};

static struct place place_of(const struct observation *obs, uint64_t output)
{
    const uint64_t row = output / obs->stations, sight = row / obs->channels;
    return (struct place){output % obs->stations, row % obs->channels, sight % obs->sources,
                          sight / obs->sources};
}

static double frac(double v)
{
    return v - floor(v);
}

static void look(const struct observation *obs, struct place at, const double *ra_dec, double s[3])
{
    const double d = obs->dates[at.time] - 2451545, u = d / 36525;
    const double seconds =
        67310.54841 + 86400 * frac(d) + 8640184.812866 * u + 0.093104 * u * u - 6.2e-6 * u * u * u;
    const double lon = obs->sites[2 * at.station], lat = obs->sites[2 * at.station + 1];
    const double h = 2 * M_PI * frac(seconds / 86400) + lon - ra_dec[0], dec = ra_dec[1];
    s[0] = cos(lat) * sin(dec) - sin(lat) * cos(dec) * cos(h);
    s[1] = cos(dec) * sin(h);
    s[2] = sin(lat) * sin(dec) + cos(lat) * cos(dec) * cos(h);
}

/* The gain towards s, were the Earth transparent. */
static double array_factor(const struct observation *obs, struct place at, const double s[3])
{
    double s0[3], q[3], re = 0, im = 0;
    look(obs, at, obs->pointing, s0);
    for (int i = 0; i < 3; i++)
        q[i] = (obs->frequencies[at.channel] * s[i] - obs->pointing_frequency * s0[i]) / 299792458;
    const uint64_t first = obs->first[at.station], end = obs->first[at.station + 1];
    for (uint64_t e = first; e < end; e++) {
        const double *p = obs->offsets + 3 * e;
        const double phase = 2 * M_PI * frac(q[0] * p[0] + q[1] * p[1] + q[2] * p[2]);
        re += cos(phase);
        im += sin(phase);
    }
    return hypot(re, im) / (double)(end - first);
}

static double defined_gain(const struct observation *obs, uint64_t output)
{
    const struct place at = place_of(obs, output);
    double s[3];
    look(obs, at, obs->positions + 2 * at.source, s);
    return s[2] < 0 ? 0 : array_factor(obs, at, s);
}

/* On the horizon both 0 and the full gain are right. Elsewhere this returns `error`. */
static double allow_horizon(const struct observation *obs, uint64_t output, double gain,
                            double error)
{
    const struct place at = place_of(obs, output);
    double s[3];
    look(obs, at, obs->positions + 2 * at.source, s);
    return fabs(s[2]) < HORIZON ? fmin(fabs(gain), fabs(gain - array_factor(obs, at, s))) : error;
}

double reference_error(const struct observation *obs, uint64_t output, double gain)
{
    return allow_horizon(obs, output, gain, fabs(gain - defined_gain(obs, output)));
}

uint64_t reference_size(uint64_t outputs, const struct observation *shape, uint64_t elements)
{
    const uint64_t cost = elements / shape->stations + 16; /* the astrometry, in terms */
    if (outputs <= FEWEST_SAMPLES || outputs <= FULL_TERMS / cost)
        return outputs;
    return SAMPLED_TERMS / cost > FEWEST_SAMPLES ? SAMPLED_TERMS / cost : FEWEST_SAMPLES;
}

/* The corners come first. The rest are random, but often on an edge, where tiles are broken. */
static uint64_t compared_output(const perflab_case *c, const struct reference *reference,
                                uint64_t sample)
{
    if (reference->count == reference->outputs)
        return sample;
    const struct observation *obs = reference->obs;
    const uint64_t lengths[AXES] = {obs->times, obs->sources, obs->channels, obs->stations};
    uint64_t output = 0;
    for (int axis = 0; axis < AXES; axis++) {
        const double draw = sample < 1 << AXES
                                ? (double)(sample >> axis & 1)
                                : perflab_random(c, SAMPLE_SEQUENCE, sample * AXES + axis);
        const double length = (double)lengths[axis];
        const double index = (draw - EDGE_SHARE) / (1 - 2 * EDGE_SHARE) * length;
        output = output * lengths[axis] + (uint64_t)fmin(fmax(index, 0), length - 1);
    }
    return output;
}

struct mismatch reference_compare(const perflab_case *c, struct reference *reference,
                                  const float *gains)
{
    if (!reference->ready) {
#pragma omp parallel for schedule(dynamic, 16)
        for (uint64_t i = 0; i < reference->count; i++)
            reference->expected[i] = defined_gain(reference->obs, compared_output(c, reference, i));
        reference->ready = true;
    }
    struct mismatch worst = {0};
    for (uint64_t i = 0; i < reference->count && !isnan(worst.error); i++) {
        const uint64_t output = compared_output(c, reference, i);
        double error = fabs(gains[output] - reference->expected[i]);
        if (error > worst.error)
            error = allow_horizon(reference->obs, output, gains[output], error);
        if (!(error <= worst.error))
            worst = (struct mismatch){error, output};
    }
    return worst;
}
