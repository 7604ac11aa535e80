/* The measured limits of one device, and which of them binds a piece of work. */
#ifndef PERFLAB_RESULTS_CEILING_H
#define PERFLAB_RESULTS_CEILING_H

#include "util/arena.h"

#include <jansson.h>

/* Of an arithmetic unit in operations a second, or of a cache in bytes a second. */
struct rate {
    const char *name;
    double per_second;
    double bytes; /* that a cache holds */
};

/* What was not measured is NaN, or is not listed. */
struct ceiling {
    bool gpu;
    int threads;                          /* 0 on a GPU */
    double bytes_per_s, peak_bytes_per_s; /* main memory: in a copy, and in the best mix */
    double upload_bytes_per_s, download_bytes_per_s, launch_seconds;
    struct rate *units, *caches;
    size_t unit_count, cache_count;
};

/* Stands for a device whose ceilings were not measured. */
extern const struct ceiling no_ceiling;

struct ceiling ceiling_read(json_t *object, struct arena *arena);
double ceiling_rate(const struct ceiling *ceiling, const char *unit);
/* "FLOP/s", or "op/s" for a unit whose operations are no flops. */
const char *unit_rate_name(const char *unit);

struct work {
    double bytes;
    double executed_ops;
    const char *unit;
    double copy_share; /* of the bytes; NaN counts as 1 */
};

struct roof {
    double share;      /* least possible time over measured time; NaN if no ceiling applies */
    bool memory_bound; /* otherwise the work's unit binds */
    const struct rate *cache; /* the memory that it is, if not the main one */
};

/* The work that a record or a reply declares. `unit` points into it. */
struct work work_read(const json_t *record);
/* Of two units that work at once, makes the busier the record's `unit`. */
void put_busier_unit_first(json_t *record, const struct ceiling *ceiling);
/* The most that memory gives to this mix of reads and writes. */
double roof_bandwidth(const struct ceiling *ceiling, struct work work);
struct roof roof_of(const struct ceiling *ceiling, struct work work, double seconds);
/* The same for data that stays in a cache: the innermost that holds it stands for memory. */
struct roof cache_roof_of(const struct ceiling *ceiling, struct work work, double seconds);

bool is_tensor_unit(const char *unit);

#endif
