/* A seeded observation in the likeness of LOFAR's high band. */
#ifndef ARRAY_BEAM_GENERATE_H
#define ARRAY_BEAM_GENERATE_H

#include "sky.h"

#include <perflab/plugin.h>

/* Fills job->obs, whose counts are set and whose arrays have room. Overwrites job->angles. */
void generate_observation(perflab_case *c, struct job *job);

#endif
