/* What the variants share on both devices: their arguments and their astrometry. The reference
 * uses none of it. */
#ifndef ARRAY_BEAM_SKY_H
#define ARRAY_BEAM_SKY_H

#include "observation.h"
#include "table.h"

#include <math.h>

#ifdef __CUDACC__
#define BEAM_INLINE static __host__ __device__ __forceinline__
#else
#define BEAM_INLINE static inline __attribute__((always_inline, unused))
#endif

#define TURN 6.283185307179586
#define LIGHT_SPEED 299792458.0

struct angle {
    double sin, cos;
};

/* An offset from the centre of its station, padded so that one load fetches it. */
struct __attribute__((aligned(16))) element {
    float x, y, z, unused;
};

/* How the fast variants walk the channels: in bands of 2 * pairs, or singly if pairs is 0. */
struct bands {
    uint32_t pairs;
    double step; /* between channels */
};

struct job {
    struct observation obs; /* without offsets and gains */
    const struct element *elements;
    struct angle *angles; /* scratch, which each call fills anew through find_angle */
    float *gains;
    struct bands bands;

    /* For gpu/tuned. */
    const uint64_t *by_size; /* station numbers, the one with most elements first */
    uint64_t early_tiles;    /* of sights: those that go tile by tile */
    uint32_t late_tiles;     /* and the rest, which go station by station */
    uint32_t team_bits;      /* 2^team_bits threads share a sum, 32 at most */
    struct table table;
};

/* A unit vector: north, west and up. */
struct direction {
    double x, y, z;
};

/* A phase for each metre north, west and up. */
struct wave {
    float x, y, z;
};

/* A source as a station sees it, in turns. At a frequency f its wave is
 * base + (f - pointing_frequency) * slope. Neither term is above twice the sum, so f32 will do. */
struct ray {
    struct wave base, slope;
};

/* IAU 1982. */
BEAM_INLINE double sidereal_angle(double date)
{
    const double days = date - 2451545;
    const double u = days / 36525;
    const double seconds = 67310.54841 + u * (8640184.812866 + u * (0.093104 - 6.2e-6 * u));
    const double turns = seconds / 86400 + (days - floor(days));
    return TURN * (turns - floor(turns));
}

/* The table of angles holds one for each time, then two for each station, source and the
 * pointing, which thus passes for source number `sources`. */
BEAM_INLINE uint64_t site_angles(const struct observation *obs, uint64_t station)
{
    return obs->times + 2 * station;
}

BEAM_INLINE uint64_t source_angles(const struct observation *obs, uint64_t source)
{
    return site_angles(obs, obs->stations) + 2 * source;
}

BEAM_INLINE uint64_t angle_count(const struct observation *obs)
{
    return source_angles(obs, obs->sources + 1);
}

BEAM_INLINE void find_angle(const struct job *job, uint64_t index)
{
    const struct observation *obs = &job->obs;
    const uint64_t pointing = source_angles(obs, obs->sources);
    double radians;
    if (index < site_angles(obs, 0))
        radians = sidereal_angle(obs->dates[index]);
    else if (index < source_angles(obs, 0))
        radians = obs->sites[index - site_angles(obs, 0)];
    else if (index < pointing)
        radians = obs->positions[index - source_angles(obs, 0)];
    else
        radians = index == pointing ? obs->pointing[0] : obs->pointing[1];
    job->angles[index].sin = sin(radians);
    job->angles[index].cos = cos(radians);
}

BEAM_INLINE struct direction direction_of(const struct job *job, uint64_t station, uint64_t time,
                                          uint64_t source)
{
    const struct angle *site = job->angles + site_angles(&job->obs, station);
    const struct angle *position = job->angles + source_angles(&job->obs, source);
    const struct angle g = job->angles[time], lon = site[0], lat = site[1];
    const struct angle ra = position[0], dec = position[1];
    const struct angle local = {g.sin * lon.cos + g.cos * lon.sin,
                                g.cos * lon.cos - g.sin * lon.sin};
    const double west = dec.cos * (local.sin * ra.cos - local.cos * ra.sin);
    const double meridian = dec.cos * (local.cos * ra.cos + local.sin * ra.sin);
    const struct direction s = {lat.cos * dec.sin - lat.sin * meridian, west,
                                lat.sin * dec.sin + lat.cos * meridian};
    return s;
}

/* The wave of a source in direction s, with a whole turn counting as `turn`. It is formed in f64
 * because the two terms cancel in the main lobe. */
BEAM_INLINE struct wave wave_of(const struct job *job, uint64_t station, uint64_t time,
                                struct direction s, double frequency, double turn)
{
    const struct direction s0 = direction_of(job, station, time, job->obs.sources);
    const double k = frequency * (turn / LIGHT_SPEED);
    const double k0 = job->obs.pointing_frequency * (turn / LIGHT_SPEED);
    const struct wave q = {(float)(k * s.x - k0 * s0.x), (float)(k * s.y - k0 * s0.y),
                           (float)(k * s.z - k0 * s0.z)};
    return q;
}

BEAM_INLINE struct ray ray_of(const struct job *job, uint64_t station, uint64_t time,
                              struct direction s)
{
    const double k = 1 / LIGHT_SPEED;
    const struct ray ray = {wave_of(job, station, time, s, job->obs.pointing_frequency, 1),
                            {(float)(k * s.x), (float)(k * s.y), (float)(k * s.z)}};
    return ray;
}

/* A channel's frequency less the pointing's. A band that overhangs may ask beyond the last. */
BEAM_INLINE float detuning(const struct job *job, uint64_t channel)
{
    const double *f = job->obs.frequencies;
    const double frequency =
        job->bands.pairs ? f[0] + (double)channel * job->bands.step : f[channel];
    return (float)(frequency - job->obs.pointing_frequency);
}

/* How often a fast variant goes over the elements for each sight. */
BEAM_INLINE uint64_t pass_count(uint64_t channels, uint32_t pairs)
{
    return pairs ? (channels + 2 * pairs - 1) / (2 * pairs) : channels;
}

/* Tiles are counted from the table's middle. */
BEAM_INLINE int is_tile_used(const struct table *table, uint32_t row, uint32_t column)
{
    return (float)(TABLE_TILE * TABLE_TILE * (row * row + column * column)) <=
           table->radius * table->radius;
}

/* A sight is a time and a source: time * sources + source. */
BEAM_INLINE float *gain_at(const struct job *job, uint64_t sight, uint64_t channel,
                           uint64_t station)
{
    return job->gains + (sight * job->obs.channels + channel) * job->obs.stations + station;
}

BEAM_INLINE void store_zeros(const struct job *job, uint64_t sight, uint64_t station)
{
    for (uint64_t channel = 0; channel < job->obs.channels; channel++)
        *gain_at(job, sight, channel, station) = 0;
}

#endif
