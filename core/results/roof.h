/* Measured ceilings, and which of them binds a piece of work. */
#ifndef PERFLAB_RESULTS_ROOF_H
#define PERFLAB_RESULTS_ROOF_H

#include <jansson.h>
#include <stdbool.h>

/* The entry of a host's `ceilings` for a device, or NULL. `threads` is ignored for the GPU. */
json_t *ceiling_find(const json_t *host, bool gpu, int threads);

struct work {
    double bytes;
    double executed_ops;
    const char *unit;
    double copy_share; /* of the bytes; NaN counts as 1 */
};

struct roof {
    double share;      /* least possible time over measured time; NaN if no ceiling applies */
    bool memory_bound; /* otherwise the work's unit binds */
};

/* The most that memory gives to this mix of reads and writes. */
double roof_bandwidth(const json_t *ceiling, struct work work);

struct roof roof_of(const json_t *ceiling, struct work work, double seconds);

#endif
