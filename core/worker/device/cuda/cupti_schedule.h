/* The passes in which a chip's counters are read. CUPTI works that out with no GPU. */
#ifndef PERFLAB_WORKER_DEVICE_CUDA_CUPTI_SCHEDULE_H
#define PERFLAB_WORKER_DEVICE_CUDA_CUPTI_SCHEDULE_H

#include "util/text.h"

#include <stdint.h>

/* A struct of CUPTI's parameters, which begins with its size. `last` is its last member in CUDA
 * 12.6. Later headers add members, and an older library refuses a struct that includes those. */
#define CUPTI_PARAMS(type, last, name, ...)                                                        \
    type name = {.structSize = CUPTI_PROFILER_STRUCT_SIZE(type, last), __VA_ARGS__}

struct image {
    uint8_t *bytes;
    size_t size;
};

struct counter_schedule {
    struct CUpti_Profiler_Host_Object *host;
    struct strings counters;
    struct image config;
    size_t passes;
};

/* `available` is CUPTI's image of the counters that a GPU allows, or NULL for all of the chip's.
 * These two leave the cause of a failure in device_error. */
bool schedule_make(struct counter_schedule *schedule, const char *chip, const uint8_t *available,
                   bool may_patch);
bool schedule_evaluate(const struct counter_schedule *schedule, struct image counted, size_t range,
                       double *values);
void schedule_free(struct counter_schedule *schedule);

#endif
