/* A seeded observation that resembles LOFAR's high band.
 *
 * - The stations lie within 9 degrees of longitude and 4 of latitude of LOFAR's core.
 * - A station has 48 to 1536 elements if the mean lies in that range, and is otherwise within
 *   half the mean of it. The total is exact. The elements are scattered over a nearly flat disc.
 * - The channels are one subband apart, just below 250 MHz. They are closer if more than 715
 *   must fit above 110 MHz. Uneven spacing moves each by up to 0.4 steps.
 * - The times are 10 s apart, or closer if they would span more than an hour.
 * - With sky = field, the sources lie within 65 degrees of a pointing near the zenith. With sky
 *   = all they are uniform over the sphere, except that none comes very near a horizon. */
#ifndef ARRAY_BEAM_GENERATE_H
#define ARRAY_BEAM_GENERATE_H

#include "sky.h"

#include <perflab/plugin.h>

/* Fills job->obs, whose counts are set and whose arrays have room. Overwrites job->angles. */
void generate_observation(perflab_case *c, struct job *job);

#endif
