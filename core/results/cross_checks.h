/* What only several records show together. */
#ifndef PERFLAB_RESULTS_CROSS_CHECKS_H
#define PERFLAB_RESULTS_CROSS_CHECKS_H

#include "results/results.h"

/* Adds to the records' messages and warnings: that rejected variants agree with each other, and
 * that a variant's time does not follow its declared work. */
void cross_check(struct record *records, size_t count, struct arena *arena);

#endif
