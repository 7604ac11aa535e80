/* From the records of one case to its figures. Private to this folder. */
#ifndef PERFLAB_RESULTS_POOLING_H
#define PERFLAB_RESULTS_POOLING_H

#include "results/study.h"

/* Fills an outcome that has its rounds and trials: its record, times, metrics and roof. */
void pool_records(struct outcome *outcome, struct arena *arena);

#endif
