#ifndef BATCHMM_PROBLEM_H
#define BATCHMM_PROBLEM_H

#include "operands.h"

#include <perflab/plugin.h>
#include <stdbool.h>

struct problem {
    perflab_buffer *a, *b, *c;
    uint64_t count;
    int dim;
    perflab_type type;
    int element_bytes;
    bool generate;
    uint64_t draws; /* calls so far, so that each call draws another B */
};

/* The operands on the device of the running variant. */
static inline struct operands operands_of(const perflab_case *c)
{
    const struct problem *p = c->problem;
    return (struct operands){perflab_data(c, p->a), perflab_data(c, p->b), perflab_data(c, p->c),
                             p->count, p->dim};
}

#endif
