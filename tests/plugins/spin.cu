#include "spin.h"

extern "C" __global__ void spin(spin_job job)
{
    answer_and_spin(job);
}
