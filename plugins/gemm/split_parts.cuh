/* Splits f32 values into high and low parts, of f16 or of TF32.
 *
 * Each of the two classes takes one line of a stage. It scales the values by a power of two, and at
 * the end gives the factor that undoes this. That factor is NaN if the parts cannot stand for the
 * values, so every sum that depends on them becomes NaN, and is then computed another way. */

static __device__ float power_of_two(int exponent)
{
    return __int_as_float((127 + exponent) << 23);
}

static __device__ int exponent_of(float magnitude)
{
    return (__float_as_int(magnitude) >> 23) - 127;
}

static __device__ float refusal()
{
    return __int_as_float(0x7fffffff);
}

/* The largest value goes to [2^14, 2^15). Below 2^-2 a value then loses bits, and is off by up to
 * 2^-25. That is harmless if three quarters of every line are 2^7 or more. Two such lines of d
 * steps share d / 2 products of at least 2^14, and lose at most d / 2 times 2^-25 times 2^15: which
 * is 2^-24 of the sum of the products' magnitudes, as much as one rounding in f32. */
struct f16_line {
    static constexpr int PER_WORD = 2, DEPTH = SPLIT_DEPTH;
    /* The product of two factors must not underflow. */
    static constexpr int LEAST_EXPONENT = -60;

    float largest, up;
    unsigned large_count = 0; /* in two f16 halves */

    __device__ explicit f16_line(float magnitude)
        : largest(magnitude), up(power_of_two(14 - max(exponent_of(magnitude), LEAST_EXPONENT)))
    {
    }

    __device__ void split(const float *x, unsigned &high, unsigned &low)
    {
        asm("{ .reg .b16 near_x, near_y; .reg .f32 x, y; .reg .b32 is_large;\n"
            "cvt.rn.f16x2.f32 %0, %4, %3; mov.b32 {near_x, near_y}, %0;\n"
            "cvt.f32.f16 x, near_x; cvt.f32.f16 y, near_y;\n"
            "sub.f32 x, %3, x; sub.f32 y, %4, y; cvt.rn.f16x2.f32 %1, y, x;\n"
            "abs.f16x2 is_large, %0; set.ge.f16x2.f16x2 is_large, is_large, %5;\n"
            "add.f16x2 %2, %2, is_large; }"
            : "=&r"(high), "=&r"(low), "+r"(large_count)
            : "f"(x[0] * up), "f"(x[1] * up), "r"(0x58005800 /* 2^7, twice */));
    }

    __device__ void share_with_lane(int mask)
    {
        asm("add.f16x2 %0, %0, %1;"
            : "+r"(large_count)
            : "r"(__shfl_xor_sync(~0U, large_count, mask)));
    }

    __device__ float back(int depth) const
    {
        float count;
        asm("{ .reg .b16 x, y; mov.b32 {x, y}, %1; add.f16 x, x, y; cvt.f32.f16 %0, x; }"
            : "=f"(count)
            : "r"(large_count));
        return count >= 0.75F * depth || largest == 0 ? power_of_two(-exponent_of(up)) : refusal();
    }

    static __device__ float add(float sum, float row_back, float column_back, float total)
    {
        return fmaf(sum, row_back * column_back, total);
    }
};

/* TF32 has f32's exponents, so it loses bits only where a low part would be denormal. A line of
 * small values is scaled up to avoid that, but not so far that a sum could overflow because of it.
 */
struct tf32_line {
    static constexpr int PER_WORD = 1, DEPTH = SPLIT_DEPTH / 2;

    float up;
    unsigned least = ~0U; /* the key of a magnitude */

    __device__ explicit tf32_line(float magnitude)
        : up(power_of_two(max(-8 - exponent_of(magnitude), 0)))
    {
    }

    /* Zero's is the greatest. */
    static __device__ unsigned key_of(float x)
    {
        return 2 * __float_as_uint(x) - 1;
    }

    /* The tensor cores ignore the last 13 bits of the low part. */
    __device__ void split(const float *x, unsigned &high, unsigned &low)
    {
        const float scaled = *x * up;
        least = min(least, key_of(scaled));
        high = (__float_as_uint(scaled) + 0x1000) & ~0x1fffU;
        low = __float_as_uint(scaled - __uint_as_float(high));
    }

    __device__ void share_with_lane(int mask)
    {
        least = min(least, __shfl_xor_sync(~0U, least, mask));
    }

    __device__ float back(int) const
    {
        return least >= key_of(0x1p-103F) ? power_of_two(-exponent_of(up)) : refusal();
    }

    static __device__ float add(float sum, float row_back, float column_back, float total)
    {
        return fmaf(sum * row_back, column_back, total);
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
