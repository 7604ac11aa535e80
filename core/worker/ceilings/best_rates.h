/* The best rates seen so far on one device, and the ceiling that they become. */
#ifndef PERFLAB_WORKER_CEILINGS_BEST_RATES_H
#define PERFLAB_WORKER_CEILINGS_BEST_RATES_H

#include "worker/device/cpu/threads.h"
#include "worker/device/device.h"

#define MIB ((size_t)1 << 20)

enum unit {
    UNIT_F32,
    UNIT_F64,
    UNIT_F64_TENSOR,
    UNIT_TF32,
    UNIT_BF16,
    UNIT_F16,
    UNIT_SFU,
    UNIT_I32,
    UNIT_FP8,
    UNIT_INT8,
    UNIT_COUNT
};

/* Zero means not measured. */
struct roofs {
    double memory, copy; /* the best mix of reads and writes; one read to each write */
    double ops[UNIT_COUNT];
    struct cache_roof {
        uint64_t bytes;
        double rate;
    } caches[CACHE_LEVELS];
    double upload, download, launch_seconds;
};

static inline void raise_roof(double *roof, double rate)
{
    if (rate > *roof)
        *roof = rate;
}

/* Up to `wanted` bytes in whole MiB, and never more than half of what is free. Empty, with the
 * cause in device_error, if not even `least` can be had. */
struct span take_memory(const struct device *device, size_t least, size_t wanted);

/* `threads` is 0 for the GPU. Leaves out what was not measured. */
json_t *roofs_to_json(const struct roofs *roofs, int threads);

#endif
