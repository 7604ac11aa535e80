/* The definition, term by term in f64, and the comparison of an output with it. No variant uses
 * this code. A large problem is checked at the 16 corners of the output, and at a seeded sample
 * of about 2^22 terms and at least 256 outputs. */
#ifndef ARRAY_BEAM_REFERENCE_H
#define ARRAY_BEAM_REFERENCE_H

#include "observation.h"

#include <perflab/plugin.h>

#define HORIZON 1e-9 /* within it, rounding decides whether a source is up */

struct reference {
    const struct observation *obs;
    double *expected; /* of every output if count equals outputs, else of a seeded sample */
    uint64_t count, outputs;
    bool ready; /* `expected` is filled in */
};

struct mismatch {
    double error;
    uint64_t output;
};

/* How many of the outputs to compare: all, if that is cheap. */
uint64_t reference_size(uint64_t outputs, const struct observation *shape, uint64_t elements);

/* The largest absolute error among the compared outputs, and where it is. */
struct mismatch reference_compare(const perflab_case *c, struct reference *reference,
                                  const float *gains);

/* How far `gain` is from the definition's value for one output. */
double reference_error(const struct observation *obs, uint64_t output, double gain);

#endif
