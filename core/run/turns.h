/* Cases are measured one after another, so a change in the machine's speed looks like a difference
 * between them. The leading variants of each problem are therefore measured again, in turns. If
 * that repeats the first result, it stands. If not, the turns' times replace the first ones. */
#ifndef PERFLAB_RUN_TURNS_H
#define PERFLAB_RUN_TURNS_H

#include "supervisor/run_state.h"

/* For the cases of one problem, whose records are in the run's `records`. Turns that they have
 * from an earlier start stand, unless some case `has_new_times`. Frees those that have not changed.
 * False if the run must stop. */
bool turns_take(struct run *run, size_t first, size_t count, bool has_new_times);

/* Stores the records that have changed. */
bool turns_store(struct run *run);

#endif
