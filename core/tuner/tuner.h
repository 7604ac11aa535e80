/* Finds the best configuration of each case that has tune.KEY lists. */
#ifndef PERFLAB_TUNER_TUNER_H
#define PERFLAB_TUNER_TUNER_H

#include "supervisor/run_state.h"

/* Searches, unless the case has a winner already, and stores the winner's record for `round`.
 * False if the run must stop. */
bool tuner_run(struct run *run, const struct plan_case *one, int round);

/* Takes note of a record that an earlier start of this run stored. */
void tuner_recall(struct run *run, const struct plan_case *one, json_t *record);

/* Writes winners.ini, if there are any. */
bool tuner_write_winners(const struct run *run);

/* "(searching 96 configurations of block, shared)". The caller frees it. */
char *tuner_describe(const struct plan_case *one);

/* Compiles every run-time kernel of the chosen cases, with no GPU. False if one does not. */
bool tuner_compile_all(const struct plan *plan, const bool *is_chosen, int capability);

#endif
