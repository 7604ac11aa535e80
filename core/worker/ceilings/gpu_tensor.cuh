/* The tensor-core kernels of gpu_kernels.cu. Each is empty where its instruction is missing. */

/* ---- One warp to a product: mma.sync ---- */

/* Each of these adds one m x n x k product to the accumulators `d`. */
#define WARP_PRODUCT(Name, first_arch, Input_, Sum_, sums_, m, n, k, ...)                          \
    struct Name {                                                                                  \
        using Input = Input_;                                                                      \
        using Sum = Sum_;                                                                          \
        static constexpr int arch = first_arch, sums = sums_, thread_ops = 2 * m * n * k / 32;     \
        __device__ static void add(Sum *d, const Input *a, const Input *b)                         \
        {                                                                                          \
            asm volatile("mma.sync.aligned.m" #m "n" #n "k" #k ".row.col." __VA_ARGS__);           \
        }                                                                                          \
    };

#define TWO(kind, array) kind(array[0]), kind(array[1])
#define FOUR(kind, array) TWO(kind, array), kind(array[2]), kind(array[3])
#define OPERANDS_4_4_2 " {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"

/* Before CUDA 12.4, no chip has mma.sync for 8-bit floats. */
#define FP8_ARCH (__CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ >= 1204 ? 890 : 99999)

/* clang-format off */
WARP_PRODUCT(F16Turing, 750, uint32_t, uint32_t, 2, 16, 8, 8,
             "f16.f16.f16.f16 {%0,%1}, {%2,%3}, {%4}, {%0,%1};"
             : TWO("+r", d) : TWO("r", a), "r"(b[0]))
/* Sums in f16, which GeForce chips do twice as fast as sums in f32. */
WARP_PRODUCT(F16, 800, uint32_t, uint32_t, 2, 16, 8, 16,
             "f16.f16.f16.f16 {%0,%1}, {%2,%3,%4,%5}, {%6,%7}, {%0,%1};"
             : TWO("+r", d) : FOUR("r", a), TWO("r", b))
WARP_PRODUCT(Bf16, 800, uint32_t, float, 4, 16, 8, 16,
             "f32.bf16.bf16.f32" OPERANDS_4_4_2 : FOUR("+f", d) : FOUR("r", a), TWO("r", b))
WARP_PRODUCT(Tf32, 800, uint32_t, float, 4, 16, 8, 8,
             "f32.tf32.tf32.f32" OPERANDS_4_4_2 : FOUR("+f", d) : FOUR("r", a), TWO("r", b))
WARP_PRODUCT(Fp8, FP8_ARCH, uint32_t, float, 4, 16, 8, 32,
             "f32.e4m3.e4m3.f32" OPERANDS_4_4_2 : FOUR("+f", d) : FOUR("r", a), TWO("r", b))
WARP_PRODUCT(Int8Turing, 750, uint32_t, uint32_t, 2, 8, 8, 16,
             "s32.s8.s8.s32 {%0,%1}, {%2}, {%3}, {%0,%1};" : TWO("+r", d) : "r"(a[0]), "r"(b[0]))
WARP_PRODUCT(Int8, 800, uint32_t, uint32_t, 4, 16, 8, 32,
             "s32.s8.s8.s32" OPERANDS_4_4_2 : FOUR("+r", d) : FOUR("r", a), TWO("r", b))
WARP_PRODUCT(F64Ampere, 800, double, double, 2, 8, 8, 4,
             "f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
             : TWO("+d", d) : "d"(a[0]), "d"(b[0]))
WARP_PRODUCT(F64, 900, double, double, 4, 16, 8, 8,
             "f64.f64.f64.f64" OPERANDS_4_4_2 : FOUR("+d", d) : FOUR("d", a), TWO("d", b))
WARP_PRODUCT(F64Shallow, 900, double, double, 4, 16, 8, 4,
             "f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};"
             : FOUR("+d", d) : TWO("d", a), "d"(b[0]))
WARP_PRODUCT(F64Deep, 900, double, double, 4, 16, 8, 16,
             "f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7,%8,%9,%10,%11}, {%12,%13,%14,%15},"
             "{%0,%1,%2,%3};" : FOUR("+d", d) : FOUR("d", a), FOUR("d", (a + 4)), FOUR("d", b))
/* clang-format on */

__device__ inline void draw(uint32_t &value, int index)
{
    value = own_noise(index);
}

__device__ inline void draw(float &value, int index)
{
    value = __uint_as_float(own_noise(index));
}

__device__ inline void draw(double &value, int index)
{
    value = __uint_as_float(own_noise(index)) * 0.7; /* fills the fraction */
}

template <typename Value, int Count> __device__ void draw_all(Value (&values)[Count], int first)
{
#pragma unroll
    for (int i = 0; i < Count; i++)
        draw(values[i], first + i);
}

template <typename Product> __device__ void warp_products(const arithmetic_arguments &arguments)
{
#ifdef __CUDA_ARCH__
    if constexpr (__CUDA_ARCH__ >= Product::arch) {
        constexpr int chains = 4, steps = 8;
        typename Product::Input a[8], b[4];
        typename Product::Sum d[chains * Product::sums];
        draw_all(a, 0);
        draw_all(b, 8);
        draw_all(d, 12);
#pragma unroll 1
        for (uint32_t turn = 0; turn < arguments.turns; turn++)
#pragma unroll
            for (int i = 0; i < steps * chains; i++)
                Product::add(d + i % chains * Product::sums, a, b);
        finish(arguments, d, steps * chains * Product::thread_ops);
    }
#endif
}

KERNEL(mma_f16_turing, arithmetic_arguments, warp_products<F16Turing>)
KERNEL(mma_f16, arithmetic_arguments, warp_products<F16>)
KERNEL(mma_bf16, arithmetic_arguments, warp_products<Bf16>)
KERNEL(mma_tf32, arithmetic_arguments, warp_products<Tf32>)
KERNEL(mma_fp8, arithmetic_arguments, warp_products<Fp8>)
KERNEL(mma_int8_turing, arithmetic_arguments, warp_products<Int8Turing>)
KERNEL(mma_int8, arithmetic_arguments, warp_products<Int8>)
KERNEL(mma_f64_ampere, arithmetic_arguments, warp_products<F64Ampere>)
KERNEL(mma_f64_shallow, arithmetic_arguments, warp_products<F64Shallow>)
KERNEL(mma_f64_deep, arithmetic_arguments, warp_products<F64Deep>)
KERNEL(mma_f64, arithmetic_arguments, warp_products<F64>)

/* ---- Four warps to a product: Hopper's wgmma, 64 x 128 x k with B in shared memory ---- */

#define SIXTEEN(kind, array)                                                                       \
    FOUR(kind, array), FOUR(kind, (array + 4)), FOUR(kind, (array + 8)), FOUR(kind, (array + 12))

#define GROUP_PRODUCT(Name, k, Sum_, kind, types, scales)                                          \
    struct Name {                                                                                  \
        using Sum = Sum_;                                                                          \
        static constexpr int thread_ops = 2 * 64 * 128 * k / 128;                                  \
        __device__ static void add(Sum *d, const uint32_t *a, uint64_t b)                          \
        {                                                                                          \
            asm volatile("wgmma.mma_async.sync.aligned.m64n128k" #k "." types                      \
                         "{%0,%1,%2,%3,%4,%5,%6,%7,%8,%9,%10,%11,%12,%13,%14,%15,"                 \
                         "%16,%17,%18,%19,%20,%21,%22,%23,%24,%25,%26,%27,%28,%29,%30,%31,"        \
                         "%32,%33,%34,%35,%36,%37,%38,%39,%40,%41,%42,%43,%44,%45,%46,%47,"        \
                         "%48,%49,%50,%51,%52,%53,%54,%55,%56,%57,%58,%59,%60,%61,%62,%63},"       \
                         "{%64,%65,%66,%67}, %68, 1" scales ";"                                    \
                         : SIXTEEN(kind, d), SIXTEEN(kind, (d + 16)), SIXTEEN(kind, (d + 32)),     \
                           SIXTEEN(kind, (d + 48))                                                 \
                         : FOUR("r", a), "l"(b));                                                  \
        }                                                                                          \
    };

GROUP_PRODUCT(GroupF16, 16, float, "+f", "f32.f16.f16", ", 1, 1, 0")
GROUP_PRODUCT(GroupBf16, 16, float, "+f", "f32.bf16.bf16", ", 1, 1, 0")
GROUP_PRODUCT(GroupTf32, 8, float, "+f", "f32.tf32.tf32", ", 1, 1")
GROUP_PRODUCT(GroupFp8, 32, float, "+f", "f32.e4m3.e4m3", ", 1, 1")
GROUP_PRODUCT(GroupInt8, 32, uint32_t, "+r", "s32.s8.s8", "")

template <typename Product> __device__ void group_products(const arithmetic_arguments &arguments)
{
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
    /* B is sixteen pairs of 128-byte tiles. Its descriptor counts in units of 16 bytes. */
    constexpr int words = 1024, steps = 8;
    constexpr uint64_t strides = (uint64_t)(128 / 16) << 16 | (uint64_t)(256 / 16) << 32;
    __shared__ alignas(128) uint32_t tiles[words];
    for (int i = threadIdx.x; i < words; i += PROBE_THREADS)
        tiles[i] = noise(~i);
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
    __syncthreads();
    const uint64_t b = (__cvta_generic_to_shared(tiles) & 0x3ffff) / 16 | strides;

    uint32_t a[4];
    typename Product::Sum d[64] = {};
    draw_all(a, 0);
#pragma unroll 1
    for (uint32_t turn = 0; turn < arguments.turns; turn++) {
        asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
        for (int step = 0; step < steps; step++)
            Product::add(d, a, b);
        asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
        asm volatile("wgmma.wait_group.sync.aligned 0;" ::: "memory");
    }
    finish(arguments, d, steps * Product::thread_ops);
#endif
}

KERNEL(wgmma_f16, arithmetic_arguments, group_products<GroupF16>)
KERNEL(wgmma_bf16, arithmetic_arguments, group_products<GroupBf16>)
KERNEL(wgmma_fp8, arithmetic_arguments, group_products<GroupFp8>)
KERNEL(wgmma_int8, arithmetic_arguments, group_products<GroupInt8>)
KERNEL(wgmma_tf32, arithmetic_arguments, group_products<GroupTf32>)
