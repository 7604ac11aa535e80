/* Splits f32 values into f16 high and low parts. */

/* The power of two that brings `largest` into [2^14, 2^15): as high as f16 safely goes, which
 * keeps the low parts clear of underflow. */
struct scale {
    float up, back;

    __device__ explicit scale(float largest)
    {
        const int exponent = max(__float_as_int(largest) >> 23, 15) - 127;
        up = __int_as_float((127 + 14 - exponent) << 23);
        back = __int_as_float((127 - 14 + exponent) << 23);
    }
};

template <int COUNT> static __device__ float largest_of(const float (&x)[COUNT])
{
    float largest[4];
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        largest[i % 4] = i < 4 ? fabsf(x[i]) : fmaxf(largest[i % 4], fabsf(x[i]));
    return fmaxf(fmaxf(largest[0], largest[1]), fmaxf(largest[2], largest[3]));
}

/* For a line whose values are shared among four neighbouring lanes. */
template <int COUNT> static __device__ scale scale_of_quad(const float (&x)[COUNT])
{
    const float own = largest_of(x), pair = fmaxf(own, __shfl_xor_sync(~0U, own, 1));
    return scale(fmaxf(pair, __shfl_xor_sync(~0U, pair, 2)));
}

/* Each of `high` and `low` gets the f16 of x[0] and x[1]. */
static __device__ void split_pair(const float *x, scale by, unsigned &high, unsigned &low)
{
    asm("{ .reg .b16 near_x, near_y; .reg .f32 x, y;\n"
        "cvt.rn.f16x2.f32 %0, %3, %2; mov.b32 {near_x, near_y}, %0;\n"
        "cvt.f32.f16 x, near_x; cvt.f32.f16 y, near_y;\n"
        "sub.f32 x, %2, x; sub.f32 y, %3, y; cvt.rn.f16x2.f32 %1, y, x; }"
        : "=&r"(high), "=r"(low)
        : "f"(x[0] * by.up), "f"(x[1] * by.up));
}

/* Zeros stand for those beyond the `count` that exist. */
template <bool ALIGNED> static __device__ float4 read_four(const float *from, int count)
{
    if (ALIGNED)
        return count > 0 ? __ldg((const float4 *)from) : float4{};
    return {count > 0 ? __ldg(from) : 0, count > 1 ? __ldg(from + 1) : 0,
            count > 2 ? __ldg(from + 2) : 0, count > 3 ? __ldg(from + 3) : 0};
}

static __device__ void unpack(float4 four, float *to)
{
    to[0] = four.x, to[1] = four.y, to[2] = four.z, to[3] = four.w;
}
