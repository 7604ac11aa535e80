/* The CUDA driver keeps the kernels that it compiles on disk, which shortens later first calls. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_DRIVER_CACHE_H
#define PERFLAB_WORKER_DEVICE_CUDA_DRIVER_CACHE_H

#include <stdbool.h>

void driver_cache_watch(void);
/* Ends the watch. True if a kernel was read from the cache meanwhile, or may have been. */
bool driver_cache_was_read(void);

#endif
