/* Takes memory out of the CPU's caches, for cold timing. */
#ifndef PERFLAB_WORKER_DEVICE_CPU_EVICT_H
#define PERFLAB_WORKER_DEVICE_CPU_EVICT_H

#include "worker/device/device.h"

/* Takes host memory out of every cache of the CPU. Pages that cannot be read are passed over. */
void evict_from_caches(const struct span *spans, size_t count);

#endif
