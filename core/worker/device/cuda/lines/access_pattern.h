/* What one warp's request costs, from the addresses of its lanes. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_LINES_ACCESS_PATTERN_H
#define PERFLAB_WORKER_DEVICE_CUDA_LINES_ACCESS_PATTERN_H

#include "worker/device/cuda/lines/probes.h"

enum {
    SECTOR_BYTES = 32,
    CACHE_LINE_BYTES = 128
};

/* Of one request, or summed over many. */
struct traffic {
    double requests, atomic_requests; /* of global memory */
    double sectors, fewest_sectors, used_bytes, cache_lines;
    double local_sectors;
    double shared_cycles, fewest_shared_cycles, shared_atomic_cycles;
};

/* The addresses are as a probe logs them. */
struct traffic traffic_of(const struct ptx_access *access, const uint64_t addresses[WARP_LANES]);
void add_traffic(struct traffic *sum, const struct traffic *more, double times);

#endif
