/* Instruments a kernel's PTX. In a sample of its warps, the copy counts how often each basic block
 * runs and with how many lanes, and logs the addresses of some of those runs. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_LINES_PROBES_H
#define PERFLAB_WORKER_DEVICE_CUDA_LINES_PROBES_H

#include "worker/device/cuda/lines/ptx.h"

#include <stdint.h>

#define PROBES_VARIABLE "perflab_probes"

enum {
    WARP_LANES = 32,
    LOGGED_RUNS = 128,
    MOST_MULTIPROCESSORS = 512
};

/* A log holds, for each run and then each access of its block, an address for each lane. */
#define NO_ADDRESS UINT64_MAX
/* A generic address is logged with one of these, if it is not of global memory. */
#define IN_SHARED_MEMORY (UINT64_C(1) << 62)
#define IN_LOCAL_MEMORY (UINT64_C(1) << 61)

struct block_probe {
    uint64_t lanes; /* summed over the runs */
    uint32_t runs;
    uint32_t log_shift; /* one run in 2^log_shift is logged */
    uint64_t log;       /* its address on the GPU; 0 for none */
};

/* The variable that the copy has. */
struct probes {
    uint64_t is_counting; /* if 0, it notes only the clocks */
    uint64_t warp_mask;   /* one warp in warp_mask + 1, a power of two, is counted */
    struct {
        uint64_t first, last;
        uint64_t padding[14]; /* so that multiprocessors do not wait for each other */
    } clocks[MOST_MULTIPROCESSORS];
    struct block_probe blocks[];
};

static inline size_t probes_bytes(const struct ptx_kernel *kernel)
{
    return sizeof(struct probes) + kernel->block_count * sizeof(struct block_probe);
}

/* A module with that kernel alone. The caller frees it. */
char *ptx_with_probes(const struct ptx_kernel *kernel);

#endif
