/* The sm_90a instructions that gpu/split needs. Shared memory goes by its 32-bit address. */

static __device__ unsigned shared_address(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}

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

typedef unsigned long long descriptor;

/* Describes an operand whose lines are 128 bytes long, swizzled in groups of eight. Adding 1 to
 * the result moves the operand on by 16 bytes. */
static __device__ descriptor describe(unsigned address)
{
    const descriptor swizzle_128 = 1, group_bytes = 8 * 128, unused_stride = 1;
    return swizzle_128 << 62 | group_bytes / 16 << 32 | unused_stride << 16 |
           (address & 0x3ffff) / 16;
}

enum {
    WGMMA_ROWS = 64,
    WGMMA_DEPTH = 16,
    WGMMA_SUMS = 64 /* each thread's share of a 64 x 128 result */
};

static __device__ void wgmma_begin()
{
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
}

#define FOUR_SUMS(i) "+f"(sums[i]), "+f"(sums[(i) + 1]), "+f"(sums[(i) + 2]), "+f"(sums[(i) + 3])
#define SIXTEEN_SUMS(i) FOUR_SUMS(i), FOUR_SUMS((i) + 4), FOUR_SUMS((i) + 8), FOUR_SUMS((i) + 12)

/* Starts sums = a b, plus the old sums if `keep`, on f16 operands: 64 x 16 times 16 x 128. */
static __device__ void wgmma(float (&sums)[WGMMA_SUMS], descriptor a, descriptor b, bool keep)
{
    asm volatile("{ .reg .pred keep; setp.ne.u32 keep, %66, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n128k16.f32.f16.f16 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15,"
                 "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31,"
                 "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47,"
                 "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
                 "}, %64, %65, keep, 1, 1, 0, 0; }"
                 : SIXTEEN_SUMS(0), SIXTEEN_SUMS(16), SIXTEEN_SUMS(32), SIXTEEN_SUMS(48)
                 : "l"(a), "l"(b), "r"((unsigned)keep));
}

/* Names the sums as operands so that the compiler moves no use of them above the wait. */
static __device__ void wgmma_finish(float (&sums)[WGMMA_SUMS])
{
    asm volatile("wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0;"
                 : SIXTEEN_SUMS(0), SIXTEEN_SUMS(16), SIXTEEN_SUMS(32), SIXTEEN_SUMS(48)
                 :
                 : "memory");
}
