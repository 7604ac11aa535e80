/* Tabulates each station's beam, and interpolates the gains from that. */
#include "fast.cuh"

extern __shared__ element memory[];

static __device__ phasor phasor_of(float turns)
{
    const float radians = FRACTION(turns) * (float)TURN;
    return {__cosf(radians), __sinf(radians)};
}

static __device__ void add_scaled(phasor &sum, phasor z, float weight)
{
    sum.re += weight * z.re;
    sum.im += weight * z.im;
}

/* 2^(factor (sqrt(square) - 1)). The usual functions would spend most of their time on denormals.
 */
static __device__ float semicircle_power(float square, float factor)
{
#ifdef __CUDA_ARCH__
    float result = __saturatef(square);
    asm("sqrt.approx.ftz.f32 %0, %0;" : "+f"(result));
    asm("ex2.approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(fmaf(factor, result, -factor)));
    return result;
#else
    return exp2f(factor * (sqrtf(fmaxf(square, 0)) - 1));
#endif
}

/* The weight of a tap at that distance in steps: the exponential of a semicircle (Barnett, Magland
 * and af Klinteberg, 2019), with their width for a table twice as fine as its band needs. */
static __device__ float window(float distance)
{
    constexpr float RADIUS = TABLE_TAPS / 2, LOG2_E = 1.44269504F;
    return semicircle_power(1 - distance * distance * (1 / (RADIUS * RADIUS)),
                            2.3F * TABLE_TAPS * LOG2_E);
}

static __device__ phasor *level_of(const table &t, uint64_t station, unsigned level)
{
    return t.values + (station * t.levels + level) * (4 * t.half * t.half);
}

#include "table_fill.cuh"
#include "table_read.cuh"
