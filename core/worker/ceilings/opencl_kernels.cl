/* gpu_kernels.cu for any OpenCL device. The sizes come as options: a thread accesses WORDS words at
 * once, and computes on vectors of F32_LANES or F64_LANES, which is 0 if there is no f64. */
#pragma OPENCL FP_CONTRACT ON
#if F64_LANES
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

#define PASTE(type, lanes) type##lanes
#define VECTOR(type, lanes) PASTE(type, lanes)
typedef float float1;
typedef VECTOR(uint, WORDS) words;

#define KERNEL __kernel __attribute__((reqd_work_group_size(THREADS, 1, 1))) void

/* The words of a probe_result. */
enum {
    OPS_PER_TURN,
    SINK
};

/* Random signs and fractions, near 1 in size as f32. */
static uint noise(uint index)
{
    index = (index + 1) * 0x9e3779b1U;
    index = (index ^ index >> 15) * 0x85ebca6bU;
    return ((index ^ index >> 13) & 0x807f807fU) | 0x3f003f00U;
}

__kernel void empty(__global uint *result, uint turns)
{
}

#define PLACE(vectors, vector)                                                                     \
    ((get_group_id(0) * (vectors) + (vector)) * THREADS + get_local_id(0))

KERNEL write_1(__global uint *first, __global uint *second, __global uint *result)
{
    words value;
#pragma unroll
    for (int i = 0; i < WORDS; i++)
        ((uint *)&value)[i] = noise(WORDS * (uint)PLACE(1, 0) + i);
    ((__global words *)first)[PLACE(1, 0)] = value;
    ((__global words *)second)[PLACE(1, 0)] = value;
}

#define TRAFFIC_KERNELS(vectors)                                                                   \
    KERNEL read_##vectors(__global const uint *first, __global const uint *second,                 \
                          __global uint *result)                                                   \
    {                                                                                              \
        words bits = 0;                                                                            \
        _Pragma("unroll") for (int v = 0; v < (vectors); v++) bits |=                              \
            ((__global const words *)first)[PLACE(vectors, v)] |                                   \
            ((__global const words *)second)[PLACE(vectors, v)];                                   \
        uint all_bits = 0;                                                                         \
        _Pragma("unroll") for (int i = 0; i < WORDS; i++) all_bits |= ((uint *)&bits)[i];          \
        if (all_bits == 0)                                                                         \
            result[SINK] = 1;                                                                      \
    }                                                                                              \
    KERNEL copy_##vectors(__global const uint *first, __global uint *second,                       \
                          __global uint *result)                                                   \
    {                                                                                              \
        words values[vectors];                                                                     \
        _Pragma("unroll") for (int v = 0; v < (vectors); v++) values[v] =                          \
            ((__global const words *)first)[PLACE(vectors, v)];                                    \
        _Pragma("unroll") for (int v = 0; v < (vectors);                                           \
                               v++)((__global words *)second)[PLACE(vectors, v)] = values[v];      \
    }

TRAFFIC_KERNELS(1)
TRAFFIC_KERNELS(4)

/* The factor is just above -1, so the chains swing about and never overflow. A vector's lanes start
 * apart, or a compiler could work out one of them for all. */
#define MULTIPLY_ADD_KERNEL(name, real, lanes, chains)                                             \
    KERNEL name(__global uint *result, uint turns)                                                 \
    {                                                                                              \
        VECTOR(real, lanes) values[chains];                                                        \
        _Pragma("unroll") for (int i = 0; i < (chains) * (lanes); i++)((real *)values)[i] =        \
            as_float(noise(get_local_id(0) * 256 + i));                                            \
        const VECTOR(real, lanes) factor = fabs(values[0]) / 65536 - 1;                            \
        _Pragma("unroll 1") for (uint turn = 0; turn < turns; turn++)                              \
            _Pragma("unroll") for (int step = 0; step < 512; step++) values[step % (chains)] =     \
                values[step % (chains)] * factor + factor;                                         \
        real sum = 0;                                                                              \
        _Pragma("unroll") for (int i = 0; i < (chains) * (lanes); i++) sum += ((real *)values)[i]; \
        if (sum == 12345678)                                                                       \
            result[SINK] = 1;                                                                      \
        if (get_global_id(0) == 0)                                                                 \
            result[OPS_PER_TURN] = 2 * 512 * (lanes);                                              \
    }

/* Sixteen chains and their factor would not fit in a CPU's sixteen registers. */
MULTIPLY_ADD_KERNEL(fma_f32_4, float, F32_LANES, 4)
MULTIPLY_ADD_KERNEL(fma_f32_16, float, F32_LANES, (F32_LANES > 1 ? 12 : 16))
#if F64_LANES
typedef double double1;
MULTIPLY_ADD_KERNEL(fma_f64_8, double, F64_LANES, (F64_LANES > 1 ? 12 : 8))
#endif
