/* What the host and the GPU's ceiling kernels agree on. */
#ifndef PERFLAB_WORKER_CEILINGS_GPU_KERNELS_H
#define PERFLAB_WORKER_CEILINGS_GPU_KERNELS_H

#include <stdint.h>

enum {
    PROBE_THREADS = 256,
    PROBE_VECTOR_BYTES = 16
};

struct probe_result {
    uint32_t ops_per_turn; /* of one thread; stays 0 if this build lacks the instruction */
    uint32_t sink;         /* where a value might go, so that the compiler must compute it */
};

/* blockIdx.x walks along the arrays, and blockIdx.y repeats the walk. */
struct traffic_arguments {
    void *first, *second;
    struct probe_result *result;
};

struct arithmetic_arguments {
    struct probe_result *result;
    uint32_t turns;
};

#endif
