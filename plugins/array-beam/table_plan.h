/* The shape of a table for a problem, and its size and work. */
#ifndef ARRAY_BEAM_TABLE_PLAN_H
#define ARRAY_BEAM_TABLE_PLAN_H

#include "problem.h"

/* The table has no scratch yet. Returns NULL, or why no table will do. */
const char *plan_table(const struct problem *p, struct table *table);

double table_bytes(const struct problem *p, const struct table *table);
double table_flops(const struct problem *p, const struct table *table);
/* An estimate of a call's time. */
double table_cycles(const struct problem *p, const struct table *table, int multiprocessors);

#endif
