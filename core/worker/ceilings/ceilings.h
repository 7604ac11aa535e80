/* The machine's limits, measured on the spot. */
#ifndef PERFLAB_WORKER_CEILINGS_CEILINGS_H
#define PERFLAB_WORKER_CEILINGS_CEILINGS_H

#include "worker/device/device.h"

/* Each gives an entry of a host's `ceilings`, or NULL with the cause in device_error. */
json_t *ceilings_of_cpu(int threads);
/* A unit that the chip lacks is left out. */
json_t *ceilings_of_gpu(const struct device *gpu);

#endif
