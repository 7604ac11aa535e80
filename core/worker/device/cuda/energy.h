/* The energy of a call, from the GPU board's own sensor. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_ENERGY_H
#define PERFLAB_WORKER_DEVICE_CUDA_ENERGY_H

#include "worker/device/device.h"

/* Keeps the GPU busy with `work` for over a second, and gives the whole board's joules for each
 * call. They are NaN, with the cause in device_error, where there is no sensor. False only if
 * the work itself failed. */
bool energy_of_call(const struct device *device, const struct timed_work *work, double *joules);

#endif
