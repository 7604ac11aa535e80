/* The services that make and compare data. */
#ifndef PERFLAB_WORKER_PROBLEM_NUMBERS_H
#define PERFLAB_WORKER_PROBLEM_NUMBERS_H

#include "worker/device/element_loops.h"

#include <perflab/plugin.h>

void numbers_fill(perflab_case *c, perflab_buffer *buffer, double low, double high);
double numbers_random(const perflab_case *c, uint32_t sequence, uint64_t index);
double numbers_error(const perflab_buffer *out, const double *ref, perflab_norm norm);
void numbers_note_worst(const perflab_buffer *out, uint64_t index, double reference, double error);
void numbers_judge(const perflab_buffer *out, double error, double tolerance);

#endif
