/* What measuring a case again, in turns with others, does to its stored record. */
#ifndef PERFLAB_RESULTS_RECORD_TURNS_H
#define PERFLAB_RESULTS_RECORD_TURNS_H

#include <jansson.h>
#include <stdbool.h>

/* Over the turns of one case. Zero is none. */
struct turn_totals {
    double samples, seconds, least;
};

void turn_totals_add(struct turn_totals *totals, const json_t *reply);

/* Stores each turn's time. Unless `totals` is NULL, they also become the case's time. */
void record_put_turns(json_t *record, const double *times, size_t count,
                      const struct turn_totals *totals, double max_noise);
bool record_has_turns(const json_t *record);

/* Gives the record the status of a turn that failed, and takes its times away. */
void record_take_failure(json_t *record, const json_t *reply);

#endif
