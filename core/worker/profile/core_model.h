/* How many cycles a typical out-of-order core needs for a trace whose data is all in L1, and whose
 * branches are all predicted. */
#ifndef PERFLAB_WORKER_PROFILE_CORE_MODEL_H
#define PERFLAB_WORKER_PROFILE_CORE_MODEL_H

#include "worker/profile/instructions.h"

/* What the model is to leave out. */
enum {
    WITHOUT_SLOW_INSTRUCTIONS = 1, /* each then costs as much as a multiplication */
    WITHOUT_DEPENDENCIES = 2
};

double modelled_cycles(const struct instructions *code, unsigned without);
bool is_slow(enum instruction_kind kind);
double latency_of(const struct instruction *one);

/* The clock rate of the calling thread's core, as it is now. */
double measure_clock_hz(void);

#endif
