/* A planner may try its plans on the real arrays, as FFTW_MEASURE does. So the inputs are saved
 * before a variant's setup, and put back after it. */
#ifndef PERFLAB_WORKER_PROBLEM_SAVED_INPUTS_H
#define PERFLAB_WORKER_PROBLEM_SAVED_INPUTS_H

#include "worker/problem/problem.h"

struct saved_input;

struct saved_input *inputs_save(struct problem *problem);
/* Frees `saved`. An input for whose copy there was no room stays changed, which verify finds. */
void inputs_restore(struct problem *problem, struct saved_input *saved);

#endif
