/* Memory between two guard zones, on either device. */
#ifndef PERFLAB_WORKER_PROBLEM_GUARDED_H
#define PERFLAB_WORKER_PROBLEM_GUARDED_H

#include "protocol/elements.h"
#include "worker/device/device.h"

struct guarded {
    const struct device *device;
    char *base; /* NULL when there is none */
    size_t front, bytes, back;
    unsigned number; /* tells neighbours apart, so that a copy of one's guard shows in another's */
    int pattern;
    const struct device *pinned_by;
};

/* What the guard zones hold, as floating-point numbers. */
enum guard_pattern {
    GUARD_HUGE, /* spoils a result that reads it */
    GUARD_TINY, /* cannot absorb an addition */
    GUARD_NAN   /* survives a weight of zero */
};

enum breach {
    BREACH_NONE,
    BREACH_BEFORE,
    BREACH_PAST,
    BREACH_UNKNOWN /* the device failed */
};

bool guard_open(struct guarded *guarded, const struct device *device, size_t bytes,
                unsigned number);
void guard_close(struct guarded *guarded);

bool guard_arm(struct guarded *guarded, enum guard_pattern pattern);
enum breach guard_inspect(const struct guarded *guarded);

static inline void *guard_data(const struct guarded *guarded)
{
    return guarded->base ? guarded->base + guarded->front : NULL;
}

static inline size_t guard_extent(const struct guarded *guarded)
{
    return guarded->front + guarded->bytes + guarded->back;
}

/* Whether the user leaves the GPU's memory to compute-sanitizer. It then gets no guard zones, which
 * would hide overruns, and shared memory is not filled, which takes racecheck seconds. */
bool is_under_sanitizer(void);

#endif
