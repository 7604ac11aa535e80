/* Moving data makes no new numbers. These tell whether a stage or a collect does. */
#ifndef PERFLAB_WORKER_CHECK_NEW_NUMBERS_H
#define PERFLAB_WORKER_CHECK_NEW_NUMBERS_H

#include "worker/problem/problem.h"

/* Stages the inputs as they now are, which must differ from those of the last stage. Tells whether
 * most of what that writes because of them is new real numbers, and not the inputs' own. */
bool stage_writes_new_numbers(struct problem *problem, bool *writes);

/* Makes two calls on the inputs as they now are, whose answer the process must not hold yet. Tells
 * whether most of the answer is nowhere in memory before collect. */
bool collect_writes_new_numbers(struct problem *problem, bool *writes);

#endif
