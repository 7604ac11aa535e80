/* Memory between two guard zones, on either device. */
#ifndef PERFLAB_WORKER_GUARDED_H
#define PERFLAB_WORKER_GUARDED_H

#include "worker/device/device.h"

struct fenced {
    const struct device *device;
    char *base; /* NULL when there is none */
    size_t front, bytes, back;
    unsigned number; /* tells neighbours apart, so that a copy of one's guard shows in another's */
    int pattern;
    const struct device *pinned_by;
};

enum breach {
    BREACH_NONE,
    BREACH_BEFORE,
    BREACH_PAST,
    BREACH_UNKNOWN /* the device failed */
};

bool fence_open(struct fenced *fence, const struct device *device, size_t bytes, unsigned number);
void fence_close(struct fenced *fence);

/* Passes alternate between huge numbers, which spoil a result that reads them, and tiny ones,
 * which cannot absorb an addition. */
bool fence_arm(struct fenced *fence, unsigned pass);
enum breach fence_inspect(const struct fenced *fence);

static inline void *fence_data(const struct fenced *fence)
{
    return fence->base ? fence->base + fence->front : NULL;
}

static inline size_t fence_extent(const struct fenced *fence)
{
    return fence->front + fence->bytes + fence->back;
}

#endif
