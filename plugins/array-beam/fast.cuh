/* What gpu/tuned and gpu/table share. */
#ifndef ARRAY_BEAM_FAST_CUH
#define ARRAY_BEAM_FAST_CUH

#include "fast.h"
#include "kernels.cuh"

static __device__ wave wave_at(const ray &ray, float detuning)
{
    return {ray.base.x + detuning * ray.slope.x, ray.base.y + detuning * ray.slope.y,
            ray.base.z + detuning * ray.slope.z};
}

static __device__ float fast_root(float square)
{
    return square * rsqrtf(fmaxf(square, 1e-30F));
}

static __device__ float magnitude(float re, float im)
{
    return fast_root(re * re + im * im);
}

#endif
