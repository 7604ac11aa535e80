/* Instructions that CUDA C++ has no plain form of, and what older chips use in their place. */
#include "../common/instructions.cuh"

/* Also brings the rest of the cache line into the L2 cache. */
INLINE pair load_with_line(const pair *from)
{
#if __CUDA_ARCH__ >= 750
    if constexpr (sizeof(real) == 4) {
        float x, y;
        asm volatile("ld.global.L2::128B.v2.f32 {%0, %1}, [%2];" : "=f"(x), "=f"(y) : "l"(from));
        return {x, y};
    } else {
        double x, y;
        asm volatile("ld.global.L2::128B.v2.f64 {%0, %1}, [%2];" : "=d"(x), "=d"(y) : "l"(from));
        return {(real)x, (real)y};
    }
#else
    return *from;
#endif
}

INLINE unsigned load_acquire(const unsigned *from)
{
    unsigned value;
#if __CUDA_ARCH__ >= 700
    asm volatile("ld.acquire.gpu.u32 %0, [%1];" : "=r"(value) : "l"(from) : "memory");
#else
    value = *(const volatile unsigned *)from;
    __threadfence();
#endif
    return value;
}

INLINE void add_release(unsigned *to, unsigned value)
{
#if __CUDA_ARCH__ >= 700
    asm volatile("red.release.gpu.add.u32 [%0], %1;" ::"l"(to), "r"(value) : "memory");
#else
    __threadfence();
    atomicAdd(to, value);
#endif
}

/* The rest is for clusters, which only a chip that has them is given. An emulator has its own. */
#ifdef __CUDA_ARCH__

INLINE unsigned address_in_block(const void *own, unsigned rank)
{
    unsigned address;
    asm("mapa.shared::cluster.u32 %0, %1, %2;"
        : "=r"(address)
        : "r"(shared_address(own)), "r"(rank));
    return address;
}

/* This thread is done with its block's shared memory. A barrier of the block cannot stand in for
 * the release: another block's store can overtake a load that was issued before that barrier. */
INLINE void arrive_in_cluster()
{
#if __CUDACC_VER_MAJOR__ >= 13
    asm volatile("fence.release.sync_restrict::shared::cta.cluster;"
                 "barrier.cluster.arrive.relaxed;" ::
                     : "memory");
#else
    asm volatile("barrier.cluster.arrive.release;" ::: "memory");
#endif
}

INLINE void await_cluster()
{
    asm volatile("barrier.cluster.wait;" ::: "memory");
}

/* `counter` is a word of shared memory that counts the bytes which its block is sent. */
INLINE void expect_bytes(number *counter, unsigned bytes)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], 1;"
                 "mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 "fence.mbarrier_init.release.cluster;" ::"r"(shared_address(counter)),
                 "r"(bytes)
                 : "memory");
}

/* Stores into array[index] in the shared memory of the cluster's block `rank`. */
INLINE void send(unsigned rank, complex *array, unsigned index, complex value, number *counter)
{
    const unsigned to = address_in_block(array, rank) + index * (unsigned)sizeof value;
    const unsigned counted = address_in_block(counter, rank);
#define STORE_AND_COUNT "st.async.weak.shared::cluster.mbarrier::complete_tx::bytes.v2."
    if constexpr (sizeof(real) == 4)
        asm volatile(STORE_AND_COUNT "f32 [%0], {%1, %2}, [%3];" ::"r"(to), "f"((float)value.re),
                     "f"((float)value.im), "r"(counted)
                     : "memory");
    else
        asm volatile(STORE_AND_COUNT "f64 [%0], {%1, %2}, [%3];" ::"r"(to), "d"((double)value.re),
                     "d"((double)value.im), "r"(counted)
                     : "memory");
}

INLINE void await_bytes(number *counter)
{
    for (unsigned has_all = 0; !has_all;)
        asm volatile("{.reg .pred p;"
                     "mbarrier.try_wait.parity.acquire.cluster.shared::cta.b64 p, [%1], 0;"
                     "selp.u32 %0, 1, 0, p;}"
                     : "=r"(has_all)
                     : "r"(shared_address(counter))
                     : "memory");
}

#endif
