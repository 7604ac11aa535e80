/* A few numbers that stand for an answer, so that records can tell whether two answers are alike:
 * for each output, sums of its elements under several patterns of random signs. */
#ifndef PERFLAB_PROTOCOL_FINGERPRINT_H
#define PERFLAB_PROTOCOL_FINGERPRINT_H

#include "util/arena.h"

#include <jansson.h>
#include <stdbool.h>

enum {
    FINGERPRINT_SUMS = 4
};

struct output_fingerprint {
    double sums[FINGERPRINT_SUMS]; /* each divided by the square root of the count */
    double resolution;             /* a change of a sum that rounding does not explain */
};

struct fingerprint {
    struct output_fingerprint *outputs;
    size_t count;
};

json_t *fingerprint_json(const struct output_fingerprint *output);
/* From a list of those. It is empty if `list` is anything else. */
struct fingerprint fingerprint_read(const json_t *list, struct arena *arena);

/* The largest difference in any output, in units of the first one's resolution. NaN if the two
 * cannot be compared. */
double fingerprint_distance(const struct fingerprint *a, const struct fingerprint *b);

#endif
