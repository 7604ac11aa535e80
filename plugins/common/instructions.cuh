/* Instructions that CUDA C++ has no plain form of, and that several workloads use. Each does
 * nothing on a chip that lacks it. */

/* Lets a kernel that was queued with perflab_launch_dependent start before this one ends. */
static __device__ __forceinline__ void allow_next_kernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/* Such a kernel calls this before it touches what the kernel before it writes. */
static __device__ __forceinline__ void await_last_kernel()
{
#if __CUDA_ARCH__ >= 900
    asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

static __device__ __forceinline__ void prefetch_to_l2(const void *address)
{
#ifdef __CUDA_ARCH__
    asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
#endif
}

#ifdef __CUDA_ARCH__
static __device__ __forceinline__ unsigned shared_address(const void *pointer)
{
    return (unsigned)__cvta_generic_to_shared(pointer);
}
#endif
