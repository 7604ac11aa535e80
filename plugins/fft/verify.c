#include "verify.h"

#include "problem.h"

#include <math.h>

enum {
    ALWAYS_FOLD_UP_TO = 1024, /* n */
    NEVER_FOLD_ABOVE = 65536  /* n, for rank 1 */
};

double spectrum_rms(const perflab_case *c, uint64_t first, uint64_t count)
{
    const struct problem *p = c->problem;
    const uint64_t elements = p->input->count / p->batch;
    double energy = 0;
#pragma omp parallel for reduction(+ : energy)
    for (uint64_t i = first * elements; i < (first + count) * elements; i++) {
        const double value = perflab_get(p->input, i);
        energy += value * value;
    }
    return sqrt(energy / count);
}

/* Folding is the quicker, once enough lines share its one quadratic transform. */
static bool suits_folding(const struct problem *p)
{
    return p->rank > 1 || p->n <= ALWAYS_FOLD_UP_TO ||
           (p->n <= NEVER_FOLD_ABOVE && p->n <= 8 * p->batch);
}

perflab_status verify_spectrum(perflab_case *c, perflab_verdict *verdict)
{
    const struct problem *p = c->problem;
    const double stages = 1 + p->rank * log2(p->n);
    verdict->tolerance = 24 * perflab_roundoff(p->type) * sqrt(stages);
    verdict->coverage = PERFLAB_IDENTITY;
    return suits_folding(p) ? error_by_folding(c, &verdict->error)
                            : error_by_windows(c, &verdict->error);
}
