/* What both GPU modules need. */
#include "sky.h"

/* Grids fold into a second dimension beyond 2^31 blocks, and may then overshoot. */
static __device__ uint64_t block_number()
{
    return (uint64_t)blockIdx.y * gridDim.x + blockIdx.x;
}

static __device__ float phase_of(wave q, element p)
{
    return q.x * p.x + q.y * p.y + q.z * p.z;
}

/* Moves `part` into `total` and leaves behind what rounding dropped. Near the pointing every term
 * is almost 1, and a plain running sum would round them all the same way. */
static __device__ void carry(float &total, float &part)
{
    const float sum = total + part;
    part -= sum - total;
    total = sum;
}

/* The whole block copies `count` elements to shared memory. */
static __device__ void stage_elements(element *stage, const element *from, unsigned count)
{
    __syncthreads();
    for (unsigned e = threadIdx.x; e < count; e += blockDim.x)
        stage[e] = from[e];
    __syncthreads();
}

extern "C" __global__ void find_angles(const job job)
{
    const uint64_t index = block_number() * blockDim.x + threadIdx.x;
    if (index < angle_count(&job.obs))
        find_angle(&job, index);
}
