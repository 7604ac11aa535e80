/* The few fields of an instruction that a diagnosis reads. NVIDIA does not publish the encoding;
 * these fields are the same from Volta to Blackwell, and a test compares them on each. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_LINES_SASS_H
#define PERFLAB_WORKER_DEVICE_CUDA_LINES_SASS_H

#include "worker/device/cuda/lines/cubin.h"

enum sass_kind {
    SASS_OTHER,
    SASS_GLOBAL, /* also generic addresses, textures, and copies to shared memory */
    SASS_LOCAL,
    SASS_SHARED,
    SASS_CALL
};

enum sass_kind sass_kind_of(const struct gpu_instruction *instruction);
/* The bytes that a plain load or store moves for a thread; 0 for any other instruction. */
int sass_access_bytes(const struct gpu_instruction *instruction);

/* An instruction whose result comes late sets one of six scoreboards, and those that use the result
 * wait for it. Each of these gives a bit for each scoreboard. */
unsigned sass_sets(const struct gpu_instruction *instruction);
unsigned sass_waits_for(const struct gpu_instruction *instruction);

#endif
