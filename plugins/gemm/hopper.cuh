/* The sm_90a instructions that gpu/split needs. Shared memory goes by its 32-bit address. */

static __device__ void barrier_init(unsigned barrier, unsigned arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals)
                 : "memory");
}

/* Lets the copy engine see what this thread has written to shared memory. */
static __device__ void publish_to_copy_engine()
{
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

static __device__ void barrier_arrive(unsigned barrier)
{
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

static __device__ void barrier_arrive_expecting(unsigned barrier, unsigned bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes)
                 : "memory");
}

/* Waits for the phase of this parity to end. A new barrier acts as if one of parity 1 just had.
 * A real wait lasts microseconds; an endless one becomes an error rather than a hung GPU. */
static __device__ void barrier_wait(unsigned barrier, unsigned parity)
{
#pragma unroll 1
    for (int tries = 0; tries < 1 << 26; tries++) {
        unsigned ended;
        asm volatile("{ .reg .pred p; mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;\n"
                     "selp.u32 %0, 1, 0, p; }"
                     : "=r"(ended)
                     : "r"(barrier), "r"(parity)
                     : "memory");
        if (ended)
            return;
    }
    __trap();
}

/* Starts a copy that counts its bytes off on `barrier`. */
static __device__ void bulk_copy(unsigned to, const void *from, unsigned bytes, unsigned barrier)
{
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                 " [%0], [%1], %2, [%3];" ::"r"(to),
                 "l"(from), "r"(bytes), "r"(barrier)
                 : "memory");
}

/* Starts this thread's copy of BYTES bytes, or else of as many zeros. */
template <int BYTES> static __device__ void start_copy(unsigned to, const void *from, bool exists)
{
    const unsigned read = exists ? BYTES : 0;
    if (BYTES == 16)
        asm volatile("cp.async.cg.shared.global [%0], [%1], 16, %2;" ::"r"(to), "l"(from), "r"(read)
                     : "memory");
    else
        asm volatile("cp.async.ca.shared.global [%0], [%1], 4, %2;" ::"r"(to), "l"(from), "r"(read)
                     : "memory");
}

static __device__ void barrier_arrive_after_copies(unsigned barrier)
{
    asm volatile("cp.async.mbarrier.arrive.noinc.shared::cta.b64 [%0];" ::"r"(barrier) : "memory");
}

static __device__ void finish_copies()
{
    asm volatile("cp.async.wait_all;" ::: "memory");
}

template <int REGISTERS> static __device__ void shrink_registers()
{
    asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(REGISTERS));
}

template <int REGISTERS> static __device__ void grow_registers()
{
    asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(REGISTERS));
}

/* As __syncthreads_or, for warps that come to it by different code. */
static __device__ bool any_of_block(bool own)
{
    unsigned any;
    __syncwarp();
    asm volatile("{ .reg .pred p; setp.ne.u32 p, %1, 0; barrier.red.or.pred p, 0, p;\n"
                 "selp.u32 %0, 1, 0, p; }"
                 : "=r"(any)
                 : "r"((unsigned)own)
                 : "memory");
    return __shfl_sync(~0U, any, 0);
}

typedef unsigned long long descriptor;

/* Describes an operand that is stored as 16-byte chunks along k, with the same chunk of all its
 * lines side by side. Adding 1 to the result moves the operand on by 16 bytes. */
static __device__ descriptor describe(unsigned address, descriptor lines)
{
    const descriptor group_lines = 8;
    return group_lines << 32 | lines << 16 | (address & 0x3ffff) / 16;
}

/* Keeps the making of an operand above this point. */
static __device__ void settle(uint4 &a)
{
    asm volatile("" : "+r"(a.x), "+r"(a.y), "+r"(a.z), "+r"(a.w));
}

static __device__ void wgmma_begin()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

#define FOUR_SUMS(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SIXTEEN_SUMS(i) FOUR_SUMS(i), FOUR_SUMS((i) + 4), FOUR_SUMS((i) + 8), FOUR_SUMS((i) + 12)
#define FIRST_SUMS                                                                                 \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"                        \
    "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31"

#define NARROW_WGMMA(TYPES, OPTIONS)                                                               \
    asm volatile("{ .reg .pred keep; setp.ne.u32 keep, %37, 0;\n"                                  \
                 "wgmma.mma_async.sync.aligned.m64n64" TYPES " {" FIRST_SUMS                       \
                 "}, {%32, %33, %34, %35}, %36, keep, " OPTIONS "; }"                              \
                 : SIXTEEN_SUMS(0), SIXTEEN_SUMS(16)                                               \
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b), "r"((unsigned)keep))
#define WIDE_WGMMA(TYPES, OPTIONS)                                                                 \
    asm volatile("{ .reg .pred keep; setp.ne.u32 keep, %69, 0;\n"                                  \
                 "wgmma.mma_async.sync.aligned.m64n128" TYPES " {" FIRST_SUMS ","                  \
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47," \
                 "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"  \
                 "}, {%64, %65, %66, %67}, %68, keep, " OPTIONS "; }"                              \
                 : SIXTEEN_SUMS(0), SIXTEEN_SUMS(16), SIXTEEN_SUMS(32), SIXTEEN_SUMS(48)           \
                 : "r"(a.x), "r"(a.y), "r"(a.z), "r"(a.w), "l"(b), "r"((unsigned)keep))

/* Starts sums = a b, plus the old sums if `keep`. a has 64 rows and b has 2 COUNT columns. Their
 * depth is 16 in f16, and 8 in TF32. */
template <bool F16, int COUNT>
static __device__ void wgmma(float (&sums)[COUNT], const uint4 &a, descriptor b, bool keep)
{
    if constexpr (COUNT == 32 && F16)
        NARROW_WGMMA("k16.f32.f16.f16", "1, 1, 0");
    else if constexpr (COUNT == 32)
        NARROW_WGMMA("k8.f32.tf32.tf32", "1, 1");
    else if constexpr (F16)
        WIDE_WGMMA("k16.f32.f16.f16", "1, 1, 0");
    else
        WIDE_WGMMA("k8.f32.tf32.tf32", "1, 1");
}

/* Names the sums as operands so that the compiler moves no use of them above the wait. */
template <int COUNT> static __device__ void wgmma_finish(float (&sums)[COUNT])
{
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;" ::: "memory");
#pragma unroll
    for (int i = 0; i < COUNT; i++)
        asm volatile("" : "+f"(sums[i])::"memory");
}
