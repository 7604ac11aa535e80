/* An observation in the core's buffers, and what follows from it. */
#ifndef ARRAY_BEAM_PROBLEM_H
#define ARRAY_BEAM_PROBLEM_H

#include "reference.h"
#include "sky.h"

#include <perflab/plugin.h>

/* A box around some vectors, and around 0. */
struct extent {
    double sideways; /* the largest size of an x or a y */
    double lowest, highest;
    double square; /* the largest x^2 + y^2 */
};

struct problem {
    struct job host; /* with offsets, and with the gains of a file that has them */
    perflab_buffer *frequencies, *dates, *positions, *sites, *first, *by_size, *elements, *gains;
    uint64_t *risen; /* for each station: its sights above the horizon */
    struct reference reference;
    struct bands bands;
    struct extent offsets, waves; /* in metres; in turns a metre, of sights above the horizon */
    double largest_phase;         /* a bound, in radians */
    bool from_file;
};

perflab_status problem_setup(perflab_case *c);
perflab_status problem_read(perflab_case *c, const char *path, struct observation *obs);

/* The arguments of a call on the running variant's device, with scratch for the angles. */
perflab_status problem_job(perflab_case *c, struct job *job);

#endif
