/* Takes the place of the counters where the toolkit's CUPTI has no range profiler. */
#include "worker/device/cuda/cuda_private.h"

bool counters_open(int device_index, bool may_patch)
{
    (void)device_index, (void)may_patch;
    return device_fail("perflab was built without CUPTI's range profiler. Build it with the CUPTI "
                       "of CUDA 12.6 Update 2 or later");
}

bool counters_take(const struct timed_work *work, json_t *reply)
{
    (void)work, (void)reply;
    return counters_open(0, false);
}
