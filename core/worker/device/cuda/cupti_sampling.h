/* Samples the instruction that each warp is at, and why it waits. It needs the counters' privilege.
 */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_CUPTI_SAMPLING_H
#define PERFLAB_WORKER_DEVICE_CUDA_CUPTI_SAMPLING_H

#include "worker/device/cuda/lines/line_blame.h"

struct warp_samples {
    struct sampled_instruction {
        uint64_t cubin_checksum;
        const char *function;
        size_t index;
        double counts[WARP_STATES];
    } * items;
    size_t count;
    struct arena arena;
};

/* Only modules that are loaded while it is on can be sampled, then or later. */
bool sampling_switch_on(void);
/* As it must be while counters or a timeline are taken. */
void sampling_switch_off(void);
/* Makes a few calls, in each of which the GPU works for about that many cycles, and switches off.
 */
bool sampling_take(const struct timed_work *work, double cycles, struct warp_samples *samples);

#endif
