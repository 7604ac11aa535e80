/* What the outputs hold when a call begins, so that one that is not written shows. */
#ifndef PERFLAB_WORKER_CHECK_POISON_H
#define PERFLAB_WORKER_CHECK_POISON_H

#include "worker/problem/problem.h"

/* Any integer may be an answer, so only one that keeps this poison too is unwritten. */
enum {
    SECOND_INTEGER_POISON = 0x5a
};

/* Poisons the outputs and restores in-out data. */
bool poison_before_stage(struct problem *problem, int integer_poison);
/* The same with the usual poison, and then the variant's stage. */
bool poison_outputs(struct problem *problem);
/* Gives the variant its threads back, poisons, stages, and starts a call. */
bool call_on_poison(struct problem *problem, int integer_poison);
/* As poison_outputs, but the outputs keep the last answer. Unless it is of other inputs, and so
 * wrong already, some of it is copied to the wrong places. */
bool leave_wrong_answer(struct problem *problem, bool is_of_other_inputs);

/* Whether an element of the host side is as poison_outputs left it. */
bool holds_poison(const struct buffer *buffer, uint64_t index);
/* The same, or else its mask leaves it out of the answer. */
bool is_masked(const struct buffer *buffer, uint64_t index);
bool holds_byte(const struct buffer *buffer, uint64_t index, int byte);

#endif
