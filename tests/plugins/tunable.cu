#include "spin.h"

#if PARAM_FLAW == 1
#error this configuration is not meant to compile
#endif

/* The host works the time out too. A kernel built for another tuning answers wrongly. */
extern "C" __global__ void tuned(spin_job job)
{
    if (PARAM_FLAW == 4)
        job.out = nullptr;
    job.answer -= 100 * PARAM_X + PARAM_Y;
    answer_and_spin(job);
}
