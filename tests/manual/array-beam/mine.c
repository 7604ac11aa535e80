#include <math.h>
#include <stdint.h>

#define TURN 6.283185307179586

struct direction {
    double x, y, z;
};

static double sidereal_angle(double date)
{
    const double days = date - 2451545, u = days / 36525;
    const double seconds = 67310.54841 + u * (8640184.812866 + u * (0.093104 - 6.2e-6 * u));
    return TURN * fmod(seconds / 86400 + fmod(days, 1), 1);
}

static struct direction direction_of(double g, const double *site, double ra, double dec)
{
    const double h = g + site[0] - ra, lat = site[1];
    return (struct direction){cos(lat) * sin(dec) - sin(lat) * cos(dec) * cos(h), cos(dec) * sin(h),
                              sin(lat) * sin(dec) + cos(lat) * cos(dec) * cos(h)};
}

void beam(long stations, long times, long sources, long channels, double ra0, double dec0,
          double f0, const double *frequencies, const double *dates, const double *positions,
          const double *sites, const uint64_t *first, const float *elements, float *gains)
{
    for (long i = 0; i < times * sources * channels * stations; i++) {
        const long n = i % stations, sight = i / stations / channels, k = sight % sources;
        const double f = frequencies[i / stations % channels];
        const double g = sidereal_angle(dates[sight / sources]);
        const struct direction s =
            direction_of(g, &sites[2 * n], positions[2 * k], positions[2 * k + 1]);
        const struct direction s0 = direction_of(g, &sites[2 * n], ra0, dec0);
        double re = 0, im = 0;
        for (uint64_t e = first[n]; e < first[n + 1]; e++) {
            const float *p = &elements[4 * e];
            const double turns = ((f * s.x - f0 * s0.x) * p[0] + (f * s.y - f0 * s0.y) * p[1] +
                                  (f * s.z - f0 * s0.z) * p[2]) /
                                 299792458;
            re += cos(TURN * turns);
            im += sin(TURN * turns);
        }
        gains[i] = s.z < 0 ? 0 : (float)(hypot(re, im) / (double)(first[n + 1] - first[n]));
    }
}
