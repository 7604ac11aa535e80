/* Puts the time of a call's kernels down to lines of their source, and to flaws. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_LINES_LINE_BLAME_H
#define PERFLAB_WORKER_DEVICE_CUDA_LINES_LINE_BLAME_H

#include "worker/device/cuda/lines/executed_work.h"

/* What a sampled warp was doing at its next instruction. A wait costs time only while its scheduler
 * has no other warp to issue from. */
enum warp_state {
    STATE_ISSUING,
    STATE_BEHIND_OTHERS,       /* any wait, while another warp issues */
    STATE_AWAITS_UNIT,         /* or an earlier instruction's result, or its own fetch */
    STATE_AWAITS_MEMORY,       /* a result from global or local memory */
    STATE_AWAITS_MEMORY_QUEUE, /* room for such a request, or the end of its stores */
    STATE_AWAITS_SHARED,       /* a result from shared memory or a special function */
    STATE_AWAITS_SHARED_QUEUE,
    STATE_AWAITS_WARPS, /* at a barrier, or asleep */
    WARP_STATES
};

struct kernel_profile {
    const char *name;
    double share;            /* of the time that the GPU works */
    struct kernel_code code; /* empty without line tables */
    /* Each has an item for each instruction, or is NULL. */
    double (*samples)[WARP_STATES];
    const struct executed_work *work;
};

/* `source` is the text that a plugin has given to NVRTC, or NULL. */
void put_gpu_lines(const struct kernel_profile *kernels, size_t count, const char *source,
                   json_t *reply);

#endif
